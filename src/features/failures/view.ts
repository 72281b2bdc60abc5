export {
  formatDateOrUnknown,
  patternStateText,
  renderFileAndLine,
  renderPatternSummaries,
  renderSearchResult,
} from './view/patterns.ts';
export { ratingAverageText, recentRatingsText } from './view/results.ts';
