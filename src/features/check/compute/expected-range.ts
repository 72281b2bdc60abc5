import { mean } from 'simple-statistics';
import { distinctSessions, type TaskInSession } from '../../../analysis/distinct-tasks.ts';
import type { Measure } from '../../../analysis/measures.ts';
import { groupTasksBySession } from '../../../analysis/session-work.ts';
import { maxValueForUnit, UNIT_SCALES, type Unit } from '../../../analysis/units.ts';
import { valueText } from '../../../analysis/value-text.ts';
import { designEffectOf } from '../../../analysis/work-days.ts';
import { plural } from '../../../base/excerpt.ts';
import { clamp, round } from '../../../base/numbers.ts';
import { predictionMargin } from '../../../statistics/prediction.ts';
import { judgedSessionsText, locateOffendingTasks } from './evidence.ts';
import { MIN_RECORDED_SHARE } from './guard-metric.ts';
import { judgeAgainstLimit, type VerdictResult } from './verdict.ts';

/** With fewer sessions, the estimate of their spread is unreliable. */
export const MIN_SESSIONS_FOR_SPREAD = 5;

const UNLIKE_VERDICT_NOTE = "unlike the health report's verdict, this does not wait to see whether the change lasts";

export interface ExpectedRangeOptions {
  unit: Unit;
  better: 1 | -1;
  measure?: Measure;
  /** The chance that unchanged work breaks the limit. */
  alpha: number;
  /**
   * A fixed distance from the historical mean, used instead of a margin derived from the spread. It is relative for
   * costs.
   */
  tolerance?: number;
}

function computeAllowedMargin(
  history: number[],
  values: number[],
  designEffect: number,
  { unit, better, alpha, tolerance }: ExpectedRangeOptions,
): number {
  const { isLog, smallestEffect } = UNIT_SCALES[unit];
  if (tolerance !== undefined) return isLog ? Math.log1p(tolerance) : tolerance;
  if (history.length < MIN_SESSIONS_FOR_SPREAD) return 2 * smallestEffect;
  return Math.max(smallestEffect, predictionMargin(history, values, unit === 'share', -better, alpha, designEffect));
}

/**
 * Judges the mean of `values`, which come from `entries`, against the range that `history` predicts. Both have one
 * value per session, on the unit's scale. `origin` describes where the history comes from.
 */
export function judgeAgainstHistory(
  entries: TaskInSession[],
  values: number[],
  history: number[],
  expectation: ExpectedRangeOptions,
  origin: string,
): VerdictResult {
  const { unit, better } = expectation;
  const { from } = UNIT_SCALES[unit];
  const bound = better === 1 ? 'min' : 'max';
  const sessions = distinctSessions(entries).length;
  const actual =
    values.length === 0 || values.length < MIN_RECORDED_SHARE * sessions ? null : round(from(mean(values)), 6);
  const designEffect = designEffectOf(groupTasksBySession(entries));
  const rawLimit = from(mean(history) - better * computeAllowedMargin(history, values, designEffect, expectation));
  const clampedLimit = clamp(rawLimit, 0, maxValueForUnit(unit));
  const limit = round(clampedLimit, 6);
  const status = judgeAgainstLimit(actual, bound, limit);
  const evidence = [
    `${sessions > 1 ? 'the mean session ' : ''}${judgedSessionsText(entries)}`,
    ...(values.length < sessions ? [`recorded in ${values.length} of them`] : []),
    `${origin}, ${valueText(from(mean(history)), unit)} over ${plural(history.length, 'session')}`,
    ...(clampedLimit !== rawLimit ? ['at this spread, so few sessions cannot break the limit'] : []),
    ...(status === 'failed' ? [UNLIKE_VERDICT_NOTE] : []),
  ].join('; ');
  const places = status === 'failed' ? locateOffendingTasks(expectation.measure, entries, limit) : [];
  return { status, actual, limit, bound, unit, evidence, places };
}
