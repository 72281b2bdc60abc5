import type { GroupTrend } from '../../../analysis/drift.ts';
import { outdatedScorerNote } from '../../../analysis/other-scorers.ts';
import type { CostVersusBaseline } from '../../../analysis/overview.ts';
import { durationText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import { formatCountOutOf, plural } from '../../../base/excerpt.ts';
import {
  billedTokensText,
  CHANGE_VERDICT_TEXTS,
  changeText,
  fitnessText,
  formatDecimal,
  formatPercentOf,
  intervalText,
  pValueText,
  sparkline,
} from '../../../render/figures.ts';
import { renderGate } from '../../../render/gate.ts';
import { type Column, type PageWriter, rightAlignedColumn, type StyledText, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { fitnessWithTargetText } from '../../../render/scorecard.ts';
import {
  renderAntipatternTable,
  renderComponentBars,
  renderFootnotes,
  renderTasksWorthReading,
  type TaskListRenderer,
} from '../../../render/sections.ts';
import { renderAlerts, slopeText, splitTrendsByGroup, TREND_STATUS_TEXTS, trendText } from '../../../render/trend.ts';
import { OUTCOMES } from '../../../tasks/task.ts';
import { ratingAverageText, recentRatingsText, renderPatternSummaries } from '../../failures/view.ts';
import type { HealthFigures } from '../compute/health.ts';
import type { RecentFigures } from '../compute/recent.ts';
import type { HealthReport } from '../report.ts';

const MAX_ANTIPATTERNS_SHOWN = 5;
const OTHER_SCORER_MARK = '†';

function changeFromPreviousText({ change, window, other_scorers }: HealthFigures): StyledText[] {
  const before = `the ${plural(window.days, 'day')} before`;
  if (!change)
    return [
      `No tasks in ${before}${other_scorers.length > 0 ? ' that were scored in the same way' : ''} to compare with.`,
    ];
  const interval = change.interval ? `, 95% interval ${intervalText(change.interval, 'score')}` : '';
  const previous = `${formatDecimal(change.before)} in ${before} (${plural(change.previous_sessions, 'session')})`;
  return [
    `The mean session has ${formatDecimal(change.after)}, against ${previous}: ${changeText(change.difference, 'score')}${interval}: `,
    CHANGE_VERDICT_TEXTS[change.verdict],
    '.',
  ];
}

export function renderRecentFigures(page: PageWriter, { recent, target, ratings }: HealthReport): void {
  const row = (title: string, cell: (period: RecentFigures) => StyledText): StyledText[] => [
    title,
    ...[recent.day, recent.week, recent.month].map((period) =>
      period.tasks === 0 ? UNKNOWN_VALUE_TEXT : cell(period),
    ),
  ];
  page.table(
    [{}, ...['Last day', 'Last week', 'Last month'].map(rightAlignedColumn)],
    [
      row('Sessions', ({ sessions }) => String(sessions)),
      row('Fitness', ({ avg_fitness }) => fitnessText(avg_fitness, target)),
      row('Conformance', ({ conformance, steps }) => `${formatDecimal(conformance)} (${plural(steps, 'step')})`),
      row(
        'Pushback',
        ({ tasks_with_pushback: count, tasks }) =>
          `${formatPercentOf(count, tasks)} (${formatCountOutOf(count, tasks)})`,
      ),
      row(
        'Tokens per task',
        (period) => `${period.tokens_are_lower_bound ? '≥' : ''}${tokenCountText(period.avg_tokens)}`,
      ),
      ...(ratings.month.count > 0
        ? [['Your rating', ...[ratings.day, ratings.week, ratings.month].map(ratingAverageText)]]
        : []),
    ],
  );
}

function costText(
  { tasks, mean, mean_baseline, tasks_over_baseline }: CostVersusBaseline,
  format: (value: number | null) => string,
): string {
  if (mean === null) return 'not in the logs';
  return `${format(mean)} per task, baseline ${format(mean_baseline)}; ${formatCountOutOf(tasks_over_baseline, tasks)} tasks over`;
}

function costRows({ tokens, seconds, billed_tokens }: HealthFigures): StyledText[][] {
  return [
    ['Tokens', costText(tokens, tokenCountText)],
    ['Time', costText(seconds, durationText)],
    ['Billed', billedTokensText(billed_tokens)],
  ];
}

export function renderCosts(page: PageWriter, health: HealthFigures): void {
  page.table([{}, { share: 1, wrap: true }], costRows(health));
}

function renderCostsAndRates(page: PageWriter, health: HealthFigures): void {
  const tasks = health.total_tasks;
  const rate = (count: number): string =>
    `${formatPercentOf(count, tasks)} of tasks (${formatCountOutOf(count, tasks)})`;
  const outcomes = OUTCOMES.filter((outcome) => health.outcomes[outcome] > 0).map(
    (outcome) => `${health.outcomes[outcome]} ${outcome}`,
  );
  page.table(
    [{ name: 'Measure' }, { name: 'In this window', share: 1, wrap: true }],
    [
      ...costRows(health),
      ['Pushback', rate(health.tasks_with.pushback)],
      ['Frustration', rate(health.tasks_with.frustration)],
      ['Positive', rate(health.tasks_with.positive)],
      ['Interruption', rate(health.tasks_with.interruption)],
      ['Rejection', rate(health.tasks_with.rejection)],
      ['Outcomes', outcomes.join(', ')],
    ],
  );
}

export function renderPeriods(page: PageWriter, { periods, period_unit: unit, target, ratings }: HealthReport): void {
  const rated = new Map(ratings.periods.map((each) => [each.from, ratingAverageText(each)]));
  page.table(
    [
      { title: { day: 'Day', week: 'Week of', month: 'Month of' }[unit] },
      ...['Sessions', 'Tasks', 'Fitness', 'Pushback', ...(rated.size > 0 ? ['Your rating'] : [])].map(
        rightAlignedColumn,
      ),
    ],
    periods
      .filter((period) => period.tasks > 0 || rated.has(period.start))
      .map(({ start, sessions, tasks, avg_fitness, tasks_with_pushback, tasks_by_other_scorer }) => [
        tasks_by_other_scorer > 0 ? `${start} ${OTHER_SCORER_MARK}` : start,
        String(sessions),
        String(tasks),
        fitnessText(avg_fitness, target),
        formatCountOutOf(tasks_with_pushback, tasks),
        rated.get(start) ?? UNKNOWN_VALUE_TEXT,
      ]),
  );
}

export const GROUP_DRIFT_COLUMNS: Column[] = [
  { title: 'By' },
  { title: 'Group', share: 1 },
  ...['Fitness', 'n', 'Slope', 'R²', 'p'].map(rightAlignedColumn),
  { title: 'Status' },
];

export function groupDriftRow(fitness: GroupTrend, target: number): StyledText[] {
  return [
    fitness.by,
    fitness.group,
    fitnessText(fitness.avg_fitness, target),
    `${fitness.reaches_back_to ? '*' : ''}${fitness.n}`,
    slopeText(fitness, 'session'),
    formatDecimal(fitness.r_squared),
    pValueText(fitness.p_value),
    TREND_STATUS_TEXTS[fitness.status],
  ];
}

function renderGroupDrift(page: PageWriter, drift: GroupTrend[], target: number): void {
  const { tested, untested } = splitTrendsByGroup(drift);
  const fitness = tested.map(([each]) => each);
  page.heading(
    'Drift in fitness',
    fitness.some((each) => each.reaches_back_to)
      ? '(* reaches back before the window; more in obs drift)'
      : '(more in obs drift)',
  );
  if (fitness.length > 0)
    page.table(
      GROUP_DRIFT_COLUMNS,
      fitness.map((each) => groupDriftRow(each, target)),
    );
  if (untested) page.paragraph(untested);
}

export function renderHealth(page: PageWriter, health: HealthReport, list?: TaskListRenderer): void {
  const { target } = health;
  const scorerNotes = health.other_scorers.map(outdatedScorerNote);
  if (renderReportHeader(page, 'Health report', health)) {
    renderAlerts(page, health.alerts);
    page.paragraph(
      [
        ...fitnessWithTargetText(health.avg_fitness, target),
        `, over ${plural(health.total_tasks, 'task')} in ${plural(health.total_sessions, 'session')}.`,
      ],
      '',
    );
    page.paragraph(changeFromPreviousText(health), '');
    for (const note of scorerNotes) page.paragraph(withTone('fair', note), `${OTHER_SCORER_MARK} `);
    page.gap();
    renderRecentFigures(page, health);
    page.gap();
    renderComponentBars(page, health, health.total_tasks);
    page.gap();
    renderCostsAndRates(page, health);
    renderAntipatternTable(page, health, MAX_ANTIPATTERNS_SHOWN);
    renderPatternSummaries(page, health.failure_patterns, 'In window');
    page.heading(`Trend by ${health.period_unit}`, sparkline(health.periods.map((period) => period.avg_fitness)));
    page.paragraph(trendText(health.health_trend));
    renderPeriods(page, health);
    renderGroupDrift(
      page,
      health.drift.filter(({ by }) => by !== 'all'),
      target,
    );
    renderTasksWorthReading(page, health.worth_reading, target, list);
    page.heading('Recommendations', health.recommendations.length === 0 ? 'none: nothing stands out' : '');
    for (const [at, recommendation] of health.recommendations.entries())
      page.paragraph(recommendation, `  ${at + 1}. `);
  } else if (health.ratings.month.count > 0) page.paragraph(`Your ratings: ${recentRatingsText(health.ratings)}`, '');
  renderFootnotes(
    page,
    health.notes.filter((note) => !scorerNotes.includes(note)),
  );
  if (health.gate) renderGate(page, health.gate, list);
}
