import type { Drift } from '../../../analysis/drift.ts';
import { otherScorerNote } from '../../../analysis/other-scorers.ts';
import type { Cost } from '../../../analysis/overview.ts';
import { durationText, tokenCountText, UNKNOWN } from '../../../analysis/value-text.ts';
import { outOf, plural } from '../../../base/excerpt.ts';
import {
  billedText,
  changeText,
  fitnessText,
  fixed,
  intervalText,
  percent,
  pValueText,
  sparkline,
  VERDICT_TEXTS,
} from '../../../render/figures.ts';
import { renderGate } from '../../../render/gate.ts';
import { type Column, type PageWriter, rightAligned, type Text, withTone } from '../../../render/page.ts';
import { renderReportHeader } from '../../../render/scope.ts';
import { fitnessWithTarget } from '../../../render/scorecard.ts';
import {
  antipatternTable,
  componentBars,
  footnotes,
  renderWorthReading,
  type TaskListRenderer,
} from '../../../render/sections.ts';
import { groupTrends, renderAlerts, slopeText, TREND_STATUS_TEXTS, trendText } from '../../../render/trend.ts';
import { OUTCOMES } from '../../../tasks/task.ts';
import { averagesText, ratingText, renderPatternSummaries } from '../../failures/view.ts';
import type { Health } from '../compute/health.ts';
import type { RecentFigures } from '../compute/recent.ts';
import type { HealthReport } from '../report.ts';

const MAX_ANTIPATTERNS = 5;
const OTHER_SCORER_MARK = '†';

function changeFromPreviousText({ change, window, other_scorers }: Health): Text[] {
  const before = `the ${plural(window.days, 'day')} before`;
  if (!change)
    return [
      `No tasks in ${before}${other_scorers.length > 0 ? ' that were scored in the same way' : ''} to compare with.`,
    ];
  const interval = change.interval ? `, 95% interval ${intervalText(change.interval, 'score')}` : '';
  const previous = `${fixed(change.before)} in ${before} (${plural(change.previous_sessions, 'session')})`;
  return [
    `The mean session has ${fixed(change.after)}, against ${previous}: ${changeText(change.difference, 'score')}${interval}: `,
    VERDICT_TEXTS[change.verdict],
    '.',
  ];
}

export function renderRecent(page: PageWriter, { recent, target, ratings }: HealthReport): void {
  const row = (title: string, cell: (period: RecentFigures) => Text): Text[] => [
    title,
    ...[recent.day, recent.week, recent.month].map((period) => (period.tasks === 0 ? UNKNOWN : cell(period))),
  ];
  page.table(
    [{}, ...['Last day', 'Last week', 'Last month'].map(rightAligned)],
    [
      row('Sessions', ({ sessions }) => String(sessions)),
      row('Fitness', ({ avg_fitness }) => fitnessText(avg_fitness, target)),
      row('Conformance', ({ conformance, steps }) => `${fixed(conformance)} (${plural(steps, 'step')})`),
      row('Pushback', ({ tasks_with_pushback: count, tasks }) => `${percent(count, tasks)} (${outOf(count, tasks)})`),
      row(
        'Tokens a task',
        (period) => `${period.tokens_are_lower_bound ? '≥' : ''}${tokenCountText(period.avg_tokens)}`,
      ),
      ...(ratings.month.count > 0
        ? [['Your rating', ...[ratings.day, ratings.week, ratings.month].map(ratingText)]]
        : []),
    ],
  );
}

function costText(
  { tasks, mean, mean_baseline, tasks_over_baseline }: Cost,
  format: (value: number | null) => string,
): string {
  if (mean === null) return 'not in the logs';
  return `${format(mean)} a task, baseline ${format(mean_baseline)}; ${outOf(tasks_over_baseline, tasks)} tasks over`;
}

function costRows({ tokens, seconds, billed_tokens }: Health): Text[][] {
  return [
    ['Tokens', costText(tokens, tokenCountText)],
    ['Time', costText(seconds, durationText)],
    ['Billed', billedText(billed_tokens)],
  ];
}

export function renderCosts(page: PageWriter, health: Health): void {
  page.table([{}, { share: 1, wrap: true }], costRows(health));
}

function renderFigures(page: PageWriter, health: Health): void {
  const tasks = health.total_tasks;
  const rate = (count: number): string => `${percent(count, tasks)} of tasks (${outOf(count, tasks)})`;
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
  const rated = new Map(ratings.periods.map((each) => [each.from, ratingText(each)]));
  page.table(
    [
      { title: { day: 'Day', week: 'Week of', month: 'Month of' }[unit] },
      ...['Sessions', 'Tasks', 'Fitness', 'Pushback', ...(rated.size > 0 ? ['Your rating'] : [])].map(rightAligned),
    ],
    periods
      .filter((period) => period.tasks > 0 || rated.has(period.start))
      .map(({ start, sessions, tasks, avg_fitness, tasks_with_pushback, tasks_by_other_scorer }) => [
        tasks_by_other_scorer > 0 ? `${start} ${OTHER_SCORER_MARK}` : start,
        String(sessions),
        String(tasks),
        fitnessText(avg_fitness, target),
        outOf(tasks_with_pushback, tasks),
        rated.get(start) ?? UNKNOWN,
      ]),
  );
}

export const GROUP_COLUMNS: Column[] = [
  { title: 'By' },
  { title: 'Group', share: 1 },
  ...['Fitness', 'n', 'Slope', 'R²', 'p'].map(rightAligned),
  { title: 'Status' },
];

export function groupRow(fitness: Drift, target: number): Text[] {
  return [
    fitness.by,
    fitness.group,
    fitnessText(fitness.avg_fitness, target),
    `${fitness.reaches_back_to ? '*' : ''}${fitness.n}`,
    slopeText(fitness, 'session'),
    fixed(fitness.r_squared),
    pValueText(fitness.p_value),
    TREND_STATUS_TEXTS[fitness.status],
  ];
}

function renderGroups(page: PageWriter, drift: Drift[], target: number): void {
  const { tested, untested } = groupTrends(drift);
  const fitness = tested.map(([each]) => each);
  page.heading(
    'Drift in fitness',
    fitness.some((each) => each.reaches_back_to)
      ? '(* reaches back before the window; more in obs drift)'
      : '(more in obs drift)',
  );
  if (fitness.length > 0)
    page.table(
      GROUP_COLUMNS,
      fitness.map((each) => groupRow(each, target)),
    );
  if (untested) page.paragraph(untested);
}

export function renderHealth(page: PageWriter, health: HealthReport, list?: TaskListRenderer): void {
  const { target } = health;
  const scorerNotes = health.other_scorers.map(otherScorerNote);
  if (renderReportHeader(page, 'Health report', health)) {
    renderAlerts(page, health.alerts);
    page.paragraph(
      [
        ...fitnessWithTarget(health.avg_fitness, target),
        `, over ${plural(health.total_tasks, 'task')} in ${plural(health.total_sessions, 'session')}.`,
      ],
      '',
    );
    page.paragraph(changeFromPreviousText(health), '');
    for (const note of scorerNotes) page.paragraph(withTone('fair', note), `${OTHER_SCORER_MARK} `);
    page.gap();
    renderRecent(page, health);
    page.gap();
    componentBars(page, health, health.total_tasks);
    page.gap();
    renderFigures(page, health);
    antipatternTable(page, health, MAX_ANTIPATTERNS);
    renderPatternSummaries(page, health.failure_patterns, 'In window');
    page.heading(`Trend by ${health.period_unit}`, sparkline(health.periods.map((period) => period.avg_fitness)));
    page.paragraph(trendText(health.health_trend));
    renderPeriods(page, health);
    renderGroups(
      page,
      health.drift.filter(({ by }) => by !== 'all'),
      target,
    );
    renderWorthReading(page, health.worth_reading, target, list);
    page.heading('Recommendations', health.recommendations.length === 0 ? 'none: nothing stands out' : '');
    for (const [at, recommendation] of health.recommendations.entries())
      page.paragraph(recommendation, `  ${at + 1}. `);
  } else if (health.ratings.month.count > 0) page.paragraph(`Your ratings: ${averagesText(health.ratings)}`, '');
  footnotes(
    page,
    health.notes.filter((note) => !scorerNotes.includes(note)),
  );
  if (health.gate) renderGate(page, health.gate, list);
}
