import { buildAdvice } from '../analysis/advice.ts';
import { describeTaskProblems, explainBadTask } from '../analysis/diagnosis.ts';
import { describeRank, type FitnessRank } from '../analysis/fitness-rank.ts';
import { type CostVersusBaseline, summariseTasks } from '../analysis/overview.ts';
import type { SpendSummary } from '../analysis/spend-summary.ts';
import { durationText, tokenCountText } from '../analysis/value-text.ts';
import { capitalise, plural, withCommas } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { DEFAULT_TARGET_FITNESS } from '../scoring/formulas.ts';
import { fitnessText, formatDecimal, OUTCOME_TEXTS, stepCountsText } from './figures.ts';
import { type StyledText, type TerminalPage, withTone } from './page.ts';
import { intentText, renderComponentBars, renderFinding, renderSessionHeading } from './sections.ts';
import { spendRows } from './spend.ts';

const MAX_FINDINGS_SHOWN = 5;
const FITNESS_EXPLANATION = 'It scores how well the work went, from 0 to 1.';

/** Empty for the default target, which the user did not choose. */
export function targetComparisonText(fitness: number | null, target: number): string {
  if (target === DEFAULT_TARGET_FITNESS) return '';
  const side =
    (fitness ?? 0) >= target ? 'meets' : formatDecimal(fitness) === formatDecimal(target) ? 'just under' : 'below';
  return `${side} the target of ${formatDecimal(target)}`;
}

export function fitnessWithTargetText(fitness: number | null, target: number): StyledText[] {
  const comparison = targetComparisonText(fitness, target);
  return [withTone('strong', 'Fitness '), fitnessText(fitness, target), ...(comparison ? [`, ${comparison}`] : [])];
}

function rankText(fitness: number | null, rank: FitnessRank | null): string {
  const words = fitness === null || !rank ? null : describeRank(fitness, rank);
  if (!rank || words === null)
    return `Too little history to compare with (${plural(rank?.sessions ?? 0, 'other session')}).`;
  return `${capitalise(words)}: ${withCommas(rank.lower ?? 0)} of your ${plural(rank.sessions, 'other session')} scored lower (median ${formatDecimal(rank.median)}).`;
}

function costText({ tasks, mean, mean_baseline }: CostVersusBaseline, format: (value: number) => string): string {
  if (mean === null || mean_baseline === null) return 'not in the log';
  return `${format(mean * tasks)}, ${formatDecimal(mean / mean_baseline, 1)}× the usual ${format(mean_baseline * tasks)} for this much work`;
}

export function signalCountsText({ task_metrics: tasks, totals }: SessionSummary): string {
  if (totals.human_messages === 0) return 'none: no person wrote in this session';
  const sum = (key: 'pushback_count' | 'frustration_count' | 'positive_count'): number =>
    total(tasks.map((task) => task[key]));
  const [pushback, frustration, praise] = [sum('pushback_count'), sum('frustration_count'), sum('positive_count')];
  const reactions = [
    pushback > 0 && `pushed back in ${pushback}${frustration > 0 ? ` (${frustration} in frustration)` : ''}`,
    praise > 0 && `praised the work in ${praise}`,
  ].filter(Boolean);
  return `${plural(totals.human_messages, 'message')}; you ${reactions.join(' and ') || 'neither pushed back nor praised'}`;
}

export function renderScorecard(
  page: TerminalPage,
  session: SessionSummary,
  target: number,
  rank: FitnessRank | null,
  spend: SpendSummary,
): void {
  const { task_metrics: tasks, totals } = session;
  const overview = summariseTasks(tasks);
  renderSessionHeading(page, session);
  page.gap();
  page.paragraph(
    [...fitnessWithTargetText(session.session_average_fitness, target), '. ', withTone('faint', FITNESS_EXPLANATION)],
    '',
  );
  page.paragraph(rankText(session.session_average_fitness, rank), '');
  page.gap();
  renderComponentBars(page, overview, tasks.length);
  page.gap();
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ['Tokens', costText(overview.tokens, tokenCountText)],
      ...spendRows(spend),
      ['Time', costText(overview.seconds, durationText)],
      ['Replies', signalCountsText(session)],
      [
        'Steps',
        `${stepCountsText(totals)}, ${plural(totals.interruptions, 'interruption')}, ${plural(totals.rejections, 'refused call')}`,
      ],
    ],
  );

  page.gap();
  page.table(
    [
      { title: '#', align: 'right' },
      { title: 'Task', share: 1 },
      { title: 'Fitness', align: 'right' },
      { title: 'What went wrong', share: 1, wrap: true },
    ],
    tasks.map((task, at) => [
      String(at + 1),
      intentText(task.user_intent),
      fitnessText(task.overall_fitness, target),
      describeTaskProblems(task).join(', ') || withTone('faint', `nothing (${OUTCOME_TEXTS[task.outcome]})`),
    ]),
  );

  const reasons = tasks.flatMap((task, at) => {
    const why = explainBadTask(task, session);
    return why === null ? [] : [[`Task ${at + 1}`, why]];
  });
  if (reasons.length > 0) {
    page.heading('Why');
    page.table([{}, { share: 1, wrap: true }], reasons);
  }

  const findings = tasks.flatMap((task, at) =>
    task.findings.map((finding) => ({ finding, prefix: `task ${at + 1}, ` })),
  );
  page.heading('Bad habits', findings.length === 0 ? 'none found' : '');
  for (const { finding, prefix } of findings.slice(0, MAX_FINDINGS_SHOWN)) renderFinding(page, finding, prefix);
  if (findings.length > MAX_FINDINGS_SHOWN)
    page.paragraph(`and ${findings.length - MAX_FINDINGS_SHOWN} more in the receipt`);

  page.heading('Improve next');
  page.paragraph(buildAdvice(tasks, 'numbers')[0] ?? 'Nothing stands out.');
}
