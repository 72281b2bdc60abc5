/** `score`: from 0 to 1. `share`: a part of the tasks or tokens, also from 0 to 1. */
export type Unit = 'score' | 'share' | 'count' | 'tokens' | 'seconds' | 'dollars';

/** The scale on which values of a unit are averaged and tested. */
export interface Scale {
  isLog: boolean;
  to(value: number): number;
  from(value: number): number;
  /** A change below this, on this scale, is not worth a reader's time, however sure it is. */
  smallestEffect: number;
}

function linear(smallestEffect: number): Scale {
  return { isLog: false, to: (value) => value, from: (value) => value, smallestEffect };
}

/** One session can cost a hundred times another, and on a plain scale would decide every test alone. */
function logarithmic(floor: number): Scale {
  return {
    isLog: true,
    to: (value) => Math.log(Math.max(floor, value)),
    from: Math.exp,
    smallestEffect: Math.log(1.15),
  };
}

export const SCALES: Record<Unit, Scale> = {
  score: linear(0.03),
  share: linear(0.03),
  count: linear(0.5),
  tokens: logarithmic(1),
  seconds: logarithmic(0.1),
  dollars: logarithmic(0.0001),
};

/** The most that a value of the unit can be. None is below 0. */
export function maxValueOf(unit: Unit): number {
  return unit === 'score' || unit === 'share' ? 1 : Number.POSITIVE_INFINITY;
}

/** A difference on a unit's scale as it is reported: for costs, the relative change. */
export function reportedChange(difference: number, unit: Unit): number {
  return SCALES[unit].isLog ? Math.expm1(difference) : difference;
}
