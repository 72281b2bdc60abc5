import { plural } from '../../../base/excerpt.ts';
import type { DecisionHistory } from '../../../lessons/decision-history.ts';
import { COMMON_LESSON_BY_PATTERN_ID } from '../../../lessons/grouping.ts';
import type { Instruction } from '../../../lessons/instruction.ts';
import { InstructionIndex } from '../../../lessons/instruction-index.ts';
import type { TeachingSentence } from '../../../lessons/teaching.ts';
import {
  extractInstructionTerms,
  isRoutineRequest,
  type TermsByStem,
  type WordRarityLookup,
} from '../../../lessons/terms.ts';
import { redactSecrets } from '../../../redaction/patterns.ts';
import type { Pattern, PatternWithEntries } from '../../failures/index.ts';
import type { Nudge } from './nudges.ts';

/** Each instruction slows the hook down, and a pattern's instructions are mostly repeats. */
const MAX_INSTRUCTIONS_PER_PATTERN = 5;
const MAX_PATTERNS = 40;

/** The parts of a failure pattern needed to recognise a message that repeats it. */
export interface KnownPattern extends Pick<Pattern, 'id' | 'title' | 'count' | 'sessions'> {
  /** Ids of common lessons. */
  lessons: string[];
  orders: Instruction[];
}

/** The patterns shown by `obs failures list` that a message could match, most urgent first. */
export function buildKnownPatterns(patterns: PatternWithEntries[], history: DecisionHistory): KnownPattern[] {
  return patterns
    .filter(({ pattern, isListed }) => isListed && pattern.state !== 'dismissed')
    .map(({ pattern: { id, title, count, sessions }, instructions }) => {
      const lessons = [...COMMON_LESSON_BY_PATTERN_ID].flatMap(([own, lesson]) =>
        history.resolveId(own) === id ? lesson : [],
      );
      const distinct = new Map(instructions.filter(({ force }) => force !== 'echo').map((each) => [each.order, each]));
      const exemplars = lessons.flatMap((each) => each.exemplars).map((order) => ({ order, force: 'plain' as const }));
      const orders = [...[...distinct.values()].slice(-MAX_INSTRUCTIONS_PER_PATTERN), ...exemplars];
      return { id, title, count, sessions, lessons: lessons.map((lesson) => lesson.id), orders };
    })
    .filter(({ lessons, orders }) => lessons.length + orders.length > 0)
    .slice(0, MAX_PATTERNS);
}

/** Finds the patterns that the failure corpus would group these sentences into. */
export function matchKnownPatterns(
  teachings: TeachingSentence[],
  known: KnownPattern[],
  rarity: WordRarityLookup,
): KnownPattern[] {
  const index = new InstructionIndex<{ terms: TermsByStem; force: Instruction['force']; pattern?: KnownPattern }>();
  for (const pattern of teachings.some(({ lesson }) => lesson === null) ? known : [])
    for (const { order, force } of pattern.orders)
      index.add({ terms: extractInstructionTerms(order, rarity), force, pattern });
  return teachings.flatMap(({ lesson, instruction }) => {
    if (lesson !== null || !instruction) return known.filter(({ lessons }) => lessons.includes(lesson ?? ''));
    const { order, force } = instruction;
    const terms = extractInstructionTerms(order, rarity, force !== 'echo');
    return isRoutineRequest(terms, force !== 'echo') ? [] : (index.findSimilar({ terms, force })[0]?.pattern ?? []);
  });
}

export function patternNudge({ id, title, count, sessions }: KnownPattern): Nudge {
  return {
    about: `pattern ${id}`,
    note: `This message matches a failure pattern that was seen before, in ${plural(count, 'task')} of ${plural(sessions, 'session')}: "${redactSecrets(title)}".`,
  };
}
