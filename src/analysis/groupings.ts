const PERIOD_UNITS = ['day', 'week', 'month'] as const;
export type PeriodUnit = (typeof PERIOD_UNITS)[number];

/** What `health-report --by` can split a window by. */
export const REPORT_GROUPINGS = ['project', 'model', 'agent', 'version', 'person', 'branch', ...PERIOD_UNITS] as const;
export type ReportGrouping = (typeof REPORT_GROUPINGS)[number];

export function isPeriod(by: ReportGrouping): by is PeriodUnit {
  return PERIOD_UNITS.some((unit) => unit === by);
}
