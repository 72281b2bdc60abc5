import { FITNESS_MEASURE, type MeasureInfo } from './measures.ts';

/**
 * The probabilities that a report wrongly says "worse" or "degrading", for overall fitness and for all other measures
 * together. The tests are exact and use their whole budget, so these sum to less than the documented 2.5%.
 */
const FALSE_ALARM_RATES = { fitness: 0.01, others: 0.006 };

/**
 * The one-sided significance level of a test. `others` is the number of tests in the report besides overall fitness.
 */
export function significanceLevel({ id }: MeasureInfo, isOverall: boolean, others: number): number {
  return isOverall && id === FITNESS_MEASURE.id
    ? FALSE_ALARM_RATES.fitness
    : FALSE_ALARM_RATES.others / Math.max(1, others);
}
