import { buildAdvice } from '../analysis/advice.ts';
import { describeTaskProblems } from '../analysis/diagnosis.ts';
import type { FitnessRank } from '../analysis/fitness-rank.ts';
import { type CostVersusBaseline, summariseTasks } from '../analysis/overview.ts';
import { durationText, tokenCountText } from '../analysis/value-text.ts';
import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { fitnessText, formatDecimal, formatPercentOf, stepCountsText } from './figures.ts';
import { type StyledText, type TerminalPage, withTone } from './page.ts';
import { intentText, renderComponentBars, renderFinding, renderSessionHeading } from './sections.ts';

const MAX_FINDINGS_SHOWN = 5;

export function targetComparisonText(fitness: number | null, target: number): string {
  const side =
    (fitness ?? 0) >= target ? 'meets' : formatDecimal(fitness) === formatDecimal(target) ? 'just under' : 'below';
  return `${side} the target of ${formatDecimal(target)}`;
}

export function fitnessWithTargetText(fitness: number | null, target: number): StyledText[] {
  return [withTone('strong', 'Fitness '), fitnessText(fitness, target), `, ${targetComparisonText(fitness, target)}`];
}

function rankText(rank: FitnessRank | null): string {
  if (!rank || rank.lower === null)
    return `Too little history to compare with (${plural(rank?.sessions ?? 0, 'other session')}).`;
  return `Better than ${formatPercentOf(rank.lower, rank.sessions)} of your ${rank.sessions} other sessions (median ${formatDecimal(rank.median)}).`;
}

function costText({ tasks, mean, mean_baseline }: CostVersusBaseline, format: (value: number) => string): string {
  if (mean === null || mean_baseline === null) return 'not in the log';
  return `${format(mean * tasks)} against a baseline of ${format(mean_baseline * tasks)} (${formatDecimal(mean / mean_baseline, 1)}×)`;
}

export function signalCountsText({ task_metrics: tasks, totals }: SessionSummary): string {
  const sum = (key: 'pushback_count' | 'frustration_count' | 'positive_count'): number =>
    total(tasks.map((task) => task[key]));
  const counts = `${sum('pushback_count')} pushback (${sum('frustration_count')} frustration), ${sum('positive_count')} positive`;
  return totals.human_messages === 0
    ? 'none: no person wrote in this session'
    : `${counts} in ${plural(totals.human_messages, 'message')}`;
}

export function renderScorecard(
  page: TerminalPage,
  session: SessionSummary,
  target: number,
  rank: FitnessRank | null,
): void {
  const { task_metrics: tasks, totals } = session;
  const overview = summariseTasks(tasks);
  renderSessionHeading(page, session);
  page.gap();
  page.paragraph([...fitnessWithTargetText(session.session_average_fitness, target), '.'], '');
  page.paragraph(rankText(rank), '');
  page.gap();
  renderComponentBars(page, overview, tasks.length);
  page.gap();
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ['Tokens', costText(overview.tokens, tokenCountText)],
      ['Time', costText(overview.seconds, durationText)],
      ['Signals', signalCountsText(session)],
      [
        'Steps',
        `${stepCountsText(totals)}, ${plural(totals.interruptions, 'interruption')}, ${plural(totals.rejections, 'rejection')}`,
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
      describeTaskProblems(task).join(', ') || withTone('faint', `nothing (${task.outcome})`),
    ]),
  );

  const findings = tasks.flatMap((task, at) =>
    task.findings.map((finding) => ({ finding, prefix: `task ${at + 1}, ` })),
  );
  page.heading('Antipatterns', findings.length === 0 ? 'none found' : '');
  for (const { finding, prefix } of findings.slice(0, MAX_FINDINGS_SHOWN)) renderFinding(page, finding, prefix);
  if (findings.length > MAX_FINDINGS_SHOWN)
    page.paragraph(`and ${findings.length - MAX_FINDINGS_SHOWN} more in the receipt`);

  page.heading('Improve next');
  page.paragraph(buildAdvice(tasks, 'numbers')[0] ?? 'Nothing stands out.');
}
