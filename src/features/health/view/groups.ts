import type { GroupTrend } from '../../../analysis/drift.ts';
import { withCommas } from '../../../base/excerpt.ts';
import { fitnessText } from '../../../render/figures.ts';
import { type Column, type PageWriter, rightAlignedColumn, type StyledText, withTone } from '../../../render/page.ts';
import { GROUP_TREND_NOTE, splitTrendsByGroup, trendStatusText } from '../../../render/trend.ts';
import type { HealthReport } from '../report.ts';

export const GROUP_DRIFT_COLUMNS: Column[] = [
  { title: 'By' },
  { title: 'Name', share: 1 },
  ...['Tasks', 'Fitness'].map(rightAlignedColumn),
  { title: 'Its own trend' },
];

export function groupDriftRow(fitness: GroupTrend, target: number): StyledText[] {
  const { by, group, tasks, avg_fitness } = fitness;
  return [by, group, withCommas(tasks), fitnessText(avg_fitness, target), trendStatusText(fitness)];
}

/** The fitness trends that add something: they are decided, and repeat neither the overall trend nor each other. */
function pickGroupRows({ drift, health_trend }: HealthReport): GroupTrend[] {
  const keyOf = ({ tasks, avg_fitness, status }: GroupTrend): string => `${tasks} ${avg_fitness} ${status}`;
  const groups = splitTrendsByGroup(drift.filter(({ is_all_work }) => !is_all_work)).tested.map(([each]) => each);
  const keys = [health_trend, ...groups].map(keyOf);
  return groups
    .filter((each, at) => keys.indexOf(keyOf(each)) === at + 1)
    .sort((a, b) => Number(b.status !== 'stable') - Number(a.status !== 'stable'));
}

export function renderGroupDrift(page: PageWriter, health: HealthReport, maxRows: number): void {
  const all = pickGroupRows(health);
  const rows = all.slice(0, maxRows);
  if (all.length === 0) {
    const isSplit = health.drift.some(({ is_all_work, tasks }) => !is_all_work && tasks < health.total_tasks);
    if (isSplit && health.health_trend.status !== 'insufficient_data')
      page.heading('Drift by project, agent and model', '(each has too few days to test alone)');
    return;
  }
  page.heading(
    'Drift by project, agent and model',
    all.length > rows.length ? `(${rows.length} of ${all.length})` : '',
  );
  page.table(
    GROUP_DRIFT_COLUMNS,
    rows.map((each) => groupDriftRow(each, health.target)),
  );
  if (rows.some(({ status }) => status !== health.health_trend.status))
    page.paragraph(withTone('faint', GROUP_TREND_NOTE));
}
