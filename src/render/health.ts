import type { Change, Health } from '../analysis/health.ts';
import { otherScorerNote } from '../analysis/other-scorers.ts';
import type { Cost } from '../analysis/overview.ts';
import { type Drift, FEWEST_SESSIONS, type Trend } from '../analysis/trend.ts';
import { plural } from '../base/excerpt.ts';
import { OUTCOMES } from '../tasks/task.ts';
import {
  billedText,
  duration,
  fitnessText,
  fixed,
  percent,
  signed,
  sparkline,
  tokenCount,
  UNKNOWN,
} from './figures.ts';
import { type Page, type Text, toned } from './page.ts';
import { againstTarget } from './scorecard.ts';
import { antipatternTable, componentBars, footnotes, scorerFacts, worthReading } from './sections.ts';

const MOST_ANTIPATTERNS = 5;
const MOST_NAMES = 12;
const OTHER_SCORER = '†';

const VERDICTS: Record<Change['verdict'], Text> = {
  better: toned('good', 'better'),
  worse: toned('bad', 'worse'),
  no_clear_change: 'no clear change',
  too_early: 'too early to tell',
};

const STATUSES: Record<Trend['status'], Text> = {
  improving: toned('good', 'improving'),
  stable: 'stable',
  degrading: toned('bad', 'degrading'),
  insufficient_data: 'too early to tell',
};

function listed(names: string[]): string {
  return (
    names.slice(0, MOST_NAMES).join(', ') + (names.length > MOST_NAMES ? ` and ${names.length - MOST_NAMES} more` : '')
  );
}

function changeText({ change, window }: Health): Text[] {
  const before = `the ${plural(window.days, 'day')} before`;
  if (!change) return [`No tasks in ${before} to compare with.`];
  const interval = change.interval
    ? `, 95% interval ${signed(change.interval[0])} to ${signed(change.interval[1])}`
    : '';
  const then = `${fixed(change.previous_fitness)} over ${plural(change.previous_tasks, 'task')}`;
  return [`Change from ${before} (${then}): ${signed(change.difference)}${interval}: `, VERDICTS[change.verdict], '.'];
}

function costText(
  { tasks, mean, mean_baseline, tasks_over_baseline }: Cost,
  format: (value: number | null) => string,
): string {
  if (mean === null) return 'not in the logs';
  return `${format(mean)} a task, baseline ${format(mean_baseline)}; ${tasks_over_baseline} of ${tasks} tasks over`;
}

function renderFigures(page: Page, health: Health): void {
  const tasks = health.total_tasks;
  const rate = (count: number): string => `${percent(count, tasks)} of tasks (${count} of ${tasks})`;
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

function pValueText(p: number | null): string {
  return p !== null && p < 0.001 ? '<0.001' : fixed(p, 3);
}

function renderTrend(page: Page, { health_trend: trend, periods, period_unit: unit, target }: Health): void {
  page.heading(`Trend by ${unit}`, sparkline(periods.map((period) => period.avg_fitness)));
  const reach = trend.reaches_back_to ? `, reaching back to ${trend.reaches_back_to}` : '';
  const fit = `${signed(trend.slope ?? 0, 4)} a session over ${trend.n} sessions${reach} (R² ${fixed(trend.r_squared)}, p ${pValueText(trend.p_value)})`;
  page.paragraph([
    STATUSES[trend.status],
    `: ${trend.slope === null ? `${plural(trend.n, 'session')}, and a trend takes ${FEWEST_SESSIONS}` : fit}`,
  ]);
  const right = (title: string): { title: string; align: 'right' } => ({ title, align: 'right' });
  page.table(
    [
      { title: { day: 'Day', week: 'Week of', month: 'Month of' }[unit] },
      ...['Sessions', 'Tasks', 'Fitness', 'Pushback'].map(right),
    ],
    periods
      .filter((period) => period.tasks > 0)
      .map(({ start, sessions, tasks, avg_fitness, tasks_with_pushback, tasks_by_other_scorer }) => [
        tasks_by_other_scorer > 0 ? `${start} ${OTHER_SCORER}` : start,
        String(sessions),
        String(tasks),
        fitnessText(avg_fitness, target),
        `${tasks_with_pushback} of ${tasks}`,
      ]),
  );
}

function renderDrift(page: Page, drift: Drift[], target: number): void {
  const tested = drift.filter(({ status }) => status !== 'insufficient_data');
  const untested = drift.filter(({ status }) => status === 'insufficient_data');
  page.heading('Drift', tested.some((each) => each.reaches_back_to) ? '(* reaches back before the window)' : '');
  if (tested.length > 0) {
    page.table(
      [
        { title: 'By' },
        { title: 'Group', share: 1 },
        ...['Fitness', 'n', 'Slope', 'R²', 'p'].map((title) => ({ title, align: 'right' as const })),
        { title: 'Status' },
      ],
      tested.map((each) => [
        each.by,
        each.group,
        fitnessText(each.avg_fitness, target),
        `${each.reaches_back_to ? '*' : ''}${each.n}`,
        each.slope === null ? UNKNOWN : signed(each.slope, 4),
        fixed(each.r_squared),
        pValueText(each.p_value),
        STATUSES[each.status],
      ]),
    );
  }
  if (untested.length > 0) {
    page.paragraph(
      toned(
        'faint',
        `Under ${FEWEST_SESSIONS} sessions, too few to tell: ${listed(untested.map(({ group, n }) => `${group} (${n})`))}`,
      ),
    );
  }
}

function renderEmpty(page: Page, { newest_task, known, filters, window }: Health): void {
  if (newest_task !== null) {
    page.paragraph(
      `No tasks in this window. The newest session was on ${newest_task}. To see it, run this command again with:`,
      '',
    );
    page.paragraph(`--days ${window.days} --until ${newest_task}`);
  } else if (known.agents.length > 0) {
    page.paragraph('No task fits these filters.', '');
    if (filters.project) page.paragraph(`Projects: ${listed(known.projects)}`);
    if (filters.agent) page.paragraph(`Agents: ${listed(known.agents)}`);
    if (filters.model) page.paragraph(`Models: ${listed(known.models)}`);
  } else page.paragraph('No sessions found. Run "obs score <path>" on a transcript, or give this report a path.', '');
}

export function renderHealth(page: Page, health: Health): void {
  const { window, target, scorer } = health;
  const filters = Object.entries(health.filters).flatMap(([name, value]) => (value ? [`${name} ${value}`] : []));
  const scorerNotes = health.other_scorers.map(otherScorerNote);
  page.heading(
    'Health report',
    ['', `${window.from} to ${window.until}`, ...filters, ...scorerFacts(scorer)].join(' · ').trim(),
  );
  page.gap();
  if (health.total_tasks === 0) renderEmpty(page, health);
  else {
    page.paragraph(
      [
        ...againstTarget(health.avg_fitness, target),
        `, over ${plural(health.total_tasks, 'task')} in ${plural(health.total_sessions, 'session')}.`,
      ],
      '',
    );
    page.paragraph(changeText(health), '');
    for (const note of scorerNotes) page.paragraph(toned('fair', note), `${OTHER_SCORER} `);
    page.gap();
    componentBars(page, health, health.total_tasks);
    page.gap();
    renderFigures(page, health);
    antipatternTable(page, health, MOST_ANTIPATTERNS);
    renderTrend(page, health);
    renderDrift(page, health.drift, target);
    worthReading(page, health.worth_reading, target);
    page.heading('Recommendations', health.recommendations.length === 0 ? 'none: nothing stands out' : '');
    for (const [at, recommendation] of health.recommendations.entries())
      page.paragraph(recommendation, `  ${at + 1}. `);
  }
  const notes = health.notes.filter((note) => !scorerNotes.includes(note));
  if (notes.length > 0) footnotes(page, notes);
}
