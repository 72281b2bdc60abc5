import { findCorrectedCommands } from '../lessons/corrected-commands.ts';
import { mayContainLesson } from '../lessons/teaching.ts';
import { extractTypedSentences } from '../lessons/user-sentences.ts';
import { isHumanMessage } from '../session/session.ts';
import type { Turn } from '../tasks/task.ts';
import type { LessonFacts } from './schema.ts';

const MAX_SENTENCES_PER_MESSAGE = 8;
const MAX_PROGRAMS = 30;
const PROGRAM_NAME_REGEX = /^[a-z][a-z\d_.+-]{0,23}$/;

function findLessonSentences(message: string): string[] {
  const found: string[] = [];
  for (const sentence of extractTypedSentences(message)) {
    if (mayContainLesson(sentence)) found.push(sentence);
    if (found.length === MAX_SENTENCES_PER_MESSAGE) break;
  }
  return found;
}

/**
 * Extracts what the failure corpus needs but cannot get from excerpts: finding pasted lines takes the whole message,
 * and finding why a step failed takes its output.
 */
export function extractLessonFacts({ intent, steps }: Turn): LessonFacts {
  const programs = new Set(steps.flatMap(({ invocations }) => invocations.map(({ program }) => program)));
  return {
    messages: (intent && isHumanMessage(intent) && intent.thread === null ? [intent] : []).map(
      ({ id, line, time, text }) => ({
        id,
        line,
        at: time === null ? null : new Date(time).toISOString(),
        sentences: findLessonSentences(text),
      }),
    ),
    corrected_commands: findCorrectedCommands(steps),
    programs: [...programs].filter((name) => PROGRAM_NAME_REGEX.test(name)).slice(0, MAX_PROGRAMS),
  };
}

export function joinLessonFacts(parts: LessonFacts[]): LessonFacts {
  return {
    messages: parts.flatMap(({ messages }) => messages),
    corrected_commands: parts.flatMap(({ corrected_commands }) => corrected_commands),
    programs: [...new Set(parts.flatMap(({ programs }) => programs))].slice(0, MAX_PROGRAMS),
  };
}
