import type { CostVersusBaseline } from '../../../analysis/overview.ts';
import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import { durationText, percentText, tokenCountText, UNKNOWN_VALUE_TEXT } from '../../../analysis/value-text.ts';
import { formatCountOutOf, plural, withCommas } from '../../../base/excerpt.ts';
import {
  billedTokensText,
  changeText,
  fitnessText,
  formatPercentOf,
  intervalText,
  OUTCOME_TEXTS,
} from '../../../render/figures.ts';
import { type PageWriter, rightAlignedColumn, type StyledText, withTone } from '../../../render/page.ts';
import { renderComponentBars } from '../../../render/sections.ts';
import { spendRows } from '../../../render/spend.ts';
import {
  splitTrendsByGroup,
  TREND_STATISTICS_COLUMNS,
  TREND_STATISTICS_NOTES,
  trendStatisticsCells,
  trendStatusText,
} from '../../../render/trend.ts';
import { OUTCOMES } from '../../../tasks/task.ts';
import { ratingAverageText, renderPatternSummaries } from '../../failures/view.ts';
import type { RecentFigures } from '../compute/recent.ts';
import type { HealthReport } from '../report.ts';
import { fateCountsText } from './spend-and-shipped.ts';

export function renderRecentFigures(page: PageWriter, { recent, target, ratings }: HealthReport): void {
  const row = (title: string, cell: (period: RecentFigures) => StyledText): StyledText[] => [
    title,
    ...[recent.day, recent.week, recent.month].map((period) =>
      period.tasks === 0 ? UNKNOWN_VALUE_TEXT : cell(period),
    ),
  ];
  page.table(
    [{}, ...['Last day', 'Last 7 days', 'Last 30 days'].map(rightAlignedColumn)],
    [
      row('Sessions', ({ sessions }) => String(sessions)),
      row('Fitness', ({ avg_fitness }) => fitnessText(avg_fitness, target)),
      row('Tool calls that worked', ({ conformance, steps }) =>
        conformance === null ? UNKNOWN_VALUE_TEXT : `${percentText(conformance)} of ${withCommas(steps)}`,
      ),
      row('You pushed back', ({ tasks_with_pushback, tasks }) => formatCountOutOf(tasks_with_pushback, tasks)),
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
  return `${format(mean)} per task, where ${format(mean_baseline)} is usual; ${formatCountOutOf(tasks_over_baseline, tasks)} tasks took more`;
}

function costRows({ tokens, seconds, billed_tokens, spend, shipped }: HealthReport): StyledText[][] {
  return [
    ['Tokens', costText(tokens, tokenCountText)],
    ['Time', costText(seconds, durationText)],
    ['Billed', billedTokensText(billed_tokens)],
    ...spendRows(spend),
    ['Shipped', `tasks: ${fateCountsText(shipped.tasks)}; commits: ${fateCountsText(shipped.commits)}`],
  ];
}

export function renderCosts(page: PageWriter, health: HealthReport): void {
  page.table([{}, { share: 1, wrap: true }], costRows(health));
}

function renderCostsAndRates(page: PageWriter, health: HealthReport): void {
  const tasks = health.total_tasks;
  const rate = (count: number): string =>
    `${formatPercentOf(count, tasks)} of tasks (${formatCountOutOf(count, tasks)})`;
  const outcomes = OUTCOMES.filter((outcome) => health.outcomes[outcome] > 0).map(
    (outcome) => `${OUTCOME_TEXTS[outcome]}: ${health.outcomes[outcome]}`,
  );
  page.table(
    [{ name: 'Measure' }, { name: 'In this window', share: 1, wrap: true }],
    [
      ...costRows(health),
      ['You were frustrated', rate(health.tasks_with.frustration)],
      ['You praised it', rate(health.tasks_with.positive)],
      ['You interrupted', rate(health.tasks_with.interruption)],
      ['You refused a step', rate(health.tasks_with.rejection)],
      ['How tasks ended', outcomes.join('; ')],
    ],
  );
}

function renderTrendStatistics(page: PageWriter, { health_trend, drift, change, window, scorer }: HealthReport): void {
  const { tested, untested } = splitTrendsByGroup(drift.filter(({ is_all_work }) => !is_all_work));
  const overall = [health_trend, ...drift.filter(({ by }) => by === 'all')];
  page.heading('Trend statistics', health_trend.reaches_back_to ? `(from ${health_trend.reaches_back_to})` : '');
  page.table(
    [{ name: 'Trend', share: 1 }, ...TREND_STATISTICS_COLUMNS, { title: 'Status' }],
    [...overall, ...tested.map(([each]) => each)].map((trend) => [
      trend.by === 'all' ? trend.title : `fitness, ${trend.group}`,
      ...trendStatisticsCells(trend),
      trendStatusText(trend),
    ]),
  );
  if (untested) page.paragraph(untested);
  if (change?.interval)
    page.paragraph(
      `Against the ${plural(window.days, 'day')} before: ${changeText(change.difference, 'score')}, 95% interval ${intervalText(change.interval, 'score')}.`,
    );
  page.paragraph(withTone('faint', TREND_STATISTICS_NOTES[scorer.profile]));
}

/** What `--verbose` adds. */
export function renderDetails(page: PageWriter, health: HealthReport, commands: SuggestedCommands): void {
  page.heading('Recent work');
  renderRecentFigures(page, health);
  page.heading('Parts of fitness');
  renderComponentBars(page, health, health.total_tasks);
  page.heading('Costs and reactions');
  renderCostsAndRates(page, health);
  renderPatternSummaries(page, health.failure_patterns, 'In window', commands);
  renderTrendStatistics(page, health);
}
