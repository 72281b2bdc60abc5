import { head } from '../base/excerpt.ts';
import { RUN_CHECKS } from './common-lessons.ts';
import type { Entry } from './records.ts';
import type { Teaching } from './teaching.ts';

const LONG_REQUEST_LENGTH = 300;
const OUTPUT_PREFIX_LENGTH = 150;
const NAMED_TEST =
  /\bFAIL(?:ED)?:? +(\S+)|\b(Test[A-Z]\w+|test_\w+)|\b(?!the |a |one |this |that |run )(\w+) (?:test|spec) (?:is|fail)/i;

/**
 * A key for deduplicating messages about the same incident, such as a test that still fails or a long request that is
 * sent again. Returns null for any other message.
 */
export function incidentKey(
  { source, text }: Pick<Entry, 'source' | 'text'>,
  { sentence, lesson, instruction }: Teaching,
): string | null {
  if (lesson !== RUN_CHECKS || (instruction !== null && instruction.force !== 'echo'))
    return source === 'instruction' && text.length >= LONG_REQUEST_LENGTH ? `${text}\n${sentence}` : null;
  const test = NAMED_TEST.exec(text)?.slice(1).find(Boolean);
  return test?.toLowerCase() ?? (sentence === '' ? head(text.replace(/\d+/g, ''), OUTPUT_PREFIX_LENGTH) : null);
}
