import type { RerunCommand, SuggestedCommands } from '../../analysis/suggested-commands.ts';
import { durationText, tokenCountText } from '../../analysis/value-text.ts';
import { formatLocalDate } from '../../analysis/window.ts';
import { plural } from '../../base/excerpt.ts';
import { clippedFileAndLine, fitnessText, formatDecimal, OUTCOME_TEXTS, shortId } from '../../render/figures.ts';
import { rightAlignedColumn, type StyledText, type TerminalPage, withTone } from '../../render/page.ts';
import { renderReportHeader } from '../../render/scope.ts';
import { intentText, renderFootnotes, renderHints } from '../../render/sections.ts';
import type { StepGroup } from './compute/approach.ts';
import type { PastTaskRow } from './compute/similar-tasks.ts';
import type { SimilarTasks } from './index.ts';

const MAX_STEP_GROUPS_SHOWN = 16;

function stepGroupRow({ step, steps, move, failed, description, tool }: StepGroup): StyledText[] {
  const what = `${move}${steps > 1 ? ` ×${steps}` : ''}`;
  return [`step ${step}`, failed ? withTone('bad', `${what}, failed`) : what, description || tool];
}

function renderTask(page: TerminalPage, heading: string, task: PastTaskRow): void {
  const { session_id, agent, model, outcome, overall_fitness, pushback_count, tool_calls, tokens_used, wall_time } =
    task;
  page.heading(heading, `· ${shortId(session_id)} task ${task.task} · ${[agent, model].filter(Boolean).join(' · ')}`);
  page.table([{ share: 1 }], [[intentText(task.user_intent)]]);
  const facts = [
    `fitness ${formatDecimal(overall_fitness)}`,
    OUTCOME_TEXTS[outcome],
    pushback_count > 0 && `you pushed back ${plural(pushback_count, 'time')}`,
    plural(tool_calls, 'step'),
    tokens_used !== null && `${tokenCountText(tokens_used)} tokens`,
    wall_time !== null && durationText(wall_time),
  ];
  page.paragraph(facts.filter(Boolean).join(', '));
  page.paragraph(withTone('faint', clippedFileAndLine(task.source, task.line, page.terminal, 2)));
}

function explainNoMatch(
  page: TerminalPage,
  { total_similar, nearest_miss, min_fitness, min_similarity }: SimilarTasks,
): void {
  const nearest =
    nearest_miss === null
      ? ''
      : ` The nearest has ${formatDecimal(nearest_miss)}; --min-similarity sets the threshold.`;
  page.paragraph(
    total_similar === 0
      ? `No past task reaches a similarity of ${min_similarity}.${nearest}`
      : `Of ${plural(total_similar, 'similar task')}, none reached a fitness of ${min_fitness} without you pushing back; --min-fitness sets the threshold.`,
    '',
  );
}

export function renderSimilar(
  page: TerminalPage,
  result: SimilarTasks,
  commands: SuggestedCommands,
  rerun: RerunCommand,
): void {
  const { matches, best, poor, divergence, min_fitness, total_similar } = result;
  if (!renderReportHeader(page, 'Similar tasks', result, rerun)) return;
  if (best) {
    page.paragraph(
      `Of ${plural(total_similar, 'similar task')}, the best that reached a fitness of ${min_fitness} without you pushing back:`,
      '',
    );
    page.table(
      [
        rightAlignedColumn('Match'),
        rightAlignedColumn('Fitness'),
        { title: 'Date' },
        { title: 'Session', share: 1 },
        rightAlignedColumn('Task'),
        { title: 'Request', share: 4 },
      ],
      matches.map((each) => [
        formatDecimal(each.similarity),
        fitnessText(each.overall_fitness, min_fitness),
        formatLocalDate(Date.parse(each.started_at)),
        shortId(each.session_id),
        String(each.task),
        intentText(each.user_intent),
      ]),
    );
    renderTask(page, 'How the best was done', best);
    page.gap();
    page.table([{}, {}, { share: 1 }], best.stages.slice(0, MAX_STEP_GROUPS_SHOWN).map(stepGroupRow));
    if (best.stages.length > MAX_STEP_GROUPS_SHOWN)
      page.paragraph(withTone('faint', `and ${best.stages.length - MAX_STEP_GROUPS_SHOWN} more`));
  } else explainNoMatch(page, result);
  if (poor && best) {
    renderTask(
      page,
      poor.overall_fitness < best.overall_fitness || poor.pushback_count > 0
        ? 'Where a worse task went another way'
        : 'Where this task went another way',
      poor,
    );
    page.gap();
    const row = (name: string, stage: StepGroup | null): StyledText[] => [
      name,
      ...(stage ? stepGroupRow(stage) : ['', 'ended', '']),
    ];
    if (divergence)
      page.table([{}, {}, {}, { share: 1 }], [row('This one', divergence.poor), row('The best', divergence.good)]);
    page.paragraph(
      divergence?.advice ?? 'Both went through the same stages, so the difference is in what was written.',
    );
  }
  renderFootnotes(page, result.notes);
  if (!best) return;
  page.gap();
  renderHints(page, [{ text: 'The best, step by step', command: commands.receipt(best, best.task) }]);
}
