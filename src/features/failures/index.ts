export { assignFailures, listUngrouped } from './assignments.ts';
export { assertionEntries } from './compute/capture.ts';
export {
  filterListedPatterns,
  type Occurrence,
  type Pattern,
  type PatternWithEntries,
  STATES,
  type State,
} from './compute/patterns.ts';
export { type RatingAverage, type RatingAverages, ratingsByPeriod, recentRatings } from './compute/ratings.ts';
export { guardRuleId } from './compute/topics.ts';
export { usualChecks } from './compute/usual-checks.ts';
export { patternWithoutText } from './compute/without-text.ts';
export { bestWording } from './compute/wording.ts';
export { type OpenCorpus, rarityOf, withUpdatedCorpus } from './corpus.ts';
export {
  type DecisionOptions,
  type FixOptions,
  judgeFailures,
  mergeFailures,
  recordFix,
  splitFailure,
} from './decisions.ts';
export { type JournalOptions, rate, recentSession, reflect, withNoteLocation } from './journal.ts';
export {
  entryWithId,
  type FailureList,
  findPattern,
  type ListFailuresOptions,
  listFailures,
  searchFailures,
  showFailure,
  withFailures,
} from './list.ts';
export {
  corpusForHealth,
  FailureCollector,
  type HealthCorpus,
  type PatternSummary,
  type RecordedFix,
  saveAlerts,
  saveFailedAssertions,
  summarisePatterns,
} from './report-failures.ts';
export { exportFailures, importFailures } from './transfer.ts';
