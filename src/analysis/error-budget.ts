import { FITNESS, type Quantity } from './measures.ts';

/** The chance that a report with nothing to find says "worse" or "degrading" anywhere. */
const FALSE_ALARMS = 0.025;

/** The one-sided level of a test. Overall fitness has half of the budget, and the `others` share the rest. */
export function levelOf({ id }: Quantity, isOverall: boolean, others: number): number {
  return FALSE_ALARMS / 2 / (isOverall && id === FITNESS.id ? 1 : Math.max(1, others));
}
