import { asNumber, asText, type JsonObject } from '../../base/json.ts';
import type { RolloutItem } from './items.ts';

/** These begin with the time at which they were made, and so compare as times do. */
const UUID_V7 = /^[0-9a-f]{8}-[0-9a-f]{4}-7/;
/** A copy is written in one burst, and neither a person nor a model is this quick. */
const MAX_PAUSE_IN_COPY_MS = 1000;

function endsCopiedWork({ type, payload }: RolloutItem): boolean {
  if (type === 'response_item') return payload.role !== 'user' && payload.role !== 'developer';
  return type === 'compacted' || /^(?:token_count|turn_aborted|task_complete|agent_\w+)$/.test(asText(payload.type));
}

function isPastCopy(item: RolloutItem, meta: JsonObject, previous: RolloutItem | undefined): boolean {
  const start = asNumber(meta.subagent_history_start_ordinal);
  if (start !== null && item.ordinal !== null) return item.ordinal >= start;
  const [turn, thread] = [asText(item.payload.turn_id), asText(meta.id)];
  if (UUID_V7.test(turn) && UUID_V7.test(thread)) return turn.slice(0, 13) >= thread.slice(0, 13);
  return (item.time ?? 0) - (previous?.time ?? Number.POSITIVE_INFINITY) >= MAX_PAUSE_IN_COPY_MS;
}

/**
 * A fork opens with its parent's history, all stamped with the time of the fork. That work is the parent's, whose own
 * log has the true times, so it is marked here and left out.
 */
export function* markCopiedItems(items: Iterable<RolloutItem>): Generator<RolloutItem & { isCopy?: true }> {
  let meta: JsonObject | undefined;
  let isCopying = false;
  let hasOwnWork = false;
  let previous: RolloutItem | undefined;
  /** What has come since the last sign of the model, and may yet prove to be the start of the fork's own turn. */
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
    if (isCopying && isPastCopy(item, meta ?? {}, previous)) {
      isCopying = false;
      const opensTurn = item.payload.type === 'task_started' || item.payload.role === 'user';
      yield* opensTurn ? [] : undecided;
    }
    previous = item;
    hasOwnWork ||= !isCopying;
    if (!isCopying) yield item;
    else if (!endsCopiedWork(item)) undecided.push(item);
    else {
      undecided = [];
      yield { ...item, isCopy: true };
    }
  }
}
