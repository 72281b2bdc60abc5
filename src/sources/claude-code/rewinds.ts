import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import { toContentBlocks } from '../fields.ts';
import type { RecordRange } from '../record-ranges.ts';

/** A resume can lose its parent too, and wrongly dropping work is worse than keeping some that was rewound. */
const MAX_PAUSE_BEFORE_RESTART_MS = 30 * 60_000;

interface TrackedRecord {
  position: number;
  /** The id of the nearest message: this record, or an ancestor. A local record is not a message. */
  message: string;
  isLocal: boolean;
  hasChild?: true;
}

/** A user record that is neither a prompt nor a tool's result, such as a local command or its output. */
function isLocalRecord(record: JsonObject, isPrompt: boolean): boolean {
  if (record.type !== 'user' || isPrompt) return false;
  return !toContentBlocks(asObject(record.message).content).some(({ type }) => type === 'tool_result');
}

/**
 * Finds the records that the user rewound. The log keeps them, and the next prompt names the same parent as the first
 * prompt that was taken back. Walking up from the last record would not do, because parallel calls fork the chain of
 * parents, and compaction and unsaved records cut it.
 */
export class RewindTracker {
  private readonly records: Map<string, TrackedRecord> = new Map();
  /** For each message, the position of the latest prompt that follows it. */
  private readonly promptAfter: Map<string, number> = new Map();
  private latestTime: number | null = null;
  readonly rewound: RecordRange[] = [];

  /** Takes each record of the main thread. */
  addRecord(record: JsonObject, position: number, time: number | null, isPrompt: boolean): void {
    const [uuid, parentId] = [asNonEmptyString(record.uuid), asNonEmptyString(record.parentUuid)];
    if (uuid === null || !('parentUuid' in record) || this.records.has(uuid)) return;
    const parent = parentId === null ? undefined : this.records.get(parentId);
    const start = `start of ${asText(record.sessionId)}`;
    const above = parent?.message ?? parentId ?? start;
    const isCompaction = record.isCompactSummary === true || record.subtype === 'compact_boundary';
    const isLocal = isLocalRecord(record, isPrompt);
    // Early versions put every `!` command below the session's first caveat, wherever it was typed.
    const isMisplaced = isLocal && parent?.isLocal && parent.hasChild;
    const isMessage =
      record.type === 'assistant' || (record.type === 'user' && !isLocal) || isCompaction || isMisplaced;
    this.records.set(uuid, { position, message: isMessage ? uuid : above, isLocal });
    if (parent) parent.hasChild = true;
    const pause = (time ?? 0) - (this.latestTime ?? time ?? 0);
    const isNewStart = parentId === null && (pause < 0 || pause > MAX_PAUSE_BEFORE_RESTART_MS);
    this.latestTime = time ?? this.latestTime;
    // After these, a prompt with no parent is not the first prompt written again.
    if (isCompaction || isNewStart || (record.type === 'assistant' && parentId === null))
      this.promptAfter.delete(start);
    // A branch that goes on was not abandoned. That happens when two terminals share a session.
    const [from = 0, to = 0] = this.rewound.at(-1) ?? [];
    if (record.type === 'assistant' && parent && parent.position >= from && parent.position < to) this.rewound.pop();
    if (!isPrompt) return;
    const replaced = this.promptAfter.get(above);
    if (replaced !== undefined) this.rewound.push([replaced, position]);
    this.promptAfter.set(above, position);
  }
}
