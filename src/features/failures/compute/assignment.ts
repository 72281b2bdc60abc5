import * as z from 'zod';
import { excerpt, oneLine } from '../../../base/one-line.ts';
import { splitNormalisedWords } from '../../../embedding/ngrams.ts';
import { type DecisionHistory, newDecision } from '../../../lessons/decision-history.ts';
import { COMMON_LESSON_BY_PATTERN_ID, derivePatternId } from '../../../lessons/grouping.ts';
import { FAILURE_KIND_NAMES } from '../../../lessons/kinds.ts';
import type { FailureEntry, PatternDecision } from '../../../lessons/records.ts';
import { extractTypedSentences } from '../../../lessons/user-sentences.ts';
import type { PatternWithEntries } from './patterns.ts';

const MAX_LESSON_LENGTH = 200;
const MAX_OWN_LESSONS_OFFERED = 60;
/** Two texts that share this many consecutive words count as a copy. */
const MIN_COPIED_WORD_RUN = 5;

/** A model's or agent's grouping of one entry. With no lesson and no pattern, it means that the entry has no lesson. */
export const assignmentSchema = z.strictObject({
  entry: z.string().min(1),
  kind: z.enum(FAILURE_KIND_NAMES).nullish(),
  lesson: z.string().trim().min(1).max(MAX_LESSON_LENGTH).nullish(),
  pattern: z.string().min(1).nullish(),
});

export type Assignment = z.infer<typeof assignmentSchema>;

export interface AssignableLesson {
  id: string;
  title: string;
}

/** The lessons that an entry can be assigned to: the common ones, and the user's most recent ones. */
export function listAssignableLessons(patterns: PatternWithEntries[]): AssignableLesson[] {
  const own = patterns
    .filter(({ lesson, topic }) => !lesson && !topic)
    .sort((a, b) => (a.pattern.last_seen ?? '').localeCompare(b.pattern.last_seen ?? ''))
    .slice(-MAX_OWN_LESSONS_OFFERED);
  return [
    ...[...COMMON_LESSON_BY_PATTERN_ID].map(([id, { title }]) => ({ id, title })),
    ...own.map(({ pattern: { id, title } }) => ({ id, title })),
  ];
}

function wordNgrams(text: string): string[] {
  const words = splitNormalisedWords(text);
  return words.slice(MIN_COPIED_WORD_RUN - 1).map((_, at) => words.slice(at, at + MIN_COPIED_WORD_RUN).join(' '));
}

/**
 * Guards against prompt injection: a pasted log can contain text for a model to repeat, which must not reach a rules
 * file.
 */
function copiesPastedText(lesson: string, { text, teachings }: FailureEntry): boolean {
  const own = new Set(
    [...teachings.map(({ sentence }) => sentence), ...extractTypedSentences(text)].flatMap(wordNgrams),
  );
  const pasted = new Set(wordNgrams(text).filter((run) => !own.has(run)));
  return /https?:\/\//.test(lesson) || wordNgrams(lesson).some((run) => pasted.has(run));
}

/**
 * Returns the updated entry and, if the assignment creates a pattern, the decision that names it. The caller must have
 * validated `pattern` and redacted `lesson`.
 */
export function applyAssignment(
  entry: FailureEntry,
  { kind, lesson, pattern }: Omit<Assignment, 'entry'>,
  by: string,
  history: DecisionHistory,
): { entry: FailureEntry; pattern: string | null; nameDecision: PatternDecision | null } {
  const words = splitNormalisedWords(lesson ?? '');
  const id =
    pattern ?? (words.length > 0 ? derivePatternId('stated', ...words, ...(lesson?.match(/\d+/g) ?? [])) : null);
  const kept = entry.placements.filter((each) => each.by !== 'model' && (each.pattern !== id || each.by === 'person'));
  const isPlaced = id === null || kept.some((each) => each.pattern === id);
  const placements: FailureEntry['placements'] = isPlaced
    ? kept
    : [...kept, { pattern: id, sentence: null, by: 'model' }];
  const createsPattern = lesson && id !== null && !pattern && !history.latestNaming(id);
  const nameDecision = createsPattern
    ? newDecision({
        verb: 'name',
        pattern: id,
        title: excerpt(lesson, MAX_LESSON_LENGTH).replace(/\.$/, ''),
        rule: copiesPastedText(lesson, entry) || lesson.length > MAX_LESSON_LENGTH ? null : oneLine(lesson),
        by: 'model',
      })
    : null;
  if (nameDecision) history.add(nameDecision);
  return { entry: { ...entry, placements, review: { by, kind: kind ?? null } }, pattern: id, nameDecision };
}
