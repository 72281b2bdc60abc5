import { asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { timeOf } from '../times.ts';

/** OpenCode 2's upgrade puts this in a prompt, in place of a file that it did not copy. */
const LOST_ATTACHMENT_REGEX = /^\[Attachment unavailable after migration: .*$/gm;

/** A message is `{info, parts}` in OpenCode 1, and one flat object in OpenCode 2. */
export function messageInfo(message: JsonObject): JsonObject {
  return 'info' in message ? asObject(message.info) : message;
}

export function messageCreatedAt(message: JsonObject): number | null {
  return timeOf(asObject(messageInfo(message).time).created);
}

export function joinTextParts(parts: JsonObject[]): string {
  const own = parts.filter((part) => part.type === 'text' && !part.synthetic && !part.ignored);
  return own
    .map((part) => asText(part.text))
    .join('\n')
    .trim();
}

/** What the user typed, or a marker if they only attached files. Empty if OpenCode wrote the whole message. */
export function promptText(message: JsonObject): string {
  const parts = asObjects(message.parts);
  const raw = 'info' in message ? joinTextParts(parts) : asText(message.text).trim();
  const files = 'info' in message ? parts.filter(({ type }) => type === 'file') : asObjects(message.files);
  const typed = raw.replace(LOST_ATTACHMENT_REGEX, '').trim();
  if (typed !== '' || (files.length === 0 && raw === '')) return typed;
  return files.some(({ mime }) => asText(mime).startsWith('image/')) ? '[image]' : '[file]';
}
