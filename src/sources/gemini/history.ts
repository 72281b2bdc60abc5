import { contentToText } from '../fields.ts';
import type { ParsedRecord } from '../input/records.ts';

export const CANCELLED_NOTICE_REGEX: RegExp = /^(?:Request cancelled|User cancelled the request)/;

function isStopNotice({ record }: ParsedRecord): boolean {
  return (
    record.type === 'error' || (record.type === 'info' && CANCELLED_NOTICE_REGEX.test(contentToText(record.content)))
  );
}

function isOneTurn(messages: ParsedRecord[]): boolean {
  return messages.filter(({ record }) => record.type === 'user' && contentToText(record.content) !== '').length <= 1;
}

/** A JSONL log is a list of changes to messages. This keeps the latest version of each message, in order. */
export class MessageHistory {
  readonly messages: Map<unknown, ParsedRecord> = new Map();
  readonly rewound: Set<unknown> = new Set();
  private liveIds: unknown[] = [];
  /** The turn that was just rewound, until the next message shows whether the user did it. */
  private lastRewound: unknown[] = [];

  upsert({ line, record }: ParsedRecord): void {
    const key = record.id ?? record;
    const earlier = this.messages.get(key);
    if (!earlier || this.rewound.delete(key)) this.liveIds.push(key);
    this.messages.set(key, { line: earlier?.line ?? line, record: { ...earlier?.record, ...record } });
    if (isStopNotice({ line, record })) for (const id of this.lastRewound) this.rewound.delete(id);
    this.lastRewound = [];
  }

  /** Newer versions also rewind a turn that was cancelled or failed. That turn did happen, so it stays. */
  rewindTo(id: unknown): void {
    const from = this.liveIds.lastIndexOf(id);
    const ids = from < 0 ? [] : this.liveIds.splice(from);
    const dropped = ids.map((each) => this.messages.get(each) as ParsedRecord);
    if (isOneTurn(dropped) && dropped.some(isStopNotice)) return;
    for (const each of ids) this.rewound.add(each);
    this.lastRewound = isOneTurn(dropped) ? ids : [];
  }
}
