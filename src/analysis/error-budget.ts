import { FITNESS, type Quantity } from './measures.ts';

/**
 * The chances that a report with nothing to find says "worse" or "degrading": of overall fitness, and of anything else.
 * The tests are exact and spend all that they get, so these add up to less than the 2.5% that is promised.
 */
const FALSE_ALARM_RATES = { fitness: 0.01, others: 0.006 };

/** The one-sided level of a test, where a report holds `others` beside that of overall fitness. */
export function significanceLevel({ id }: Quantity, isOverall: boolean, others: number): number {
  return isOverall && id === FITNESS.id ? FALSE_ALARM_RATES.fitness : FALSE_ALARM_RATES.others / Math.max(1, others);
}
