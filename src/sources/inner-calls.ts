import { asNonEmptyString, asObject, asObjects } from '../base/json.ts';
import type { InnerCall } from '../session/session.ts';
import { parseApiUsage } from './fields.ts';
import { mergeTiers, parseApiTiers } from './price-tiers.ts';

/** Anthropic bills an advisor's call and a server's compaction, but lists them only in `iterations`. */
export function parseInnerCalls(value: unknown): InnerCall[] | undefined {
  const billed = asObjects(asObject(value).iterations).filter(
    ({ type }) => type === 'advisor_message' || type === 'compaction',
  );
  if (billed.length === 0) return undefined;
  const calls = billed.flatMap((call): InnerCall[] => {
    const usage = parseApiUsage(call);
    if (!usage) return [];
    // The response's own model writes a compaction. An advisor is another model, so its tiers may differ.
    const shared = call.type === 'compaction' ? { ...parseApiTiers(value), cacheWrite1h: undefined } : undefined;
    return [{ model: asNonEmptyString(call.model), usage, tiers: mergeTiers(shared, parseApiTiers(call)) }];
  });
  return calls.length > 0 ? calls : undefined;
}
