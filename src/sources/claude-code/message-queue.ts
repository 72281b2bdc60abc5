import { digest } from '../../base/digest.ts';
import type { JsonObject } from '../../base/json.ts';
import { oneLine } from '../../base/one-line.ts';
import type { EventLocation, Prompt } from '../../session/session.ts';
import { contentToText } from '../fields.ts';
import { extractMidTurnText } from './user-text.ts';

/**
 * Tracks `queue-operation` records. In older versions they are the only record of what the user typed during a turn.
 * Newer versions also log the message separately, so it has to be deduplicated.
 */
export class MessageQueue {
  /** Null is a placeholder for a notification. */
  private waiting: (Prompt | null)[] = [];
  private deliveredMessages: Prompt[] = [];
  readonly duplicates: Set<Prompt> = new Set();

  /** Returns the message that this operation delivers to the running turn, if any. */
  applyOperation(record: JsonObject, location: EventLocation): Prompt | null {
    const text = extractMidTurnText(contentToText(record.content));
    if (record.operation === 'enqueue') {
      const id = digest(location.time, text);
      this.waiting.push(text === null ? null : { kind: 'prompt', ...location, id, origin: 'aside', text });
    }
    if (record.operation === 'popAll') this.waiting = [];
    if (record.operation === 'dequeue') this.waiting.shift();
    if (record.operation !== 'remove') return null;

    const position = record.content ? this.waiting.findIndex((message) => (message?.text ?? null) === text) : 0;
    const message = position < 0 ? null : this.waiting.splice(position, 1)[0];
    if (!message) return null;
    this.markDuplicates(message.text);
    this.deliveredMessages.push(message);
    return message;
  }

  /** Marks queued copies of a logged prompt as duplicates. Messages from earlier turns no longer count as copies. */
  deduplicatePrompt(text: string, startsTurn: boolean): void {
    this.markDuplicates(text);
    this.waiting = this.waiting.map((message) => (message?.text === text ? null : message));
    if (startsTurn) this.deliveredMessages = [];
  }

  private markDuplicates(text: string): void {
    if (this.deliveredMessages.length === 0) return;
    // Several queued messages can be delivered as one record, one per line.
    const lines = new Set([text, ...text.split('\n')].map(oneLine));
    for (const message of this.deliveredMessages) if (lines.has(oneLine(message.text))) this.duplicates.add(message);
  }
}
