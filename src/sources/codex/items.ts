import { asNonEmptyString, asNumber, asObject, asObjects, asText, isObject, type JsonObject } from '../../base/json.ts';
import type { PriceTiers, TokenUsage } from '../../session/session.ts';
import { usageFromTotalInput } from '../fields.ts';
import type { RecordCounter } from '../input/record-counter.ts';
import { asTierName } from '../price-tiers.ts';
import { timeOf } from '../times.ts';

/** A line in the current rollout layouts. Lines in the two older layouts are converted to this shape. */
export interface RolloutItem {
  line: number;
  time: number | null;
  type: string;
  payload: JsonObject;
  ordinal: number | null;
  /** From the thread's latest settings, which may be in history that a fork copied. */
  tiers?: PriceTiers;
}

export function parseCodexUsage(value: unknown): TokenUsage | null {
  const usage = asObject(value);
  return usageFromTotalInput({
    input: usage.input_tokens,
    cacheRead: usage.cached_input_tokens,
    cacheWrite: usage.cache_write_input_tokens,
    output: usage.output_tokens,
  });
}

/** The session metadata in a rollout's first record, in any layout. */
export function extractSessionMeta(record: JsonObject): JsonObject | null {
  if (record.type === 'session_meta') return isObject(record.payload) ? record.payload : null;
  const header = Array.isArray(record.items) ? asObject(record.session) : record;
  const isHeader = !('type' in header) && asNonEmptyString(header.id) && 'timestamp' in header;
  return isHeader && ('instructions' in header || 'git' in header) ? header : null;
}

/** The retired TypeScript CLI logged chat messages for providers other than OpenAI. */
function asResponseItems(item: JsonObject): JsonObject[] {
  if ('type' in item || !('role' in item)) return [item];
  if (item.role === 'tool') return [{ type: 'function_call_output', call_id: item.tool_call_id, output: item.content }];
  const calls = asObjects(item.tool_calls).map(({ id, function: target }) => ({
    ...asObject(target),
    type: 'function_call',
    call_id: id,
  }));
  return [{ ...item, type: 'message' }, ...calls];
}

export function* readRolloutItems(path: string, counter: RecordCounter): Generator<RolloutItem> {
  let tiers: PriceTiers | undefined;
  for (const { line, record } of counter.read(path, { listKey: 'items' })) {
    const { type, thread_settings: settings } = asObject(record.payload);
    // The event lists all the settings, and omits a tier that was cleared.
    if (type === 'thread_settings_applied' && isObject(settings))
      tiers = { serviceTier: asTierName(settings.service_tier) };
    const [time, ordinal] = [timeOf(record.timestamp), asNumber(record.ordinal)];
    const toItem = (type: string, payload: JsonObject): RolloutItem => ({ line, time, ordinal, tiers, type, payload });
    const meta = extractSessionMeta(record);
    if (meta) yield toItem('session_meta', meta);
    else if ('payload' in record) yield toItem(asText(record.type), asObject(record.payload));
    else if (!('record_type' in record))
      for (const payload of asResponseItems(record)) yield toItem('response_item', payload);
  }
}

export function findParentThreadId(meta: JsonObject): string | null {
  const { subagent } = asObject(meta.source);
  if (subagent === undefined) return null;
  return asNonEmptyString(
    asObject(asObject(subagent).thread_spawn).parent_thread_id ?? meta.parent_thread_id ?? meta.forked_from_id,
  );
}
