import { median } from 'simple-statistics';
import { type CosineScale, cosine, type Embedder, ZERO_VECTOR } from '../embedding/embedder.ts';

export interface Probe {
  intent: string;
  work: string;
}

// Where real tasks fall, on the line from the probes' mismatched pairs (0) to their matching ones (1). These suit
// the corpus's history under all-MiniLM-L6-v2, paraphrase-multilingual-MiniLM-L12-v2 and e5-small-v2.
const REAL_UNRELATED = 0.45;
const REAL_MATCHING = 1.25;
const LENGTH_EXPONENT = 0.27;
const LEAST_GAP = 0.001;

/** What a model's cosines mean, from written requests and the work that answers them. Null if it cannot tell them apart. */
export async function scaleFromProbes(probes: Probe[], embedder: Embedder): Promise<CosineScale | null> {
  const vectors = await embedder.embed(probes.flatMap(({ intent, work }) => [intent, work]));
  const between = (intent: number, work: number): number =>
    cosine(vectors[2 * intent] ?? ZERO_VECTOR, vectors[2 * work + 1] ?? ZERO_VECTOR);
  const all = [...probes.keys()];
  const own = median(all.map((at) => between(at, at)));
  const others = median(
    all.flatMap((intent) => all.filter((work) => work !== intent).map((work) => between(intent, work))),
  );
  if (own - others < LEAST_GAP) return null;
  const at = (place: number): number => others + place * (own - others);
  return { unrelated: at(REAL_UNRELATED), matching: at(REAL_MATCHING), lengthExponent: LENGTH_EXPONENT, floor: others };
}
