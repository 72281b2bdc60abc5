import { firstChars } from '../base/excerpt.ts';
import { RUN_CHECKS_LESSON_ID } from './common-lessons.ts';
import type { FailureEntry } from './records.ts';
import type { TeachingSentence } from './teaching.ts';

const MIN_LONG_REQUEST_LENGTH = 300;
const OUTPUT_PREFIX_LENGTH = 150;
const TEST_NAME_REGEX =
  /\bFAIL(?:ED)?:? +(\S+)|\b(Test[A-Z]\w+|test_\w+)|\b(?!the |a |one |this |that |run )(\w+) (?:test|spec) (?:is|fail)/i;

/**
 * A key for deduplicating messages about the same incident, such as a test that still fails or a long request that is
 * sent again. Returns null for any other message.
 */
export function incidentKey(
  { source, text }: Pick<FailureEntry, 'source' | 'text'>,
  { sentence, lesson, instruction }: TeachingSentence,
): string | null {
  if (lesson !== RUN_CHECKS_LESSON_ID || (instruction !== null && instruction.force !== 'echo'))
    return source === 'instruction' && text.length >= MIN_LONG_REQUEST_LENGTH ? `${text}\n${sentence}` : null;
  const test = TEST_NAME_REGEX.exec(text)?.slice(1).find(Boolean);
  return test?.toLowerCase() ?? (sentence === '' ? firstChars(text.replace(/\d+/g, ''), OUTPUT_PREFIX_LENGTH) : null);
}
