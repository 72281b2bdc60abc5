export { withFilterableHealthData } from './filtered-reports.ts';
export { type HealthReport, type HealthReportOptions, healthReport } from './report.ts';
