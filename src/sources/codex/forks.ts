import { asNumber, asText, type JsonObject } from '../../base/json.ts';
import type { RolloutItem } from './items.ts';

/** Version 7 UUIDs start with their creation time, so they sort in time order. */
const UUID_V7_REGEX = /^[0-9a-f]{8}-[0-9a-f]{4}-7/;
/** Copied history is written in one burst, faster than a user or a model could respond. */
const MAX_PAUSE_IN_COPY_MS = 1000;

function isModelActivity({ type, payload }: RolloutItem): boolean {
  if (type === 'response_item') return payload.role !== 'user' && payload.role !== 'developer';
  return type === 'compacted' || /^(?:token_count|turn_aborted|task_complete|agent_\w+)$/.test(asText(payload.type));
}

function isAfterCopiedHistory(item: RolloutItem, meta: JsonObject, previous: RolloutItem | undefined): boolean {
  const start = asNumber(meta.subagent_history_start_ordinal);
  if (start !== null && item.ordinal !== null) return item.ordinal >= start;
  const [turn, thread] = [asText(item.payload.turn_id), asText(meta.id)];
  if (UUID_V7_REGEX.test(turn) && UUID_V7_REGEX.test(thread)) return turn.slice(0, 13) >= thread.slice(0, 13);
  return (item.time ?? 0) - (previous?.time ?? Number.POSITIVE_INFINITY) >= MAX_PAUSE_IN_COPY_MS;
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
