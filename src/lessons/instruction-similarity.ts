import type { InstructionTerm, TermsByStem } from './terms.ts';

/** Two instructions at least this similar teach the same lesson. */
export const SAME_LESSON_THRESHOLD = 0.55;
/** A word with this weight appears in fewer than 1 in 100 messages. */
const MIN_RARE_WORD_WEIGHT = 4.6;
/** One shared word, or two common ones, is a coincidence unless the instructions contain nothing else. */
const MIN_SHARED_WEIGHT = 9;
/** The minimum similarity of two instructions that share a rare focus term. */
const SHARED_FOCUS_SIMILARITY = 0.6;
/** In an `echo` with at most this many terms, any term can match a focus. */
const MAX_BARE_MENTION_TERMS = 3;
const UNSHARED_CLAUSE_FACTOR = 0.25;

export interface InstructionComparison {
  /** From 0 to 1: the weighted share of terms in common. */
  similarity: number;
  /** One instruction asks for something that the other forbids. */
  conflicts: boolean;
  /** The stems of the shared terms. */
  shared: string[];
}

/**
 * Sums an instruction's term weights. Clauses with no shared term count for less, so an added reason barely affects
 * similarity.
 */
function discountedTermWeight(terms: TermsByStem, shared: string[]): number {
  const clauses = new Set(shared.map((stem) => terms.get(stem)?.clause));
  let sum = 0;
  for (const { weight, clause } of terms.values())
    sum += clauses.has(clause) ? weight : UNSHARED_CLAUSE_FACTOR * weight;
  return sum;
}

function asksOrForbids(terms: TermsByStem): boolean {
  return [...terms.values()].some(({ stance }) => stance !== 0);
}

function forbidsAction(terms: TermsByStem): boolean {
  return [...terms.values()].some(({ role, stance, word }) => role === 'verb' && stance === -1 && word !== 'run');
}

/** Whether `term` is a focus and the other instruction, where the same stem appears as `other`, is about it too. */
function matchesFocus(term: InstructionTerm, other: InstructionTerm, otherTerms: TermsByStem): boolean {
  const isBareMention = other.stance === 0 && otherTerms.size <= MAX_BARE_MENTION_TERMS && !asksOrForbids(otherTerms);
  return term.role === 'focus' && (other.role === 'focus' || other.role === 'means' || isBareMention);
}

export function compareInstructions(a: TermsByStem, b: TermsByStem): InstructionComparison {
  const shared: string[] = [];
  let weight = 0;
  let conflicts = false;
  let sharesFocus = false;
  let sharesVerb = false;
  for (const [stem, term] of a) {
    const other = b.get(stem);
    if (!other) continue;
    shared.push(stem);
    weight += (term.weight + other.weight) / 2;
    conflicts ||= term.stance * other.stance < 0;
    sharesFocus ||=
      Math.min(term.weight, other.weight) >= MIN_RARE_WORD_WEIGHT &&
      (matchesFocus(term, other, b) || matchesFocus(other, term, a));
    sharesVerb ||= term.role === 'verb' && other.role === 'verb';
  }
  const isSignificant = (shared.length > 1 && weight >= MIN_SHARED_WEIGHT) || 2 * shared.length === a.size + b.size;
  const overlap =
    isSignificant && weight > 0
      ? weight / Math.sqrt(discountedTermWeight(a, shared) * discountedTermWeight(b, shared))
      : 0;
  // "Never delete the cache" and "never commit the cache" are different lessons.
  const isSameAction =
    sharesFocus && (sharesVerb || !(forbidsAction(a) || forbidsAction(b)) || !asksOrForbids(a) || !asksOrForbids(b));
  return { similarity: Math.max(overlap, isSameAction ? SHARED_FOCUS_SIMILARITY : 0), conflicts, shared };
}
