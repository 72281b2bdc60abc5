import { mean } from 'simple-statistics';
import { round, significant } from '../base/numbers.ts';
import { criticalZ } from '../statistics/distributions.ts';
import { isApart } from '../statistics/shuffle.ts';
import { type Spread, spreadOf } from '../statistics/spread.ts';
import { welch } from '../statistics/welch.ts';
import type { Quantity } from './measures.ts';
import { reportedChange, SCALES } from './units.ts';

export const FEWEST_SESSIONS_A_SIDE = 5;
/** "No real change" takes an interval that holds zero and rules out this many smallest effects, or rules out even one. */
const RULED_OUT = 2;

export interface Difference {
  /** Means over sessions; for costs, geometric means. */
  before: number | null;
  after: number | null;
  /** For costs, the relative change: 0.2 is a fifth more. */
  difference: number | null;
  /** 95%; null where a side has under two sessions. */
  interval: [number, number] | null;
  p_value: number | null;
  verdict: 'better' | 'worse' | 'no_real_change' | 'too_early' | 'not_recorded';
  /** When it is too early: about how many more sessions each side needs, if the difference and the spread hold. */
  sessions_needed: { before: number; after: number; total: number } | null;
}

function needing(before: number, after: number, sizes: [number, number]): Difference['sessions_needed'] {
  const more = (wanted: number, has: number): number =>
    Math.max(0, Math.ceil(Math.max(FEWEST_SESSIONS_A_SIDE, wanted)) - has);
  const earlier = more(before, sizes[0]);
  const later = Math.max(more(after, sizes[1]), earlier === 0 ? 1 : 0);
  return { before: earlier, after: later, total: earlier + later };
}

/** The sizes that bring the standard error down to `error`, leaving a side as it is where it has enough already. */
function sizesFor(before: Spread, after: Spread, error: number): [before: number, after: number] {
  const each = (before.variance + after.variance) / error ** 2;
  const rest = (side: Spread, other: Spread): number => side.variance / (error ** 2 - other.variance / other.n);
  // The past cannot grow, so a later side of up to three times the balanced size is still the better offer.
  const laterAlone = rest(after, before);
  if (laterAlone >= 0 && laterAlone <= 3 * each) return [before.n, laterAlone];
  return after.n > each ? [rest(before, after), after.n] : [each, each];
}

/** Of two samples on the unit's scale, one value a session. `alpha` is the chance of a false "worse" that it may take. */
export function differenceOf(
  earlier: number[],
  later: number[],
  { unit, better }: Quantity,
  alpha: number,
): Difference {
  const { from, smallestEffect } = SCALES[unit];
  const sizes: [number, number] = [earlier.length, later.length];
  const [then = null, now = null] = [earlier, later].map((values) => (values.length === 0 ? null : mean(values)));
  const reported = (change: number): number => round(reportedChange(change, unit), 6);
  const early: Difference = {
    before: then === null ? null : round(from(then), 6),
    after: now === null ? null : round(from(now), 6),
    difference: then === null || now === null ? null : reported(now - then),
    interval: null,
    p_value: null,
    verdict: 'too_early',
    sessions_needed: needing(0, 0, sizes),
  };
  if (Math.min(...sizes) < 2) return early;

  const [before, after] = [spreadOf(earlier, unit === 'share'), spreadOf(later, unit === 'share')];
  const { difference, interval, pValue } = welch(before, after);
  const tested: Difference = {
    ...early,
    interval: [reported(interval[0]), reported(interval[1])],
    p_value: significant(pValue),
    sessions_needed: null,
  };
  const [size, direction] = [Math.abs(difference), Math.sign(difference)];
  const isLarge = size >= smallestEffect;
  const margin = (interval[0] * interval[1] > 0 ? 1 : RULED_OUT) * smallestEffect;
  if (Math.min(...sizes) >= FEWEST_SESSIONS_A_SIDE) {
    if (isLarge && pValue / 2 < alpha && isApart(earlier, later, direction, alpha))
      return { ...tested, verdict: direction === better ? 'better' : 'worse' };
    if (!isLarge && interval.every((end) => Math.abs(end) < margin)) return { ...tested, verdict: 'no_real_change' };
  }
  const error = isLarge ? size / criticalZ(alpha) : (margin - size) / criticalZ(0.025);
  return { ...tested, sessions_needed: needing(...sizesFor(before, after, error), sizes) };
}
