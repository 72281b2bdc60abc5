import { durationText, tokenCountText } from '../../analysis/value-text.ts';
import { localDate } from '../../analysis/window.ts';
import { plural } from '../../base/excerpt.ts';
import { fitnessText, fixed, location, shortId } from '../../render/figures.ts';
import { type Page, rightAligned, type Text, withTone } from '../../render/page.ts';
import { renderReportHeader } from '../../render/scope.ts';
import { footnotes, intentText } from '../../render/sections.ts';
import type { Stage } from './compute/approach.ts';
import type { PastTask } from './compute/similar-tasks.ts';
import type { SimilarTasks } from './index.ts';

const MAX_STAGES = 16;

function stageRow({ step, steps, move, failed, description, tool }: Stage): Text[] {
  const what = `${move}${steps > 1 ? ` ×${steps}` : ''}`;
  return [`step ${step}`, failed ? withTone('bad', `${what}, failed`) : what, description || tool];
}

function renderTask(page: Page, heading: string, task: PastTask): void {
  const { session_id, agent, model, outcome, overall_fitness, pushback_count, tool_calls, tokens_used, wall_time } =
    task;
  page.heading(heading, `· ${shortId(session_id)} task ${task.task} · ${[agent, model].filter(Boolean).join(' · ')}`);
  page.table([{ share: 1 }], [[intentText(task.user_intent)]]);
  const facts = [
    `fitness ${fixed(overall_fitness)}`,
    outcome,
    pushback_count > 0 && plural(pushback_count, 'pushback'),
    plural(tool_calls, 'step'),
    tokens_used !== null && `${tokenCountText(tokens_used)} tokens`,
    wall_time !== null && durationText(wall_time),
  ];
  page.paragraph(facts.filter(Boolean).join(', '));
  page.paragraph(withTone('faint', location(task.source, task.line, page.terminal, 2)));
}

function explainNoMatch(page: Page, { total_similar, nearest_miss, min_fitness, min_similarity }: SimilarTasks): void {
  const nearest =
    nearest_miss === null ? '' : ` The nearest has ${fixed(nearest_miss)}; --min-similarity sets the threshold.`;
  page.paragraph(
    total_similar === 0
      ? `No past task reaches a similarity of ${min_similarity}.${nearest}`
      : `Of ${plural(total_similar, 'similar task')}, none reached a fitness of ${min_fitness} with no pushback; --min-fitness sets the threshold.`,
    '',
  );
}

export function renderSimilar(page: Page, result: SimilarTasks): void {
  const { matches, best, poor, divergence, min_fitness, total_similar } = result;
  if (!renderReportHeader(page, 'Similar tasks', result)) return;
  if (best) {
    page.paragraph(
      `Of ${plural(total_similar, 'similar task')}, the best that reached a fitness of ${min_fitness} with no pushback:`,
      '',
    );
    page.table(
      [
        rightAligned('Match'),
        rightAligned('Fitness'),
        { title: 'Date' },
        { title: 'Session', share: 1 },
        rightAligned('Task'),
        { title: 'Request', share: 4 },
      ],
      matches.map((each) => [
        fixed(each.similarity),
        fitnessText(each.overall_fitness, min_fitness),
        localDate(Date.parse(each.started_at)),
        shortId(each.session_id),
        String(each.task),
        intentText(each.user_intent),
      ]),
    );
    renderTask(page, 'How the best was done', best);
    page.gap();
    page.table([{}, {}, { share: 1 }], best.stages.slice(0, MAX_STAGES).map(stageRow));
    if (best.stages.length > MAX_STAGES)
      page.paragraph(withTone('faint', `The rest: obs receipt ${shortId(best.session_id)} --task ${best.task}`));
  } else explainNoMatch(page, result);
  if (poor && best) {
    renderTask(
      page,
      poor.overall_fitness < best.overall_fitness || poor.pushback_count > 0
        ? 'Where a worse task diverged'
        : 'Where this task diverged',
      poor,
    );
    page.gap();
    const row = (name: string, stage: Stage | null): Text[] => [name, ...(stage ? stageRow(stage) : ['', 'ended', ''])];
    if (divergence)
      page.table([{}, {}, {}, { share: 1 }], [row('This one', divergence.poor), row('The best', divergence.good)]);
    page.paragraph(
      divergence?.advice ??
        'Both went through the same stages, so the difference is in what was written. Compare their receipts.',
    );
  }
  footnotes(page, result.notes);
}
