import { asObject, asText, type JsonObject } from '../../base/json.ts';
import { timeOf } from '../times.ts';
import { messageCreatedAt, messageInfo, promptText } from './message-fields.ts';

/** Returns the first message of each other session that began before `began`. It may return only those from `time`. */
export type FindEarlierPrompts = (began: number, time: number) => Iterable<JsonObject>;

/** OpenCode's ids open with the low 36 bits of the time at which they were made, in milliseconds. */
const TIME_IN_ID_REGEX = /^msg_([0-9a-f]{9})[0-9a-f]{3}[0-9A-Za-z]{14}/;
const ID_TIME_RANGE_MS = 2 ** 36;
const MAX_COPY_TIME_MS = 10_000;
/** For ids that have no time in them. */
const MAX_CLOCK_CORRECTION_MS = 60_000;

function distanceFromIdTime(message: JsonObject, time: number): number {
  const stamp = TIME_IN_ID_REGEX.exec(asText(messageInfo(message).id))?.[1];
  return stamp ? Math.abs(Number.parseInt(stamp, 16) - (time % ID_TIME_RANGE_MS)) : Number.POSITIVE_INFINITY;
}

/**
 * A fork copies messages under new ids, with their old times. Returns when the copy was made, or null for any other
 * session. Old times alone prove nothing: an imported session has them too, and so does one whose clock was corrected.
 */
function findForkTime(info: JsonObject, messages: JsonObject[], findEarlierPrompts: FindEarlierPrompts): number | null {
  const began = timeOf(asObject(info.time).created);
  const [first = {}] = messages;
  const firstTime = messageCreatedAt(first);
  if (began === null) return null;
  if (asObject(info.fork).sessionID || /\(fork #\d+\)$/.test(asText(info.title))) return began;
  if (firstTime === null || firstTime >= began) return null;

  // This shows a fork even if it was renamed and its parent was deleted.
  const isMadeWithSession = TIME_IN_ID_REGEX.test(asText(messageInfo(first).id))
    ? distanceFromIdTime(first, began) < MAX_COPY_TIME_MS && distanceFromIdTime(first, firstTime) > MAX_COPY_TIME_MS
    : began - firstTime > MAX_CLOCK_CORRECTION_MS;
  if (isMadeWithSession && messages.some((each) => (messageCreatedAt(each) ?? 0) >= began)) return began;
  for (const original of findEarlierPrompts(began, firstTime))
    if (messageCreatedAt(original) === firstTime && promptText(original) === promptText(first)) return began;
  return null;
}

/** How many of the first messages are copies of another session's. */
export function countCopiedMessages(
  info: JsonObject,
  messages: JsonObject[],
  findEarlierPrompts: FindEarlierPrompts,
): number {
  const forkTime = findForkTime(info, messages, findEarlierPrompts);
  if (forkTime === null) return 0;
  const firstOwn = messages.findIndex((each) => (messageCreatedAt(each) ?? 0) >= forkTime);
  return firstOwn < 0 ? messages.length : firstOwn;
}
