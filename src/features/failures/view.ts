export {
  formatDateOrUnknown as dayOf,
  patternStateText as stateText,
  renderFileAndLine as renderLocation,
  renderPatternSummaries,
  renderSearchResult as renderSearch,
} from './view/patterns.ts';
export { ratingAverageText as ratingText, recentRatingsText as averagesText } from './view/results.ts';
