export {
  type FilterableHealthData as HealthViews,
  withFilterableHealthData as withHealthViews,
} from './filtered-reports.ts';
export { type HealthReport, type HealthReportOptions, healthReport } from './report.ts';
