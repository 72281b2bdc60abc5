import type { Passage } from '../search/matches.ts';
import { findTermRanges, type SearchQuery } from '../search/query.ts';

export const MAX_MATCHES_PER_SESSION = 3;

export const MATCH_KIND_TEXTS: Record<Passage['kind'], string> = {
  message: 'You',
  prompt: 'Request',
  reply: 'Agent',
  error: 'Error',
};

/** Splits a text so that every second part is a match. */
export function splitAtMatches(given: string, query: SearchQuery): string[] {
  const text = given.normalize();
  const cuts = [0, ...findTermRanges(text, query).flat()];
  return cuts.map((from, at) => text.slice(from, cuts[at + 1]));
}
