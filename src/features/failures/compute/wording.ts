import { capitalise } from '../../../base/excerpt.ts';
import { argMax, total } from '../../../base/numbers.ts';
import { wordsOf } from '../../../embedding/ngrams.ts';
import { FORCES, findInstruction, type Instruction } from '../../../lessons/instruction.ts';

const MAX_COMPARED = 20;
const MAX_RULE_LENGTH = 160;
const CONTINUATION = /^(?:not|never|no|nor|or|and|instead|rather|unless|except|only|then|e\.g\.)\b|^\S+$/i;
const INTERJECTION = /^(?:please|pls|again|dude|man|ok|okay|thanks|seriously|ffs|wtf|remember|right)\W*$/i;
/**
 * Matches text that is unfit for a rule: references to the conversation, URLs, questions and swearing.
 */
const NEEDS_CONTEXT =
  /^(?:\S+ ){1,3}(?:it|them|this|that|these|those)\b(?! (?:repo|project|codebase))|\b(?:these|those)\b|\b(?:this|that|above|below|yet|for now)$|https?:|\[redacted\]|…|\?|\b(?:fuck|shit|damn|stupid|idiot)/i;

/** Removes side remarks, such as the last clause of "use pnpm, not npm, this is the third time". */
function trimAsides(order: string): string {
  const [first = '', ...rest] = order.replace(/ \((?!e\.g\.|not )[^()]*\)$/, '').split(/(?=[,;] | [–—-]{1,2} |\.{3})/);
  const end = rest.findIndex((part) => {
    const clause = part.replace(/^\W+/, '');
    return INTERJECTION.test(clause) || !(CONTINUATION.test(clause) || findInstruction(clause));
  });
  const text = [first, ...rest.slice(0, end < 0 ? undefined : end)].join('').replace(/[\s.!]+$| instead$/i, '');
  return capitalise(text === text.toUpperCase() && /[A-Z]{2} [A-Z]{2}/.test(text) ? text.toLowerCase() : text);
}

export interface Wording {
  text: string;
  /** True if the text makes sense in a rules file, without the conversation. */
  standsAlone: boolean;
}

/** Picks the most representative instruction, preferring one that makes sense without context. */
export function bestWording(instructions: Instruction[]): Wording | null {
  const candidates = instructions.slice(-MAX_COMPARED).map(({ order, force }) => {
    const text = trimAsides(order);
    const standsAlone =
      force !== 'account' && force !== 'echo' && text.length <= MAX_RULE_LENGTH && !NEEDS_CONTEXT.test(text);
    return { text, standsAlone, force, words: new Set(wordsOf(text)) };
  });
  if (candidates.length === 0) return null;
  const { text, standsAlone } = argMax(candidates, (candidate) => {
    const shares = [...candidate.words].map(
      (word) => candidates.filter(({ words }) => words.has(word)).length / candidates.length,
    );
    // Common words raise the score, and words that few other candidates use lower it.
    const typicality = total(shares.map((share) => share - 0.3));
    const givesBothSides = /, not |; | instead of | rather than /.test(candidate.text);
    return (
      10 * Number(candidate.standsAlone) +
      typicality +
      Number(givesBothSides) -
      0.4 * Math.max(1, FORCES.indexOf(candidate.force))
    );
  });
  return { text, standsAlone };
}
