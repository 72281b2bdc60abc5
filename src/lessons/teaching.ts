import { once } from '../base/once.ts';
import { wordsOf } from '../embedding/ngrams.ts';
import { isPushback, pushbackProbability, type Verdict } from '../signals/signal.ts';
import { findPhrases } from '../signals/word-classes.ts';
import { COMMON_LESSONS, type CommonLesson, RUN_CHECKS } from './common-lessons.ts';
import { FORCES, findInstruction, type Instruction } from './instruction.ts';

/** A sentence that may teach something. It has a lesson, an instruction or both. */
export interface Teaching {
  sentence: string;
  /** The id of a common lesson. */
  lesson: string | null;
  instruction: Instruction | null;
}

/** The classifier misses a third of complaints, and in a `doubtful` message the phrase of a common one settles it. */
export type Tone = 'complaint' | 'doubtful' | 'request';

type LessonPatterns = { lesson: CommonLesson; says: RegExp | null; complains: RegExp | null }[];

const DOUBTFUL_THRESHOLD = 0.2;
const MAX_TEACHINGS = 6;
/** A longer prompt is a specification or a template, whose orders are about that piece of work. */
const MAX_TEACHINGS_IN_REQUEST = 4;
/** The output of a test runner, linter or compiler that found something. */
const FAILING_CHECK =
  /--- FAIL|\bFAIL(?:ED)?\s+\S*(?:test|spec)|\b[1-9]\d* (?:tests? )?failed\b|Failed Tests|\berror TS\d{4}|\bts\(\d{4}\)|\(TS\d{4}\)|error\[E\d{4}\]|\b[1-9]\d* problems? \(\d+ errors?|golangci-lint|Found [1-9]\d* errors?|Failed to compile|BUILD FAILED|could not compile/;
const PROHIBITION = /^(?:(?:do not|never) use|no) (?=[^,;]*$)/i;
const STILL_FAILING = /\b(?:still|same (?:error|failure|problem|issue))\b|还是|仍然|依然|まだ/i;

export function toneOf(verdict: Pick<Verdict, 'signal' | 'probabilities' | 'labelled_by'> | undefined): Tone {
  if (verdict && isPushback(verdict.signal)) return 'complaint';
  return verdict && !verdict.labelled_by && pushbackProbability(verdict.probabilities) >= DOUBTFUL_THRESHOLD
    ? 'doubtful'
    : 'request';
}

/** For text in lower case: patterns that ignore case take twice as long to compile, and a run compiles some seventy. */
function compilePhrases(phrases: string[]): RegExp | null {
  const source = phrases
    .join('|')
    .replace(/(?<!\\)[A-Z]/g, (letter) => letter.toLowerCase())
    .replaceAll('~', '(?:\\S+ ){0,3}');
  // Unlike \b, these edges also suit a phrase in a script that has no spaces.
  return phrases.length > 0 ? new RegExp(`(?<![a-z](?=[a-z]))(?:${source})(?!(?<=[a-z])[a-z])`) : null;
}

/** Compiling the phrases takes a while, so a caller that cares for only some lessons can name them. */
export function compileLessons(lessons: CommonLesson[]): LessonPatterns {
  return lessons.map((lesson) => ({
    lesson,
    says: compilePhrases(lesson.phrases),
    complains: compilePhrases(lesson.complaintPhrases ?? []),
  }));
}

const allLessonPatterns = once(() => compileLessons(COMMON_LESSONS));

export function findCommonLesson(
  sentence: string,
  isComplaint: boolean,
  phrases: LessonPatterns = allLessonPatterns(),
): CommonLesson | null {
  const text = sentence.replaceAll('’', "'").toLowerCase();
  const found =
    phrases.find(({ says }) => says?.test(text)) ??
    (isComplaint ? phrases.find(({ complains }) => complains?.test(text)) : undefined);
  // A check that is still red is one bug, however often it is reported.
  const isOneBug = found?.lesson.id === RUN_CHECKS && STILL_FAILING.test(text) && !found.says?.test(text);
  return isOneBug ? null : (found?.lesson ?? null);
}

function reportsFault(text: string): boolean {
  return findPhrases(wordsOf(text)).some(({ wordClass }) => wordClass === 'fault' || wordClass === 'persistence');
}

/** "Don't use npm. Use pnpm." is one lesson. */
function joinAlternatives(teachings: Teaching[]): Teaching[] {
  const joined: Teaching[] = [];
  for (const next of teachings) {
    const last = joined.at(-1);
    const pair = [last, next].flatMap((each) => (each?.lesson === null && each.instruction) || []);
    const wanted = pair.find(({ order }) => /^(?:always )?use |^(?!do not).* instead$/i.test(order));
    const unwanted = pair.find(({ order }) => PROHIBITION.test(order));
    if (last && wanted && unwanted && wanted !== unwanted) {
      const order = `${wanted.order.replace(/ instead$/i, '')}, ${unwanted.order.replace(PROHIBITION, 'not ')}`;
      const force = FORCES.find((each) => each === wanted.force || each === unwanted.force) ?? wanted.force;
      joined.splice(-1, 1, {
        sentence: `${last.sentence} ${next.sentence}`,
        lesson: null,
        instruction: { order, force },
      });
    } else joined.push(next);
  }
  return joined;
}

/** Whether the sentence would teach something in a complaint. A label can make any message one. */
export function mayTeach(sentence: string): boolean {
  return findInstruction(sentence) !== null || findCommonLesson(sentence, true) !== null;
}

/** `excerpt` is the message with what was pasted into it. */
export function findTeachings(sentences: string[], excerpt: string, tone: Tone, phrases?: LessonPatterns): Teaching[] {
  const isComplaint = tone === 'complaint';
  // What a bug report orders is the fix, and asking for one fix again and again teaches nothing.
  const weakestForce = !isComplaint ? 'stated' : reportsFault(excerpt) ? 'reproach' : 'echo';
  const perSentence = sentences.flatMap((sentence): Teaching[] => {
    const lesson = findCommonLesson(sentence, tone !== 'request', phrases)?.id ?? null;
    const found = findInstruction(sentence);
    const instruction = found && FORCES.indexOf(found.force) <= FORCES.indexOf(weakestForce) ? found : null;
    return lesson || instruction ? [{ sentence, lesson, instruction }] : [];
  });
  const teachings = joinAlternatives(perSentence);
  // Pasting a red check says "run the checks" without a word.
  if (tone !== 'request' && FAILING_CHECK.test(excerpt) && !STILL_FAILING.test(excerpt))
    teachings.push({ sentence: '', lesson: RUN_CHECKS, instruction: null });
  return teachings.slice(0, MAX_TEACHINGS);
}

export function messageTeachings(
  sentences: string[],
  excerpt: string,
  tone: Tone,
  phrases?: LessonPatterns,
): Teaching[] {
  const found = findTeachings(sentences, excerpt, tone, phrases);
  const isBrief = tone === 'complaint' || found.length <= MAX_TEACHINGS_IN_REQUEST;
  return isBrief ? found : found.filter(({ instruction }) => instruction?.force === 'standing');
}
