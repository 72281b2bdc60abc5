import type { Term, Terms } from './terms.ts';

/** From this likeness up, two orders teach one lesson. */
export const SAME_LESSON = 0.55;
/** Fewer than one message in 100 has such a word. */
const RARE = 4.6;
/** One word in common, or two everyday ones, are chance, unless they are all that both say. */
const LEAST_SHARED = 9;
/** What a shared rare focus counts for, whatever else the orders say. */
const SHARED_FOCUS = 0.6;
/** An echo this short is about each of its terms. */
const FEW_TERMS = 3;
const ASIDE_SHARE = 0.25;

export interface Comparison {
  /** From 0 to 1: the weighted share of terms in common. */
  likeness: number;
  /** One asks for something that the other rules out. */
  clashes: boolean;
  /** Their stems. */
  shared: string[];
}

/** What is added in a clause of its own, such as a reason, makes two orders no less alike. */
function weightOf(terms: Terms, shared: string[]): number {
  const clauses = new Set(shared.map((stem) => terms.get(stem)?.clause));
  let sum = 0;
  for (const { weight, clause } of terms.values()) sum += clauses.has(clause) ? weight : ASIDE_SHARE * weight;
  return sum;
}

function takesSides(terms: Terms): boolean {
  return [...terms.values()].some(({ stance }) => stance !== 0);
}

function forbidsDeed(terms: Terms): boolean {
  return [...terms.values()].some(({ role, stance, word }) => role === 'verb' && stance === -1 && word !== 'run');
}

/** Whether the other order, which has the term as `other`, is about the first one's focus. */
function isAbout(term: Term, other: Term, otherOrder: Terms): boolean {
  const isMere = other.stance === 0 && otherOrder.size <= FEW_TERMS && !takesSides(otherOrder);
  return term.role === 'focus' && (other.role === 'focus' || other.role === 'means' || isMere);
}

export function compareOrders(a: Terms, b: Terms): Comparison {
  const shared: string[] = [];
  let weight = 0;
  let clashes = false;
  let sharesFocus = false;
  let sharesVerb = false;
  for (const [stem, term] of a) {
    const other = b.get(stem);
    if (!other) continue;
    shared.push(stem);
    weight += (term.weight + other.weight) / 2;
    clashes ||= term.stance * other.stance < 0;
    sharesFocus ||= Math.min(term.weight, other.weight) >= RARE && (isAbout(term, other, b) || isAbout(other, term, a));
    sharesVerb ||= term.role === 'verb' && other.role === 'verb';
  }
  const counts = (shared.length > 1 && weight >= LEAST_SHARED) || 2 * shared.length === a.size + b.size;
  const overlap = counts && weight > 0 ? weight / Math.sqrt(weightOf(a, shared) * weightOf(b, shared)) : 0;
  // "Never delete the cache" and "never commit the cache" are two lessons.
  const isSameDeed =
    sharesFocus && (sharesVerb || !(forbidsDeed(a) || forbidsDeed(b)) || !takesSides(a) || !takesSides(b));
  return { likeness: Math.max(overlap, isSameDeed ? SHARED_FOCUS : 0), clashes, shared };
}
