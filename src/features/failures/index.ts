export { assignFailures, listUngrouped } from './assignments.ts';
export { buildAssertionEntries as assertionEntries } from './compute/capture.ts';
export {
  filterListedPatterns,
  type Occurrence,
  PATTERN_STATES as STATES,
  type Pattern,
  type PatternState as State,
  type PatternWithEntries,
} from './compute/patterns.ts';
export {
  averageRatingsByPeriod as ratingsByPeriod,
  type RatingAverage,
  type RatingAverages,
  recentRatingAverages as recentRatings,
} from './compute/ratings.ts';
export { customRuleIdForPattern as guardRuleId } from './compute/topics.ts';
export { findUsualCheckCommands as usualChecks } from './compute/usual-checks.ts';
export { patternWithoutText } from './compute/without-text.ts';
export { pickBestRuleWording as bestWording } from './compute/wording.ts';
export { createWordRarityLookup as rarityOf, type GroupedCorpus as OpenCorpus, withUpdatedCorpus } from './corpus.ts';
export {
  type DecisionOptions,
  type FixOptions,
  judgeFailures,
  mergeFailures,
  recordFix,
  splitFailure,
} from './decisions.ts';
export { findRecentSession as recentSession, type JournalOptions, rate, reflect, withNoteLocation } from './journal.ts';
export {
  type FailureList,
  findByIdPrefix as entryWithId,
  type ListFailuresOptions,
  listFailures,
  requirePattern as findPattern,
  searchFailures,
  showFailure,
  withFailureCorpus as withFailures,
} from './list.ts';
export {
  FailureCollector,
  type HealthCorpusData as HealthCorpus,
  type PatternSummary,
  type RecordedFix,
  saveAssertionEntries as saveFailedAssertions,
  saveDriftAlertEntries as saveAlerts,
  summariseActivePatterns as summarisePatterns,
  updateAndLoadHealthCorpus as corpusForHealth,
} from './report-failures.ts';
export { exportFailures, importFailures } from './transfer.ts';
