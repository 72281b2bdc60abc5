import { asNumber, asText, type JsonObject } from '../../base/json.ts';
import type { RecordRange } from '../record-ranges.ts';
import { timeOf } from '../times.ts';
import type { RolloutItem } from './items.ts';

/** Version 7 UUIDs start with their creation time, so they sort in time order. */
const UUID_V7_REGEX = /^[0-9a-f]{8}-[0-9a-f]{4}-7/;
/** Copied history is written in one burst, faster than a user or a model could respond. */
const MAX_PAUSE_IN_COPY_MS = 1000;
const IMPORTED_TURN_PREFIX = 'external-import-turn-';
const TURN_START_REGEX = /^(?:task|turn)_started$/;

function isModelActivity({ type, payload }: RolloutItem): boolean {
  if (type === 'response_item') return payload.role !== 'user' && payload.role !== 'developer';
  return type === 'compacted' || /^(?:token_count|turn_aborted|task_complete|agent_\w+)$/.test(asText(payload.type));
}

/** Whether the turn was made after the thread, or null if the ids do not tell. */
function isOwnTurn(turn: string, thread: string): boolean | null {
  return UUID_V7_REGEX.test(turn) && UUID_V7_REGEX.test(thread) ? turn.slice(0, 13) >= thread.slice(0, 13) : null;
}

function isAfterCopiedHistory(item: RolloutItem, meta: JsonObject, previous: RolloutItem | undefined): boolean {
  const start = asNumber(meta.subagent_history_start_ordinal);
  if (start !== null && item.ordinal !== null) return item.ordinal >= start;
  const pause = (item.time ?? 0) - (previous?.time ?? Number.POSITIVE_INFINITY);
  return isOwnTurn(asText(item.payload.turn_id), asText(meta.id)) ?? pause >= MAX_PAUSE_IN_COPY_MS;
}

/**
 * A fork starts with a copy of its parent's history, all with the fork's timestamp. The parent's log already has that
 * work with the real times, so it is marked here for the reader to skip.
 */
export function* markCopiedItems(items: Iterable<RolloutItem>): Generator<RolloutItem & { isCopy?: true }> {
  let meta: JsonObject | undefined;
  let isCopying = false;
  let hasOwnWork = false;
  let previous: RolloutItem | undefined;
  /** Items since the model's last activity, which may turn out to start the fork's own first turn. */
  let undecided: RolloutItem[] = [];
  for (const item of items) {
    if (item.type === 'session_meta') {
      const { id, forked_from_id, history_base, subagent_history_start_ordinal: start } = item.payload;
      if (meta) isCopying ||= !hasOwnWork && id !== meta.id;
      else isCopying = (Boolean(forked_from_id) || typeof start === 'number') && !history_base;
      meta ??= item.payload;
      previous = undefined;
      yield item;
      continue;
    }
    if (isCopying && isAfterCopiedHistory(item, meta ?? {}, previous)) {
      isCopying = false;
      const opensTurn = item.payload.type === 'task_started' || item.payload.role === 'user';
      yield* opensTurn ? [] : undecided;
    }
    previous = item;
    hasOwnWork ||= !isCopying;
    if (!isCopying) yield item;
    else if (!isModelActivity(item)) undecided.push(item);
    else {
      undecided = [];
      yield { ...item, isCopy: true };
    }
  }
}

/**
 * Finds the copies that are not one burst at the start of the log: turns imported from another agent, and a fork's
 * history that was written slowly or kept its times.
 */
export class CopiedTurnTracker {
  private meta: JsonObject | null = null;
  private isFork: boolean = false;
  private turn: { start: number; isCopy: boolean; isNamed: boolean } = { start: 0, isCopy: false, isNamed: false };
  /** The position of each copied turn's last item, by the position of its first. */
  private readonly copiedTurns: Map<number, number> = new Map();

  addItem(item: RolloutItem, position: number): void {
    const { type, payload } = item;
    if (type === 'session_meta') {
      this.isFork ||= this.meta ? payload.id !== this.meta.id : Boolean(payload.forked_from_id);
      this.meta ??= payload;
      return;
    }
    const verdict = this.isCopiedItem(item);
    if (TURN_START_REGEX.test(asText(payload.type))) {
      if (this.turn.isCopy) this.copiedTurns.set(this.turn.start, position - 1);
      this.turn = { start: position, isCopy: false, isNamed: false };
    } else if (verdict === false && this.turn.isCopy) this.turn = { start: position, isCopy: false, isNamed: false };
    const isOld = this.isFork && (item.time ?? Number.POSITIVE_INFINITY) < (timeOf(this.meta?.timestamp) ?? 0);
    this.turn.isNamed ||= verdict !== null;
    this.turn.isCopy = verdict ?? (this.turn.isNamed ? this.turn.isCopy : isOld);
    if (this.turn.isCopy && isModelActivity(item)) this.copiedTurns.set(this.turn.start, position);
  }

  isInCopy(): boolean {
    return this.turn.isCopy;
  }

  copiedRecords(): RecordRange[] {
    return [...this.copiedTurns].map(([from, last]) => [from, last + 1]);
  }

  /** Null if the item's ids do not tell. */
  private isCopiedItem({ type, payload }: RolloutItem): boolean | null {
    const [turn, thread] = [asText(payload.turn_id), asText(this.meta?.id)];
    if (turn.startsWith(IMPORTED_TURN_PREFIX)) return true;
    if (!this.isFork) return turn === '' ? null : false;
    const isOwn = isOwnTurn(turn, thread);
    if (isOwn !== null) return !isOwn;
    return type === 'token_usage_record' && payload.thread_id ? payload.thread_id !== thread : null;
  }
}
