import { contentToText } from '../fields.ts';
import type { ParsedRecord } from '../input/records.ts';
import { timeOf } from '../times.ts';

/** No person or model writes two messages this close together. */
const MAX_PAUSE_IN_COPY_MS = 1000;

/** A reply that was taken from the model's history has a list of parts, and no model or tokens. */
function isReplyFromHistory({ record }: ParsedRecord): boolean {
  return record.type === 'gemini' && Array.isArray(record.content) && !record.model && !record.tokens;
}

function pauseBetween(earlier: ParsedRecord | undefined, later: ParsedRecord | undefined): number {
  const [from, to] = [timeOf(earlier?.record.timestamp), timeOf(later?.record.timestamp)];
  return from === null || to === null ? 0 : Math.abs(to - from);
}

/**
 * Compressing or truncating the history logs the turns that are kept again, all at once and under new ids. A prompt is
 * such a copy if it repeats an earlier one and a copied reply answers it, so words typed twice still count twice.
 */
export function withoutKeptTurns(messages: ParsedRecord[]): ParsedRecord[] {
  const firstReply = messages.findIndex((each) => each.record.type === 'gemini' && !isReplyFromHistory(each));
  if (firstReply < 0) return messages;
  const firstWithText = new Map(
    messages
      .flatMap(({ record }, at) => (record.type === 'user' ? [[contentToText(record.content), at] as const] : []))
      .reverse(),
  );
  const repeatsPrompt = ({ record }: ParsedRecord, at: number): boolean =>
    record.type === 'user' && (firstWithText.get(contentToText(record.content)) ?? at) < at;
  const isCopy = messages.map((each, at) => at > firstReply && isReplyFromHistory(each));
  for (const [at, each] of [...messages.entries()].reverse())
    if (isCopy[at + 1] && pauseBetween(each, messages[at + 1]) < MAX_PAUSE_IN_COPY_MS)
      isCopy[at] ||= repeatsPrompt(each, at);
  // The last kept turn can be a prompt with no answer yet.
  for (const [at, each] of messages.entries())
    if (isCopy[at - 1] && pauseBetween(messages[at - 1], each) === 0) isCopy[at] ||= repeatsPrompt(each, at);
  return messages.filter((_, at) => !isCopy[at]);
}
