import type { Drift } from '../analysis/drift.ts';
import type { Health } from '../analysis/health.ts';
import { otherScorerNote } from '../analysis/other-scorers.ts';
import type { Cost } from '../analysis/overview.ts';
import type { Recent } from '../analysis/recent.ts';
import { duration, tokenCount, UNKNOWN } from '../analysis/value-text.ts';
import { outOf, plural } from '../base/excerpt.ts';
import type { HealthReport } from '../pipeline/health-report.ts';
import { OUTCOMES } from '../tasks/task.ts';
import { averagesText, ratingText } from './failure-upkeep.ts';
import { renderDigests } from './failures.ts';
import {
  billedText,
  changeText,
  fitnessText,
  fixed,
  intervalText,
  percent,
  pValueText,
  sparkline,
  VERDICTS,
} from './figures.ts';
import { type Page, rightAligned, type Text, toned } from './page.ts';
import { openReport } from './scope.ts';
import { againstTarget } from './scorecard.ts';
import { antipatternTable, componentBars, footnotes, worthReading } from './sections.ts';
import { groupsOf, renderAlerts, STATUSES, slopeText, trendText } from './trend.ts';

const MOST_ANTIPATTERNS = 5;
const OTHER_SCORER = '†';

function sinceBeforeText({ change, window }: Health): Text[] {
  const before = `the ${plural(window.days, 'day')} before`;
  if (!change) return [`No tasks in ${before} to compare with.`];
  const interval = change.interval ? `, 95% interval ${intervalText(change.interval, 'score')}` : '';
  const then = `${fixed(change.before)} in ${before} (${plural(change.previous_sessions, 'session')})`;
  return [
    `The mean session has ${fixed(change.after)}, against ${then}: ${changeText(change.difference, 'score')}${interval}: `,
    VERDICTS[change.verdict],
    '.',
  ];
}

function renderRecent(page: Page, { recent, target, ratings }: HealthReport): void {
  const row = (title: string, cell: (period: Recent) => Text): Text[] => [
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
      row('Tokens a task', (period) => `${period.tokens_are_lower_bound ? '≥' : ''}${tokenCount(period.avg_tokens)}`),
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

function renderFigures(page: Page, health: Health): void {
  const tasks = health.total_tasks;
  const rate = (count: number): string => `${percent(count, tasks)} of tasks (${outOf(count, tasks)})`;
  const outcomes = OUTCOMES.filter((outcome) => health.outcomes[outcome] > 0).map(
    (outcome) => `${health.outcomes[outcome]} ${outcome}`,
  );
  page.table(
    [{}, { share: 1, wrap: true }],
    [
      ['Tokens', costText(health.tokens, tokenCount)],
      ['Time', costText(health.seconds, duration)],
      ['Billed', billedText(health.billed_tokens)],
      ['Pushback', rate(health.tasks_with.pushback)],
      ['Frustration', rate(health.tasks_with.frustration)],
      ['Positive', rate(health.tasks_with.positive)],
      ['Interruption', rate(health.tasks_with.interruption)],
      ['Rejection', rate(health.tasks_with.rejection)],
      ['Outcomes', outcomes.join(', ')],
    ],
  );
}

function renderTrend(
  page: Page,
  { health_trend: trend, periods, period_unit: unit, target, ratings }: HealthReport,
): void {
  const rated = new Map(ratings.periods.map((each) => [each.from, ratingText(each)]));
  page.heading(`Trend by ${unit}`, sparkline(periods.map((period) => period.avg_fitness)));
  page.paragraph(trendText(trend));
  page.table(
    [
      { title: { day: 'Day', week: 'Week of', month: 'Month of' }[unit] },
      ...['Sessions', 'Tasks', 'Fitness', 'Pushback', ...(rated.size > 0 ? ['Your rating'] : [])].map(rightAligned),
    ],
    periods
      .filter((period) => period.tasks > 0 || rated.has(period.start))
      .map(({ start, sessions, tasks, avg_fitness, tasks_with_pushback, tasks_by_other_scorer }) => [
        tasks_by_other_scorer > 0 ? `${start} ${OTHER_SCORER}` : start,
        String(sessions),
        String(tasks),
        fitnessText(avg_fitness, target),
        outOf(tasks_with_pushback, tasks),
        rated.get(start) ?? UNKNOWN,
      ]),
  );
}

function renderGroups(page: Page, drift: Drift[], target: number): void {
  const { tested, untested } = groupsOf(drift);
  const fitness = tested.map(([each]) => each);
  page.heading(
    'Drift in fitness',
    fitness.some((each) => each.reaches_back_to)
      ? '(* reaches back before the window; more in obs drift)'
      : '(more in obs drift)',
  );
  if (fitness.length > 0) {
    page.table(
      [
        { title: 'By' },
        { title: 'Group', share: 1 },
        ...['Fitness', 'n', 'Slope', 'R²', 'p'].map(rightAligned),
        { title: 'Status' },
      ],
      fitness.map((each) => [
        each.by,
        each.group,
        fitnessText(each.avg_fitness, target),
        `${each.reaches_back_to ? '*' : ''}${each.n}`,
        slopeText(each, 'session'),
        fixed(each.r_squared),
        pValueText(each.p_value),
        STATUSES[each.status],
      ]),
    );
  }
  if (untested) page.paragraph(untested);
}

export function renderHealth(page: Page, health: HealthReport): void {
  const { target } = health;
  const scorerNotes = health.other_scorers.map(otherScorerNote);
  if (openReport(page, 'Health report', health)) {
    renderAlerts(page, health.alerts);
    page.paragraph(
      [
        ...againstTarget(health.avg_fitness, target),
        `, over ${plural(health.total_tasks, 'task')} in ${plural(health.total_sessions, 'session')}.`,
      ],
      '',
    );
    page.paragraph(sinceBeforeText(health), '');
    for (const note of scorerNotes) page.paragraph(toned('fair', note), `${OTHER_SCORER} `);
    page.gap();
    renderRecent(page, health);
    page.gap();
    componentBars(page, health, health.total_tasks);
    page.gap();
    renderFigures(page, health);
    antipatternTable(page, health, MOST_ANTIPATTERNS);
    renderDigests(page, health.failure_patterns, 'In window');
    renderTrend(page, health);
    renderGroups(
      page,
      health.drift.filter(({ by }) => by !== 'all'),
      target,
    );
    worthReading(page, health.worth_reading, target);
    page.heading('Recommendations', health.recommendations.length === 0 ? 'none: nothing stands out' : '');
    for (const [at, recommendation] of health.recommendations.entries())
      page.paragraph(recommendation, `  ${at + 1}. `);
  } else if (health.ratings.month.count > 0) page.paragraph(`Your ratings: ${averagesText(health.ratings)}`, '');
  footnotes(
    page,
    health.notes.filter((note) => !scorerNotes.includes(note)),
  );
}
