export type { Gate } from './analysis/gate.ts';
export { type Receipt, toReceipt } from './analysis/receipt.ts';
export { UserError } from './base/errors.ts';
export { type SettingsInput, settingsJsonSchema } from './config/schema.ts';
export type { Finding, SessionMetrics, SignalMetrics, StepMetrics, TaskMetrics } from './metrics/schema.ts';
export { type HealthReport, type HealthReportOptions, healthReport } from './pipeline/health-report.ts';
export { type ScoreOptions, type ScoreResult, scorePaths, scoreSession } from './pipeline/score.ts';
export type { CommonOptions } from './pipeline/workspace.ts';
export type { Signal } from './signals/signal.ts';
