import { lastChars } from '../base/excerpt.ts';
import { once } from '../base/once.ts';
import { splitNormalisedWords } from '../embedding/ngrams.ts';
import { markFencedLines } from './fenced-blocks.ts';
import * as lists from './harmless-phrases.ts';
import { looksLikePastedLine } from './message-parts.ts';
import { compileLargeRegex, foldText, phraseRegexSource } from './phrase-regex.ts';
import type { WordClass } from './vocabulary.ts';
import { findVocabularyPhrases } from './word-classes.ts';

type Kind = lists.HarmlessKind | 'dismissal' | 'answer' | 'noFault';

interface Clause {
  /** The clause without the punctuation and spaces around it. */
  text: string;
  folded: string;
  /** The clause's position in the message. */
  start: number;
  isQuestion: boolean;
}

/** A harmless phrase, from `start` to `end` in its clause. */
interface Phrase {
  kind: Kind;
  start: number;
  end: number;
}

/** What a message says besides its harmless phrases. */
interface Rest {
  isEmpty: boolean;
  /** It blames the agent, whatever else it says. */
  complains: boolean;
  /** The user will do the work instead of the agent. */
  takesOver: boolean;
  /** It has words that are common in complaints, and also in requests such as "fix the failing test". */
  doubts: boolean;
  contrasts: boolean;
  asks: boolean;
  approves: boolean;
}

/** A phrase further into a message has little effect on its verdict. */
const MAX_CLAUSES = 16;
const MAX_CLAUSE_CHARS = 200;
const MAX_UNLISTED_PHRASE_WORDS = 8;
/** A longer message goes on to other work, so it is not only giving up. */
const MAX_GIVING_UP_CLAUSES = 3;
const CLAUSE_END_REGEX = /([,;:!?()…—–、，。；：！？¡¿\p{Extended_Pictographic}]|\.(?![a-z\d])| - )/iu;
const ANYTHING_ELSE_REGEX =
  /\b(?:anything else|do you mind|any (?:\w+ )?(?:questions|objections|concerns|issues|problems|errors|preference))\b[^.?]*\?\W*$/i;

const COMPLAINT_CLASSES: WordClass[] = ['reminder', 'blame', 'exasperation', 'undoing'];
const DOUBT_CLASSES: WordClass[] = ['negation', 'refusal', 'fault', 'disapproval', 'persistence', 'preference'];
const REQUEST_CLASSES: WordClass[] = ['request', 'making', 'shipping', 'newSubject'];
const GOOD_NEWS_CLASSES: WordClass[] = ['praise', 'approval', 'thanks', 'success', 'assent'];

const getRegexes = once(() => {
  const anywhere = (list: string): RegExp => compileLargeRegex(phraseRegexSource(list));
  const atStart = (list: string): RegExp => new RegExp(`^${phraseRegexSource(list)}`);
  const fillers = `(?:${phraseRegexSource(lists.FILLER_WORDS)} ?)*`;
  const whole = (list: string): RegExp => compileLargeRegex(`^${fillers}${phraseRegexSource(list)} ?${fillers}$`);
  const phrases: [Kind, RegExp][] = [
    ['answer', whole(lists.HARMLESS_CLAUSES)],
    ...Object.entries(lists.HARMLESS_PHRASES).map(([kind, list]): [Kind, RegExp] => [kind as Kind, anywhere(list)]),
    ['noFault', whole(lists.NO_FAULT_CLAUSES)],
    ['dismissal', /^(?:(?:oh|ah|ok) )?(?:never ?mind|nvm)\b/],
  ];
  return {
    phrases,
    dismissal: whole(lists.DISMISSALS),
    bareNo: new RegExp(`^(?:${phraseRegexSource(lists.BARE_NO)} ?){1,2}`),
    contented: whole(lists.CONTENTED_CLAUSES),
    noSomething: atStart(lists.NO_SOMETHING),
    goAhead: atStart(lists.GO_AHEADS),
    goOn: atStart(lists.GO_ON_OR_STILL),
    takingOver: anywhere(lists.TAKING_OVER),
    complaint: anywhere(lists.COMPLAINT_PHRASES),
    mild: new RegExp(phraseRegexSource(lists.MILD_PHRASES), 'gi'),
    ownMistake: anywhere(lists.OWN_MISTAKES),
    subject: new RegExp(`^ ${phraseRegexSource(lists.SUBJECT_PREPOSITIONS)}(?: [^ ]+){1,4}$`),
    contrast: anywhere(lists.CONTRASTS),
  };
});

function findTypedClauses(message: string): Clause[] {
  const lines = markFencedLines(message);
  const clauses: Clause[] = [];
  let offset = 0;
  for (const { text: line, place } of lines) {
    let start = message.indexOf(line, offset);
    offset = start + line.length;
    if (place !== 'unfenced' || (lines.length > 1 && looksLikePastedLine(line))) continue;
    const pieces = line.split(CLAUSE_END_REGEX, 8 * MAX_CLAUSES);
    for (const [at, piece] of pieces.entries()) {
      const text = at % 2 === 0 ? piece.trim().slice(0, MAX_CLAUSE_CHARS) : '';
      const isQuestion = /[?？]/.test(pieces[at + 1] ?? '');
      if (text !== '') clauses.push({ text, folded: foldText(text), start: start + piece.indexOf(text), isQuestion });
      if (clauses.length === MAX_CLAUSES) return clauses;
      start += piece.length;
    }
  }
  return clauses;
}

function hasWordClass(text: string, wanted: WordClass[]): boolean {
  return findVocabularyPhrases(splitNormalisedWords(text)).some(({ wordClass }) => wanted.includes(wordClass));
}

function findListedPhrase(folded: string): Phrase | null {
  const { phrases, subject, contrast } = getRegexes();
  for (const [kind, regex] of phrases) {
    const match = regex.exec(folded);
    if (!match) continue;
    const end = match.index + match[0].length;
    const after = folded.slice(end);
    const namesSubject = subject.test(after) && !contrast.test(after);
    return { kind, start: match.index, end: namesSubject ? folded.length : end };
  }
  return null;
}

/** Whether the clause is a "no" that only answers a question, as in "no, that's all" and "no, no objections". */
function isContentedNo(clause: string, next: string | undefined, previousReply: string): boolean {
  const { bareNo, contented } = getRegexes();
  const no = bareNo.exec(clause)?.[0];
  if (no === undefined) return false;
  if (no !== clause) return contented.test(clause.slice(no.length));
  if (next === undefined) return ANYTHING_ELSE_REGEX.test(lastChars(previousReply, MAX_CLAUSE_CHARS));
  return contented.test(next) || findListedPhrase(next) !== null;
}

/** No list is complete, but a short "no …" that only leads to a go-ahead is harmless too: "no gripes, carry on". */
function leadsToGoAhead(clause: string, next: string | undefined): boolean {
  const { noSomething, goAhead } = getRegexes();
  return (
    noSomething.test(clause) &&
    goAhead.test(next ?? '') &&
    clause.split(' ').length <= MAX_UNLISTED_PHRASE_WORDS &&
    !hasWordClass(clause, ['persistence', 'success', 'approval', 'observation'])
  );
}

function findPhrase({ folded, isQuestion }: Clause, next: string | undefined, previousReply: string): Phrase | null {
  if (isQuestion) return null;
  const whole = { start: 0, end: folded.length };
  if (next !== undefined && getRegexes().dismissal.test(folded)) return { kind: 'dismissal', ...whole };
  if (isContentedNo(folded, next, previousReply)) return { kind: 'answer', ...whole };
  return findListedPhrase(folded) ?? (leadsToGoAhead(folded, next) ? { kind: 'answer', ...whole } : null);
}

function rewordClause({ text, folded }: Clause, phrase: Phrase | null | undefined, replacement: string): string {
  if (phrase) return `${text.slice(0, phrase.start)} ${replacement} ${text.slice(phrase.end)}`.trim();
  const goOn = getRegexes().goOn.exec(folded)?.[0];
  return goOn ? `continue${text.slice(goOn.length)}` : text;
}

function readRest(clauses: Clause[], phrases: (Phrase | null)[]): Rest {
  const { mild, complaint, takingOver, contrast, goAhead, ownMistake } = getRegexes();
  const text = clauses.map((clause, at) => rewordClause(clause, phrases[at], '')).join(', ');
  const folded = foldText(text);
  const withoutMild = text.replace(mild, '');
  return {
    isEmpty: !/\p{L}/u.test(text),
    complains: hasWordClass(withoutMild, COMPLAINT_CLASSES) || complaint.test(folded),
    takesOver: takingOver.test(folded),
    doubts: hasWordClass(withoutMild, DOUBT_CLASSES) && !ownMistake.test(folded),
    contrasts: clauses.some((clause) => contrast.test(clause.folded)),
    asks: hasWordClass(text, REQUEST_CLASSES),
    approves: hasWordClass(text, GOOD_NEWS_CLASSES) || clauses.some((clause) => goAhead.test(clause.folded)),
  };
}

function isPartOfComplaint(kinds: Kind[], rest: Rest): boolean {
  if (rest.complains || rest.takesOver) return true;
  if (rest.contrasts) {
    const isAboutNextStep = rest.asks || kinds.every((kind) => kind === 'noHurry' || kind === 'noPreference');
    return rest.doubts || !isAboutNextStep;
  }
  return kinds.includes('noFault') && (rest.doubts || !(rest.isEmpty || rest.asks || rest.approves));
}

/** "Ok" makes pushback less likely, so where the rest may be a complaint the phrase is only dropped. */
function replacementFor(kind: Kind | undefined, rest: Rest): string {
  if (rest.takesOver) return 'no, this is useless';
  if (rest.doubts) return '';
  return kind === 'praise' || kind === 'faultIsGone' ? 'good' : 'ok';
}

/**
 * The classifier weighs each word, so it reads "no problem" as a refusal and a fault. This puts a plain "ok" or "good"
 * in the place of such a phrase, and the rest of the message decides. A complaint that holds one is left as it is,
 * except that "never mind, I'll do it myself" is put in words that the classifier knows.
 */
export function rewordHarmlessNegations(message: string, previousReply: string): string {
  const clauses = findTypedClauses(message);
  const phrases = clauses.map((clause, at) => findPhrase(clause, clauses[at + 1]?.folded, previousReply));
  const kinds = phrases.flatMap((phrase) => phrase?.kind ?? []);
  if (kinds.length === 0) return message;
  const rest = readRest(clauses, phrases);
  const givesUp = rest.takesOver && kinds.includes('dismissal') && clauses.length <= MAX_GIVING_UP_CLAUSES;
  if (!givesUp && isPartOfComplaint(kinds, rest)) return message;
  return clauses.reduceRight((text, clause, at) => {
    const reworded = rewordClause(clause, phrases[at], replacementFor(phrases[at]?.kind, rest));
    return text.slice(0, clause.start) + reworded + text.slice(clause.start + clause.text.length);
  }, message);
}

/** Whether the text starts with a phrase such as "don't worry" or "no more errors", which only looks like an order. */
export function startsWithHarmlessPhrase(text: string): boolean {
  const [first] = findTypedClauses(text);
  return (
    first !== undefined && (findListedPhrase(first.folded)?.start === 0 || getRegexes().dismissal.test(first.folded))
  );
}
