import { digest } from '../../base/digest.ts';
import { groupBy } from '../../base/group.ts';
import { asObject, asText, type JsonObject } from '../../base/json.ts';
import { type EventLocation, responsesOf, stepsOf, type TokenUsage } from '../../session/session.ts';
import type { ResponseDetails, SessionLog } from '../session-log.ts';
import { parseCodexUsage } from './items.ts';

interface CompactionRequest {
  usage: TokenUsage;
  location: EventLocation;
  details: ResponseDetails;
  /** Whether the log names this request as the compaction's. Otherwise it is only the last one before it. */
  isNamed: boolean;
}

/** A compaction's request has a `token_usage_record`, but is often missing from the running total that we bill from. */
export class CompactionTracker {
  private readonly requests: Map<string, CompactionRequest> = new Map();
  private latestRecord: JsonObject = {};

  addUsageRecord(record: JsonObject): void {
    this.latestRecord = record;
  }

  addCompaction(payload: JsonObject, location: EventLocation, details: ResponseDetails): void {
    const named = asText(payload.compaction_response_id);
    const id = named || asText(this.latestRecord.response_id);
    const records = [this.latestRecord, asObject(payload.latest_token_usage_record)];
    const usage = parseCodexUsage(records.find(({ response_id }) => response_id === id)?.usage);
    if (usage) this.requests.set(id, { usage, location, details, isNamed: named !== '' });
  }

  /** Bills each request once, and in no task. */
  addBillsTo(log: SessionLog): void {
    if (this.requests.size === 0) return;
    const counted = groupBy([...responsesOf(log.events), ...log.overhead], ({ usage }) => JSON.stringify(usage));
    const withSteps = new Set(stepsOf(log.events).map(({ responseId }) => responseId));
    const summaries = new Set<unknown>();
    for (const [id, { usage, location, details, isNamed }] of this.requests) {
      const response = counted.get(JSON.stringify(usage))?.pop();
      if (!response) log.addOverhead(location, digest(id), { usage, ...details });
      else if (!withSteps.has(response.id) && (isNamed || response.text === '')) summaries.add(response);
    }
    log.discard((event) => summaries.has(event));
  }
}
