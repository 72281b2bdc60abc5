import { digest } from '../../base/digest.ts';
import { oneLine } from '../../base/excerpt.ts';
import type { JsonObject } from '../../base/json.ts';
import type { EventLocation, Prompt } from '../../session/session.ts';
import { textOf } from '../fields.ts';
import { asideText } from './user-text.ts';

/**
 * Follows `queue-operation` records. In older versions they are the only trace of what a person typed mid-run;
 * in newer ones the same words come again as a record of their own, and must count once.
 */
export class MessageQueue {
  /** Null holds the place of a notification. */
  private waiting: (Prompt | null)[] = [];
  private deliveredMessages: Prompt[] = [];
  readonly duplicates: Set<Prompt> = new Set();

  /** The message that this operation hands to the running turn, if any. */
  apply(record: JsonObject, location: EventLocation): Prompt | null {
    const text = asideText(textOf(record.content));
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

  /** Notes that these words have a record of their own. A new turn ends the time in which that can happen. */
  recordPrompt(text: string, startsTurn: boolean): void {
    this.markDuplicates(text);
    this.waiting = this.waiting.map((message) => (message?.text === text ? null : message));
    if (startsTurn) this.deliveredMessages = [];
  }

  private markDuplicates(text: string): void {
    // Several queued messages can be delivered as one record, a line each.
    const lines = new Set([text, ...text.split('\n')].map(oneLine));
    for (const message of this.deliveredMessages) if (lines.has(oneLine(message.text))) this.duplicates.add(message);
  }
}
