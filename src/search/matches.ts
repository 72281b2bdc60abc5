import { firstChars, lastChars } from '../base/excerpt.ts';
import { hasTerm, type SearchQuery } from './query.ts';
import { foldText, unfoldPosition } from './words.ts';

const CONTEXT_BEFORE = 60;
const CONTEXT_AFTER = 140;

/** The most sessions that a search gives, unless it is asked for another number. */
export const DEFAULT_SEARCH_LIMIT = 1000;

/** A `prompt` is one that no person typed, such as an approved plan or a script's request. */
export const PASSAGE_KINDS = ['message', 'prompt', 'reply', 'error'] as const;

/** One text of a conversation that can be found. */
export interface Passage {
  task: number;
  line: number;
  kind: (typeof PASSAGE_KINDS)[number];
  text: string;
}

export function promptKindOf(origin: string | null): Passage['kind'] {
  return origin === 'generated' || origin === 'scheduled' ? 'prompt' : 'message';
}

export interface PassageMatch extends Passage {
  rank: number;
}

/** Lower is better: the exact words come first, and then what the person wrote. */
export function rankOfMatch(isPhrase: boolean, isMessage: boolean): number {
  return (isPhrase ? 0 : 2) + (isMessage ? 0 : 1);
}

/** A session that the query names by its id comes before all others. */
export const ID_MATCH_RANK = -1;

/** One line around a position. It is cut between words, unless the language has no spaces. */
function contextAround(text: string, position: number): string {
  const [before, after] = [text.slice(0, position), text.slice(position)];
  const start =
    before.length > CONTEXT_BEFORE ? `…${lastChars(before, CONTEXT_BEFORE).replace(/^\S{0,20}\s+/, '')}` : before;
  const end = after.length > CONTEXT_AFTER ? `${firstChars(after, CONTEXT_AFTER).replace(/\s+\S{0,20}$/, '')}…` : after;
  return (start + end).replace(/\s+/g, ' ').trim();
}

/** The passages that have all the terms, best first. Each is cut to the context of its match. */
export function matchPassages(passages: Passage[], { terms, phrase }: SearchQuery): PassageMatch[] {
  const longest = terms.toSorted((a, b) => b.words.join().length - a.words.join().length)[0];
  if (!longest) return [];
  return passages
    .flatMap((passage) => {
      const text = passage.text.normalize();
      const folded = foldText(text);
      if (!terms.every((term) => hasTerm(folded, term))) return [];
      const shown = phrase && hasTerm(folded, phrase) ? phrase : longest;
      return {
        ...passage,
        text: contextAround(text, unfoldPosition(text, folded.search(shown.regex))),
        rank: rankOfMatch(shown === (phrase ?? longest), passage.kind === 'message'),
      };
    })
    .sort((a, b) => a.rank - b.rank);
}
