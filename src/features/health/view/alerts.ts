import { describeTrendChange, describeTrendSubject, pickAlertTrends } from '../../../analysis/alerts.ts';
import type { GroupTrend } from '../../../analysis/drift.ts';
import type { HealthReport } from '../report.ts';

/** A sentence for each alert that the verdict does not give, and that does not repeat an overall alert for a group. */
export function describeOtherAlerts({ health_trend, drift, verdict }: HealthReport): string[] {
  const alerts = pickAlertTrends([health_trend, ...drift]);
  const repeatsOverall = ({ by, metric }: GroupTrend): boolean =>
    by !== 'all' && alerts.some((other) => other.by === 'all' && other.metric === metric);
  // Every verdict but "better" gives the first alert.
  const isBetter = verdict.status === 'better';
  return alerts
    .slice(isBetter ? 0 : 1)
    .filter((each) => !repeatsOverall(each))
    .map((each) => `${isBetter ? 'But' : 'Also,'} ${describeTrendSubject(each)} ${describeTrendChange(each)}.`);
}
