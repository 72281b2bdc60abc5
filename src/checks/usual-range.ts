import { mean } from 'simple-statistics';
import { sessionsOf, type TaskInSession } from '../analysis/distinct-tasks.ts';
import type { Measure } from '../analysis/measures.ts';
import { ceilingOf, SCALES, type Unit } from '../analysis/units.ts';
import { valueText } from '../analysis/value-text.ts';
import { plural } from '../base/excerpt.ts';
import { clamp, round } from '../base/numbers.ts';
import { predictionMargin } from '../statistics/prediction.ts';
import { extentText, lowTasks } from './evidence.ts';
import { LEAST_COVERAGE } from './gauge.ts';
import { type Judged, statusOf } from './verdict.ts';

/** With fewer sessions than this, their spread says next to nothing. */
export const FEWEST_FOR_A_SPREAD = 5;

export interface Expectation {
  unit: Unit;
  better: 1 | -1;
  measure?: Measure;
  /** The chance that unchanged work breaks the limit. */
  alpha: number;
  /** A fixed distance from the usual value, in place of one from the spread. For costs it is relative. */
  tolerance?: number;
}

function marginOf(usual: number[], values: number[], { unit, better, alpha, tolerance }: Expectation): number {
  const { isLog, smallestEffect } = SCALES[unit];
  if (tolerance !== undefined) return isLog ? Math.log1p(tolerance) : tolerance;
  if (usual.length < FEWEST_FOR_A_SPREAD) return 2 * smallestEffect;
  return Math.max(smallestEffect, predictionMargin(usual, values, unit === 'share', -better, alpha));
}

/**
 * Judges the mean of `values`, which come from `entries`, against what `usual` leads one to expect. Both hold one value
 * a session, on the unit's scale. `origin` says where the usual ones are from.
 */
export function againstUsual(
  entries: TaskInSession[],
  values: number[],
  usual: number[],
  expectation: Expectation,
  origin: string,
): Judged {
  const { unit, better } = expectation;
  const { from } = SCALES[unit];
  const bound = better === 1 ? 'min' : 'max';
  const sessions = sessionsOf(entries).length;
  const actual = values.length === 0 || values.length < LEAST_COVERAGE * sessions ? null : round(from(mean(values)), 6);
  const edge = from(mean(usual) - better * marginOf(usual, values, expectation));
  const possible = clamp(edge, 0, ceilingOf(unit));
  const limit = round(possible, 6);
  const evidence = [
    `${sessions > 1 ? 'the mean session ' : ''}${extentText(entries)}`,
    ...(values.length < sessions ? [`recorded in ${values.length} of them`] : []),
    `${origin}, ${valueText(from(mean(usual)), unit)} over ${plural(usual.length, 'session')}`,
    ...(possible !== edge ? ['at this spread, so few sessions cannot break the limit'] : []),
  ].join('; ');
  const status = statusOf(actual, bound, limit);
  const places = status === 'failed' ? lowTasks(expectation.measure, entries, limit) : [];
  return { status, actual, limit, bound, unit, evidence, places };
}
