import { groupBy } from '../../../base/group.ts';
import { round, total } from '../../../base/numbers.ts';
import {
  buildSignalTable,
  isPushback,
  ROLES,
  type Role,
  type Signal,
  type SignalVerdict,
} from '../../../signals/signal.ts';

/** A ratio is null if its denominator is zero. */
export interface PrecisionRecall {
  precision: number | null;
  recall: number | null;
  f1: number | null;
  labelled: number;
  predicted: number;
}

export interface LabelledPrediction {
  label: { signal: Signal; role?: Role; opens?: boolean };
  verdict: Pick<SignalVerdict, 'signal' | 'confidence' | 'role' | 'opens'>;
}

export interface AccuracyMetrics {
  messages: number;
  accuracy: number;
  pushback: PrecisionRecall;
  signals: Record<Signal, PrecisionRecall>;
  /** Has each role but `none` that some message is labelled with. A message without a `role` label counts as `none`. */
  roles: Partial<Record<Role, PrecisionRecall>>;
  /** Covers the messages that have an `opens` label. Null if there are none. */
  opens: PrecisionRecall | null;
  /** Counts by label, then by verdict. */
  confusion: Record<Signal, Record<Signal, number>>;
  /**
   * The mean gap between confidence and accuracy, over ten confidence bins. Null if confidence is not a probability.
   */
  calibration_error: number | null;
}

const CONFIDENCE_BIN_COUNT = 10;

export function computePrecisionRecall(pairs: [predicted: boolean, labelled: boolean][]): PrecisionRecall {
  const hits = pairs.filter(([predicted, labelled]) => predicted && labelled).length;
  const predicted = pairs.filter(([each]) => each).length;
  const labelled = pairs.filter(([, each]) => each).length;
  const ratio = (count: number, of: number): number | null => (of === 0 ? null : round(count / of));
  return {
    precision: ratio(hits, predicted),
    recall: ratio(hits, labelled),
    f1: ratio(2 * hits, predicted + labelled),
    labelled,
    predicted,
  };
}

function isCorrect({ label, verdict }: LabelledPrediction): boolean {
  return label.signal === verdict.signal;
}

function calibrationError(results: LabelledPrediction[]): number {
  const bins = groupBy(results, ({ verdict }) =>
    Math.min(CONFIDENCE_BIN_COUNT - 1, Math.floor(verdict.confidence * CONFIDENCE_BIN_COUNT)),
  );
  const gap = (bin: LabelledPrediction[]): number =>
    Math.abs(total(bin.map((each) => each.verdict.confidence - Number(isCorrect(each)))));
  return round(total([...bins.values()].map(gap)) / results.length);
}

function computeRoleAccuracy(results: LabelledPrediction[]): AccuracyMetrics['roles'] {
  return Object.fromEntries(
    ROLES.filter((role) => role !== 'none' && results.some(({ label }) => label.role === role)).map((role) => [
      role,
      computePrecisionRecall(results.map(({ label, verdict }) => [verdict.role === role, label.role === role])),
    ]),
  );
}

/** Measures the classifier's verdicts against their labels. `results` must not be empty. */
export function computeAccuracy(results: LabelledPrediction[], confidenceIsProbability: boolean): AccuracyMetrics {
  const scoresFor = (test: (signal: Signal) => boolean): PrecisionRecall =>
    computePrecisionRecall(results.map(({ label, verdict }) => [test(verdict.signal), test(label.signal)]));
  const withOpens = results.filter(({ label }) => label.opens !== undefined);
  const count = (labelled: Signal, predicted: Signal): number =>
    results.filter(({ label, verdict }) => label.signal === labelled && verdict.signal === predicted).length;
  return {
    messages: results.length,
    accuracy: round(results.filter(isCorrect).length / results.length),
    pushback: scoresFor(isPushback),
    signals: buildSignalTable((wanted) => scoresFor((signal) => signal === wanted)),
    roles: computeRoleAccuracy(results),
    opens:
      withOpens.length === 0
        ? null
        : computePrecisionRecall(withOpens.map((each) => [each.verdict.opens, each.label.opens === true])),
    confusion: buildSignalTable((labelled) => buildSignalTable((predicted) => count(labelled, predicted))),
    calibration_error: confidenceIsProbability ? calibrationError(results) : null,
  };
}
