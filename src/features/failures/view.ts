export { dayOf, renderLocation, renderPatternSummaries, renderSearch, stateText } from './view/patterns.ts';
export { averagesText, ratingText } from './view/results.ts';
