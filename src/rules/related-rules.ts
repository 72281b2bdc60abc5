import { wordsOf } from '../embedding/ngrams.ts';
import { instructionIn } from '../lessons/instruction.ts';
import { compareOrders, SAME_LESSON } from '../lessons/likeness.ts';
import { commonLessonIn } from '../lessons/teaching.ts';
import { type Rarity, termsOf } from '../lessons/terms.ts';
import { isText, type RulesLine } from './rules-text.ts';

export interface RelatedRule {
  line: number;
  text: string;
  /** `same` says the very same thing, and keeps the rule from being added. */
  relation: 'same' | 'conflict' | 'overlap';
}

/** Lower than for grouping: a line shown in vain costs a glance, and one that is missed leaves two rules at odds. */
const WORTH_A_LOOK = 0.3;
const SAME_RULE = 0.95;
const RARE = 6;
const LONGEST_LINE = 600;
const MOST_SHOWN = 4;

/** Terms leave numbers out, but "wrap at 80" and "wrap at 120" are at odds. */
function differInNumbers(a: string, b: string): boolean {
  const [ours = [], theirs = []] = [a, b].map((text): string[] => text.match(/\d+/g) ?? []);
  return theirs.length > 0 && ours.some((number) => !theirs.includes(number));
}

function sentencesOf(text: string): string[] {
  return text.replace(/^\s*(?:[-*+]|\d+[.)])\s+|\*\*|__/g, '').split(/(?<=[.!?])\s+/);
}

function relationOf(
  rule: string,
  line: string,
  lesson: string | undefined,
  rarity: Rarity,
): RelatedRule['relation'] | null {
  const theirs = sentencesOf(line);
  const own = termsOf(rule, rarity);
  const isSaid = ` ${wordsOf(line).join(' ')} `.includes(` ${wordsOf(rule).join(' ')} `);
  const saysIt = (text: string): boolean => {
    const terms = termsOf(text, rarity);
    const { clashes, likeness, shared } = compareOrders(own, terms);
    return !clashes && !differInNumbers(rule, text) && shared.length === own.size && (isSaid || likeness >= SAME_RULE);
  };
  if ([line, ...theirs].some(saysIt)) return 'same';
  if (lesson !== undefined && theirs.some((sentence) => commonLessonIn(sentence, false)?.id === lesson))
    return 'overlap';
  const comparisons = sentencesOf(rule).flatMap((ours) =>
    theirs.map((sentence) => {
      const terms = termsOf(ours, rarity);
      const comparison = compareOrders(terms, termsOf(sentence, rarity));
      const shared = comparison.shared.flatMap((stem) => terms.get(stem) ?? []);
      const isOrder = instructionIn(sentence) !== null;
      // The wording of a common lesson is general, so a single word of it says little.
      const sharesName =
        lesson === undefined && shared.some(({ role, weight }) => role === 'focus' || (isOrder && weight >= RARE));
      return {
        clashes: comparison.clashes || differInNumbers(ours, sentence),
        isRelated: sharesName || comparison.likeness >= (isOrder ? WORTH_A_LOOK : SAME_LESSON),
      };
    }),
  );
  const related = comparisons.filter(({ isRelated }) => isRelated);
  return related.length === 0 ? null : related.some(({ clashes }) => clashes) ? 'conflict' : 'overlap';
}

/** The lines of a rules file that say the same as the rule, touch on it, or may be at odds with it. */
export function relatedRules(
  rule: string,
  lesson: string | undefined,
  lines: RulesLine[],
  rarity: Rarity,
): RelatedRule[] {
  const order = ['same', 'conflict', 'overlap'];
  const prose = lines.filter(isText);
  const related = prose.flatMap(({ number, text }): RelatedRule[] => {
    const relation = relationOf(rule, text.slice(0, LONGEST_LINE), lesson, rarity);
    return relation ? [{ line: number, text: text.trim(), relation }] : [];
  });
  // An editor may have wrapped the rule over several lines since it was added.
  const wanted = wordsOf(rule).join(' ');
  const wrapped = prose.find(({ text }, at) => {
    const start = wordsOf(text).join(' ');
    return (
      wanted.startsWith(`${start} `) &&
      wordsOf(
        prose
          .slice(at, at + 4)
          .map((line) => line.text)
          .join(' '),
      )
        .join(' ')
        .startsWith(wanted)
    );
  });
  if (wrapped) related.unshift({ line: wrapped.number, text: wrapped.text.trim(), relation: 'same' });
  return related.sort((a, b) => order.indexOf(a.relation) - order.indexOf(b.relation)).slice(0, MOST_SHOWN);
}
