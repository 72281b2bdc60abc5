import { isPushback, pushbackProbability, type SignalVerdict } from './signal.ts';

export const UNCERTAINTY_THRESHOLD = 0.3;

/**
 * The probability that a verdict is wrong in a way that affects a score. Scores only distinguish pushback, praise and
 * neither, so confusing directive with neutral does not count.
 */
export function verdictUncertainty(
  verdict: Pick<SignalVerdict, 'signal' | 'confidence' | 'probabilities' | 'labelled_by'>,
): number {
  const { signal, probabilities } = verdict;
  if (verdict.labelled_by) return 1 - verdict.confidence;
  if (isPushback(signal)) return 1 - pushbackProbability(probabilities);
  return signal === 'positive'
    ? 1 - probabilities.positive
    : pushbackProbability(probabilities) + probabilities.positive;
}
