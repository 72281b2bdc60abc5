export const PERIOD_UNITS = ['day', 'week', 'month'] as const;

/** What `health-report --by` can split a window by. */
export const REPORT_GROUPINGS = ['project', 'model', 'agent', 'version', 'person', 'branch', ...PERIOD_UNITS] as const;
export type ReportGrouping = (typeof REPORT_GROUPINGS)[number];
