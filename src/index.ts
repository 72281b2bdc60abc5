export type { Alert } from './analysis/alerts.ts';
export type { Comparison, MetricComparison } from './analysis/comparison.ts';
export type { Gate } from './analysis/gate.ts';
export type { SessionRow, TaskRow } from './analysis/row-schema.ts';
export type { Trend } from './analysis/trend.ts';
export { UserError } from './base/errors.ts';
export { type SettingsInput, settingsJsonSchema } from './config/schema.ts';
export type { RewardOptions } from './features/agent/episodes.ts';
export { type Friction, frictionReport } from './features/agent/friction.ts';
export { type Grades, gradeSessions } from './features/agent/grade.ts';
export { type LessonEffects, lessonEffects } from './features/agent/lessons.ts';
export { type NextCategoryResult, type NextOptions, nextCategory } from './features/agent/next.ts';
export type { GradeOptions } from './features/agent/sessions-to-grade.ts';
export { type TagResult, tagSession } from './features/agent/tag.ts';
export { type ImportedVents, importVents, type VentOptions, type VentResult, vent } from './features/agent/vent.ts';
export { type Vitals, vitals } from './features/agent/vitals.ts';
export { type Watchdog, watchdog } from './features/agent/watchdog.ts';
export { type CalibrateOptions, type CalibrationReport, calibrate } from './features/calibrate/index.ts';
export type { CustomAssertion, Verification } from './features/check/compute/assertion-verdict.ts';
export type { Verdict } from './features/check/compute/verdict.ts';
export { type CheckOptions, type CheckReport, runChecks } from './features/check/index.ts';
export { type DoctorOptions, type DoctorReport, doctor } from './features/doctor/index.ts';
export { type EfficiencyReport, getEfficiency } from './features/efficiency/index.ts';
export { listSessions, listTasks, type SessionList, type TaskList } from './features/export/index.ts';
export { assignFailures, listUngrouped } from './features/failures/assignments.ts';
export type { Occurrence, Pattern } from './features/failures/compute/patterns.ts';
export {
  type FixOptions,
  judgeFailures,
  mergeFailures,
  recordFix,
  splitFailure,
} from './features/failures/decisions.ts';
export { type JournalOptions, rate, reflect } from './features/failures/journal.ts';
export {
  type FailureList,
  type ListFailuresOptions,
  listFailures,
  searchFailures,
  showFailure,
} from './features/failures/list.ts';
export { exportFailures, importFailures } from './features/failures/transfer.ts';
export { type HealthReport, type HealthReportOptions, healthReport } from './features/health/index.ts';
export type { ClassifyOptions } from './features/labels/classify.ts';
export { type Evaluation, evaluateSignals } from './features/labels/evaluate.ts';
export {
  type LabelOptions,
  type LabelResult,
  type LabelTarget,
  labelMessage,
  removeLabel,
} from './features/labels/label.ts';
export {
  type ListedMessage,
  type ListSignalsOptions,
  listSignals,
  type SignalList,
} from './features/labels/list-signals.ts';
export { type Receipt, toReceipt } from './features/receipt/compute.ts';
export { type ScoreOptions, type ScoreResult, scorePaths, scoreSession } from './features/score/index.ts';
export { type SimilarOptions, type SimilarTasks, similarTasks } from './features/similar/index.ts';
export {
  type ApplyOptions,
  applyRules,
  type RuleApplyResult,
  type RuleUndoResult,
  undoRules,
} from './features/suggest/apply-rules.ts';
export { type Suggestions, type SuggestOptions, suggestRules } from './features/suggest/suggest.ts';
export { type CompareOptions, type CompareReport, compareSessions } from './features/trends/compare.ts';
export { type DriftOptions, type DriftReport, detectDrift } from './features/trends/drift.ts';
export type { Finding, SessionMetrics, SignalMetrics, StepMetrics, TaskMetrics } from './metrics/schema.ts';
export type { ReportOptions } from './query/report.ts';
export type { Signal } from './signals/signal.ts';
export type { CommonOptions } from './workspace/workspace.ts';
