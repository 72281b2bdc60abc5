/** `score` and `share` both range from 0 to 1. A share is a fraction of the tasks or tokens. */
export type Unit = 'score' | 'share' | 'count' | 'tokens' | 'seconds' | 'dollars';

/** The scale on which values of a unit are averaged and tested. */
export interface UnitScale {
  isLog: boolean;
  to(value: number): number;
  from(value: number): number;
  /** The smallest change on this scale that is worth reporting, even if a smaller one is statistically significant. */
  smallestEffect: number;
}

function createLinearScale(smallestEffect: number): UnitScale {
  return { isLog: false, to: (value) => value, from: (value) => value, smallestEffect };
}

/**
 * Costs use a log scale. One session can cost a hundred times more than another, and would dominate any test on a
 * linear scale.
 */
function createLogScale(floor: number): UnitScale {
  return {
    isLog: true,
    to: (value) => Math.log(Math.max(floor, value)),
    from: Math.exp,
    smallestEffect: Math.log(1.15),
  };
}

export const UNIT_SCALES: Record<Unit, UnitScale> = {
  score: createLinearScale(0.03),
  share: createLinearScale(0.03),
  count: createLinearScale(0.5),
  tokens: createLogScale(1),
  seconds: createLogScale(0.1),
  dollars: createLogScale(0.0001),
};

/** The largest valid value of a unit. The smallest is always 0. */
export function maxValueForUnit(unit: Unit): number {
  return unit === 'score' || unit === 'share' ? 1 : Number.POSITIVE_INFINITY;
}

/** Converts a difference on the unit's scale to the reported form, which for costs is the relative change. */
export function toReportedChange(difference: number, unit: Unit): number {
  return UNIT_SCALES[unit].isLog ? Math.expm1(difference) : difference;
}
