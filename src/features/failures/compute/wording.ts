import { capitalise } from '../../../base/excerpt.ts';
import { argMax, total } from '../../../base/numbers.ts';
import { splitNormalisedWords } from '../../../embedding/ngrams.ts';
import { findInstruction, INSTRUCTION_FORCES, type Instruction } from '../../../lessons/instruction.ts';

const MAX_INSTRUCTIONS_COMPARED = 20;
const MAX_RULE_LENGTH = 160;
const CONTINUING_CLAUSE_REGEX = /^(?:not|never|no|nor|or|and|instead|rather|unless|except|only|then|e\.g\.)\b|^\S+$/i;
const LONE_INTERJECTION_REGEX = /^(?:please|pls|again|dude|man|ok|okay|thanks|seriously|ffs|wtf|remember|right)\W*$/i;
/**
 * Matches text that is unfit for a rule: references to the conversation, URLs, questions and swearing.
 */
const UNFIT_RULE_TEXT_REGEX =
  /^(?:\S+ ){1,3}(?:it|them|this|that|these|those)\b(?! (?:repo|project|codebase))|\b(?:these|those)\b|\b(?:this|that|above|below|yet|for now)$|https?:|\[redacted\]|…|\?|\b(?:fuck|shit|damn|stupid|idiot)/i;

/** Removes side remarks, such as the last clause of "use pnpm, not npm, this is the third time". */
function trimAsides(order: string): string {
  const [first = '', ...rest] = order.replace(/ \((?!e\.g\.|not )[^()]*\)$/, '').split(/(?=[,;] | [–—-]{1,2} |\.{3})/);
  const end = rest.findIndex((part) => {
    const clause = part.replace(/^\W+/, '');
    return LONE_INTERJECTION_REGEX.test(clause) || !(CONTINUING_CLAUSE_REGEX.test(clause) || findInstruction(clause));
  });
  const text = [first, ...rest.slice(0, end < 0 ? undefined : end)].join('').replace(/[\s.!]+$| instead$/i, '');
  return capitalise(text === text.toUpperCase() && /[A-Z]{2} [A-Z]{2}/.test(text) ? text.toLowerCase() : text);
}

export interface RuleWording {
  text: string;
  /** True if the text makes sense in a rules file, without the conversation. */
  standsAlone: boolean;
}

/** Picks the most representative instruction, preferring one that makes sense without context. */
export function pickBestRuleWording(instructions: Instruction[]): RuleWording | null {
  const candidates = instructions.slice(-MAX_INSTRUCTIONS_COMPARED).map(({ order, force }) => {
    const text = trimAsides(order);
    const standsAlone =
      force !== 'account' && force !== 'echo' && text.length <= MAX_RULE_LENGTH && !UNFIT_RULE_TEXT_REGEX.test(text);
    return { text, standsAlone, force, words: new Set(splitNormalisedWords(text)) };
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
      0.4 * Math.max(1, INSTRUCTION_FORCES.indexOf(candidate.force))
    );
  });
  return { text, standsAlone };
}
