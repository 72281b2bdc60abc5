import { median } from 'simple-statistics';
import { type CosineScale, cosine, type Embedder, ZERO_VECTOR } from '../embedding/embedder.ts';

export interface IntentWorkPair {
  intent: string;
  work: string;
}

// Where real tasks fall on a scale from the probes' mismatched pairs (0) to their matched pairs (1). The values fit the
// corpus's history with all-MiniLM-L6-v2, paraphrase-multilingual-MiniLM-L12-v2 and e5-small-v2.
const UNRELATED_TASK_POSITION = 0.45;
const MATCHING_TASK_POSITION = 1.25;
const LENGTH_EXPONENT = 0.27;
const MIN_COSINE_GAP = 0.001;

/**
 * Estimates a model's cosine scale from sample pairs of request and work. Returns null if the model cannot tell matched
 * pairs from mismatched ones.
 */
export async function estimateCosineScale(probes: IntentWorkPair[], embedder: Embedder): Promise<CosineScale | null> {
  const vectors = await embedder.embed(probes.flatMap(({ intent, work }) => [intent, work]));
  const cosineOf = (intent: number, work: number): number =>
    cosine(vectors[2 * intent] ?? ZERO_VECTOR, vectors[2 * work + 1] ?? ZERO_VECTOR);
  const all = [...probes.keys()];
  const matched = median(all.map((at) => cosineOf(at, at)));
  const mismatched = median(
    all.flatMap((intent) => all.filter((work) => work !== intent).map((work) => cosineOf(intent, work))),
  );
  if (matched - mismatched < MIN_COSINE_GAP) return null;
  const interpolate = (position: number): number => mismatched + position * (matched - mismatched);
  return {
    unrelated: interpolate(UNRELATED_TASK_POSITION),
    matching: interpolate(MATCHING_TASK_POSITION),
    lengthExponent: LENGTH_EXPONENT,
    floor: mismatched,
  };
}
