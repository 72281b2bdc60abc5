import { addToGroup } from '../../../base/group.ts';
import { once } from '../../../base/once.ts';
import { wordsOf } from '../../../embedding/ngrams.ts';
import { findInstruction } from '../../../lessons/instruction.ts';
import { compareInstructions, SAME_LESSON_THRESHOLD } from '../../../lessons/instruction-similarity.ts';
import { findCommonLesson } from '../../../lessons/teaching.ts';
import { type Rarity, type Terms, termsOf } from '../../../lessons/terms.ts';
import { redactPatterns } from '../../../redaction/patterns.ts';
import { isText, type RulesLine } from './rules-text.ts';

export interface RelatedRule {
  line: number;
  text: string;
  /** `same` says the very same thing, and keeps the rule from being added. */
  relation: 'same' | 'conflict' | 'overlap';
}

/** Lower than for grouping: a line shown in vain costs a glance, and one that is missed leaves two rules at odds. */
const MIN_RELATED_SIMILARITY = 0.3;
const SAME_RULE_SIMILARITY = 0.95;
const RARE_WORD_WEIGHT = 6;
const MAX_LINE_LENGTH = 600;
const MAX_SHOWN = 4;
/** Bounds the work for one rule. A term that is in more lines than this says little about any of them. */
const MAX_LINES_PER_TERM = 100;
const MAX_WRAPPED_LINES = 4;
const RELATIONS: RelatedRule['relation'][] = ['same', 'conflict', 'overlap'];

interface Passage {
  text: string;
  terms: Terms;
}

/** A rule or a line, with all that is compared. */
interface AnalysedText extends Passage {
  words: string;
  sentences: (Passage & { isOrder(): boolean })[];
}

interface IndexedLine extends AnalysedText {
  /** Its place among the lines of text. */
  at: number;
}

/** Terms leave numbers out, but "wrap at 80" and "wrap at 120" are at odds. */
function differInNumbers(a: string, b: string): boolean {
  const [ours = [], theirs = []] = [a, b].map((text): string[] => text.match(/\d+/g) ?? []);
  return theirs.length > 0 && ours.some((number) => !theirs.includes(number));
}

function sentencesOf(text: string): string[] {
  return text.replace(/^\s*(?:[-*+]|\d+[.)])\s+|\*\*|__/g, '').split(/(?<=[.!?])\s+/);
}

function plainWords(text: string): string {
  return wordsOf(text).join(' ');
}

function analyseText(text: string, rarity: Rarity): AnalysedText {
  const sentences = sentencesOf(text).map((sentence) => ({
    text: sentence,
    terms: termsOf(sentence, rarity),
    isOrder: once(() => findInstruction(sentence) !== null),
  }));
  return { text, terms: termsOf(text, rarity), words: ` ${plainWords(text)} `, sentences };
}

function stemsOf(each: AnalysedText): Set<string> {
  return new Set([each, ...each.sentences].flatMap(({ terms }) => [...terms.keys()]));
}

function isSameRule(rule: AnalysedText, line: AnalysedText): boolean {
  return [line, ...line.sentences].some(({ text, terms }) => {
    const { clashes, likeness, shared } = compareInstructions(rule.terms, terms);
    if (clashes || shared.length < rule.terms.size || differInNumbers(rule.text, text)) return false;
    return likeness >= SAME_RULE_SIMILARITY || line.words.includes(rule.words);
  });
}

function relationOf(rule: AnalysedText, line: AnalysedText, isCommonLesson: boolean): RelatedRule['relation'] | null {
  let relation: RelatedRule['relation'] | null = null;
  for (const ours of rule.sentences) {
    for (const { text, terms, isOrder } of line.sentences) {
      const { clashes, likeness, shared } = compareInstructions(ours.terms, terms);
      // The wording of a common lesson is general, so a single word of it says little.
      const sharesName =
        !isCommonLesson &&
        shared
          .flatMap((stem) => ours.terms.get(stem) ?? [])
          .some(({ role, weight }) => role === 'focus' || (weight >= RARE_WORD_WEIGHT && isOrder()));
      if (!sharesName && likeness < SAME_LESSON_THRESHOLD && !(likeness >= MIN_RELATED_SIMILARITY && isOrder()))
        continue;
      if (clashes || differInNumbers(ours.text, text)) return 'conflict';
      relation = 'overlap';
    }
  }
  return relation;
}

/** The lines of a rules file, each analysed once and found by its terms. */
export class RulesIndex {
  private readonly rarity: Rarity;
  private readonly prose: Pick<RulesLine, 'number' | 'text'>[] = [];
  private readonly lines: IndexedLine[] = [];
  private readonly byStem: Map<string, IndexedLine[]> = new Map();
  private readonly byWords: Map<string, number[]> = new Map();
  private readonly byLesson: Map<string, IndexedLine[]> = new Map();
  private linesWithLessons: number = 0;

  constructor(lines: RulesLine[], rarity: Rarity) {
    this.rarity = rarity;
    for (const { text, number } of lines.filter(isText)) this.add(text, number);
  }

  add(text: string, number: number = this.prose.length + 1): void {
    const line = { ...analyseText(text.slice(0, MAX_LINE_LENGTH), this.rarity), at: this.lines.length };
    this.prose.push({ number, text });
    this.lines.push(line);
    for (const stem of stemsOf(line)) addToGroup(this.byStem, stem, line);
    addToGroup(this.byWords, plainWords(text), line.at);
  }

  /** Few rules are of a common lesson, so the lines' lessons are worked out only when one is. */
  private linesForLesson(lesson: string): IndexedLine[] {
    for (const line of this.lines.slice(this.linesWithLessons))
      for (const { text } of line.sentences) addToGroup(this.byLesson, findCommonLesson(text, false)?.id ?? '', line);
    this.linesWithLessons = this.lines.length;
    return this.byLesson.get(lesson) ?? [];
  }

  /** An editor may have wrapped the rule over several lines since it was added. */
  private findWrapped(rule: string): number[] {
    const words = wordsOf(rule);
    const textFrom = (at: number): string =>
      this.prose
        .slice(at, at + MAX_WRAPPED_LINES)
        .map(({ text }) => text)
        .join(' ');
    return words
      .flatMap((_, count) => (count > 0 && this.byWords.get(words.slice(0, count).join(' '))) || [])
      .filter((at) => plainWords(textFrom(at)).startsWith(words.join(' ')))
      .sort((a, b) => a - b)
      .slice(0, 1);
  }

  /** Such a line has every term of the rule, so it is among those with the least common one. */
  private findSameRule(rule: AnalysedText): IndexedLine[] {
    const [fewest = this.lines] = [...rule.terms.keys()]
      .map((stem) => this.byStem.get(stem) ?? [])
      .sort((a, b) => a.length - b.length);
    return fewest.filter((line) => isSameRule(rule, line));
  }

  has(rule: string): boolean {
    return this.findWrapped(rule).length > 0 || this.findSameRule(analyseText(rule, this.rarity)).length > 0;
  }

  /** The lines that say the same as the rule, touch on it, or may be at odds with it. */
  relatedTo(rule: string, lesson: string | undefined): RelatedRule[] {
    const own = analyseText(rule, this.rarity);
    const relations = new Map<IndexedLine, RelatedRule['relation'] | null>();
    for (const line of lesson === undefined ? [] : this.linesForLesson(lesson)) relations.set(line, 'overlap');
    for (const line of this.findSameRule(own)) relations.set(line, 'same');
    for (const stem of stemsOf(own))
      for (const line of this.byStem.get(stem)?.slice(0, MAX_LINES_PER_TERM) ?? [])
        if (!relations.has(line)) relations.set(line, relationOf(own, line, lesson !== undefined));
    const found = [...relations]
      .flatMap(([{ at }, relation]) => (relation ? { at, relation } : []))
      .sort((a, b) => RELATIONS.indexOf(a.relation) - RELATIONS.indexOf(b.relation) || a.at - b.at);
    return [...this.findWrapped(rule).map((at) => ({ at, relation: 'same' as const })), ...found]
      .slice(0, MAX_SHOWN)
      .map(({ at, relation }) => {
        const { number, text } = this.prose[at] as RulesLine;
        return { line: number, text: redactPatterns(text.trim()), relation };
      });
  }
}
