import { mean } from 'simple-statistics';
import { round, roundSignificant } from '../base/numbers.ts';
import { DAY_MS } from '../base/time.ts';
import { fitLine, type LineFit } from '../statistics/line.ts';
import { computeSampleStats } from '../statistics/sample-stats.ts';
import { type ChangeShape, fitSlideOrStep, isSignificantSlideOrStep, type SlideOrStep } from '../statistics/shift.ts';
import { welchTest } from '../statistics/welch.ts';
import { findTrendCauses, type TrendCauses } from './causes.ts';
import type { DriftContext } from './confounders.ts';
import { type Measure, type MeasuredSession, measuredValues, STEP_TOKENS_MEASURE } from './measures.ts';
import { toReportedChange, UNIT_SCALES, type Unit } from './units.ts';
import { formatLocalDate, type Window } from './window.ts';

export const MIN_TREND_SESSIONS = 10;
const REFERENCE_MIN_R_SQUARED = 0.3;
const MONTH_MS = 30.44 * DAY_MS;
/** A monthly slope is not extrapolated from a shorter time span. */
const MIN_MONTHLY_SLOPE_SPAN_MS = 7 * DAY_MS;

export interface StepChange {
  /** The first session after the step. `session` is its position in the series, from 1. */
  session_id: string;
  session: number;
  date: string;
  before: number;
  after: number;
  /**
   * The 95% confidence interval of the change. It is somewhat too narrow, because the split was chosen to maximise the
   * change.
   */
  interval: [number, number];
}

export interface Trend extends TrendCauses {
  metric: string;
  title: string;
  unit: Unit;
  status: 'improving' | 'stable' | 'degrading' | 'insufficient_data';
  /** The change per session. For tokens this is on a log scale, so 0.01 is about 1%. */
  slope: number | null;
  slope_per_month: number | null;
  r_squared: number | null;
  /** The p-value of the fitted line. */
  p_value: number | null;
  n: number;
  mean: number | null;
  /** The fitted line's values at the first and last sessions. */
  fitted: [number, number] | null;
  /** Null unless the status is `improving` or `degrading`. */
  shape: ChangeShape | null;
  step: StepChange | null;
  /** The day of the first session used, if that is before the window. */
  reaches_back_to: string | null;
  /** Some of the logs undercount output, so only the tokens of steps are counted. */
  steps_only: boolean;
}

function measureStepChange(series: MeasuredSession[], at: number, unit: Unit): StepChange {
  const values = measuredValues(series);
  const [before, after] = [
    computeSampleStats(values.slice(0, at), unit === 'share'),
    computeSampleStats(values.slice(at), unit === 'share'),
  ];
  const { session, time } = series[at] as MeasuredSession;
  const [low, high] = welchTest(before, after).interval;
  return {
    session_id: session.session_id,
    session: at + 1,
    date: formatLocalDate(time),
    before: round(UNIT_SCALES[unit].from(before.mean)),
    after: round(UNIT_SCALES[unit].from(after.mean)),
    interval: [round(toReportedChange(low, unit)), round(toReportedChange(high, unit))],
  };
}

function findSlopeByRSquared({ slope, rSquared }: LineFit): SlideOrStep | null {
  return rSquared > REFERENCE_MIN_R_SQUARED ? { direction: slope > 0 ? 1 : -1, shape: 'slide', at: null } : null;
}

function findSignificantStepOrSlope(values: number[], line: LineFit, unit: Unit, alpha: number): SlideOrStep | null {
  const shift = fitSlideOrStep(values);
  if (!shift) return null;
  const { at } = shift;
  const size = at === null ? line.slope * (values.length - 1) : mean(values.slice(at)) - mean(values.slice(0, at));
  return Math.abs(size) >= UNIT_SCALES[unit].smallestEffect && isSignificantSlideOrStep(values, shift, alpha)
    ? shift
    : null;
}

/** `alpha` is the false alarm rate allowed for this one trend. */
export function fitTrend(
  series: MeasuredSession[],
  measure: Measure,
  alpha: number,
  window: Window,
  context: DriftContext,
): Trend {
  const { unit } = measure;
  const { from } = UNIT_SCALES[unit];
  const values = measuredValues(series);
  const n = values.length;
  const first = series[0]?.time ?? window.start;
  const untested: Trend = {
    metric: measure.id,
    title: measure.title,
    unit,
    status: 'insufficient_data',
    slope: null,
    slope_per_month: null,
    r_squared: null,
    p_value: null,
    n,
    mean: n === 0 ? null : round(from(mean(values))),
    fitted: null,
    shape: null,
    step: null,
    changed: [],
    explained_by_project_mix: false,
    reaches_back_to: first < window.start ? formatLocalDate(first) : null,
    steps_only: measure === STEP_TOKENS_MEASURE,
  };
  if (n < MIN_TREND_SESSIONS) return untested;

  const line = fitLine(values);
  const span = (series.at(-1)?.time ?? first) - first;
  const rise = line.slope * (n - 1);
  const stable: Trend = {
    ...untested,
    status: 'stable',
    slope: round(line.slope, 6),
    slope_per_month: span < MIN_MONTHLY_SLOPE_SPAN_MS ? null : round((rise * MONTH_MS) / span, 6),
    r_squared: round(line.rSquared),
    p_value: roundSignificant(line.pValue),
    fitted: [round(from(line.intercept)), round(from(line.intercept + rise))],
  };
  const shift =
    context.scorer.profile === 'reference'
      ? findSlopeByRSquared(line)
      : findSignificantStepOrSlope(values, line, unit, alpha);
  if (!shift) return stable;
  return {
    ...stable,
    status: shift.direction === measure.better ? 'improving' : 'degrading',
    shape: shift.shape,
    step: shift.at === null ? null : measureStepChange(series, shift.at, unit),
    ...findTrendCauses(series, shift, context),
  };
}
