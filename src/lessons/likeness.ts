import type { Terms } from './terms.ts';

/** From this likeness up, two orders teach one lesson. */
export const SAME_LESSON = 0.55;
/** About one message in 200 has such a word. */
const RARE = 5.3;
/** One word in common, or two everyday ones, are chance, unless they are all that both say. */
const LEAST_SHARED = 9;
/** What a shared rare focus counts for, whatever else the orders say. */
const SHARED_FOCUS = 0.6;

export interface Comparison {
  /** From 0 to 1: the weighted share of terms in common. */
  likeness: number;
  /** One asks for something that the other rules out. */
  clashes: boolean;
  shared: string[];
}

function weightOf(terms: Terms): number {
  let sum = 0;
  for (const { weight } of terms.values()) sum += weight;
  return sum;
}

export function compareOrders(a: Terms, b: Terms): Comparison {
  const shared: string[] = [];
  let weight = 0;
  let clashes = false;
  let sharesFocus = false;
  for (const [stem, term] of a) {
    const other = b.get(stem);
    if (!other) continue;
    shared.push(term.word);
    weight += (term.weight + other.weight) / 2;
    clashes ||= term.stance * other.stance < 0;
    sharesFocus ||= term.isFocus && other.isFocus && Math.min(term.weight, other.weight) >= RARE;
  }
  const counts = (shared.length > 1 && weight >= LEAST_SHARED) || 2 * shared.length === a.size + b.size;
  const overlap = counts && weight > 0 ? weight / Math.sqrt(weightOf(a) * weightOf(b)) : 0;
  return { likeness: Math.max(overlap, sharesFocus ? SHARED_FOCUS : 0), clashes, shared };
}
