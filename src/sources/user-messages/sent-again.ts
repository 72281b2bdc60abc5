import { isHumanMessage, type SessionEvent, toIdleMarker } from '../../session/session.ts';

/** Chinese and Japanese have no spaces, so each character counts as a word. */
const WORD_REGEX = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|[\p{L}\p{N}]+/gu;
/** "no" and "yes" open many different messages. */
const MIN_WORDS_TO_EXTEND = 3;
/** Words put before a short message can reverse it, as in "no, don't run the tests". */
const MIN_WORDS_TO_SURROUND = 6;

function wordsOf(text: string): string[] {
  return text.toLowerCase().match(WORD_REGEX) ?? [];
}

function hasWordsInOrder(all: string[], wanted: string[]): boolean {
  return all.reduce((found, word) => found + Number(word === wanted[found]), 0) === wanted.length;
}

/** Whether `later` is `earlier`, as it was or with words added. */
function repeatsMessage(later: string, earlier: string, didWork: boolean): boolean {
  const [after, before] = [wordsOf(later), wordsOf(earlier)];
  if (before.length === 0) return later === earlier;
  const [whole, part] = [` ${after.join(' ')} `, ` ${before.join(' ')} `];
  if (whole.startsWith(part) && (whole === part || !didWork || before.length >= MIN_WORDS_TO_EXTEND)) return true;
  return (
    before.length >= MIN_WORDS_TO_SURROUND &&
    (whole.includes(part) || (after.length <= 2 * before.length && hasWordsInOrder(after, before)))
  );
}

/**
 * A message that is stopped before its answer and then sent again is one message. It keeps its first place, so that the
 * work which it started stays with it, and takes its final words.
 */
export function withoutResentMessages(events: SessionEvent[]): SessionEvent[] {
  const kept = [...events];
  let [previousAt, wasStopped, didWork] = [-1, false, false];
  for (const [at, event] of events.entries()) {
    if (event.thread !== null) continue;
    if (event.kind === 'interruption' || event.kind === 'outage') wasStopped = true;
    if (event.kind === 'response') wasStopped = false;
    if (event.kind === 'step') didWork = true;
    if (event.kind !== 'prompt') continue;
    const earlier = kept[previousAt];
    const isResent =
      wasStopped &&
      earlier &&
      isHumanMessage(earlier) &&
      isHumanMessage(event) &&
      repeatsMessage(event.text, earlier.text, didWork);
    // A message typed during a turn cannot open a task, so there the later one is kept.
    if (isResent && earlier.origin !== 'aside') {
      kept[previousAt] = { ...earlier, text: event.text };
      kept[at] = toIdleMarker(event);
    } else {
      if (isResent) kept[previousAt] = toIdleMarker(earlier);
      previousAt = at;
    }
    [wasStopped, didWork] = [false, false];
  }
  return kept;
}
