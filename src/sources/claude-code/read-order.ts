import { asObject, asText, type JsonObject } from '../../base/json.ts';
import { toContentBlocks } from '../fields.ts';
import { findLoadedGuidance } from './metadata.ts';

/** Signs of a sub-agent or a background command starting or ending. These are joined across logs by text or by order. */
const CROSS_LOG_TEXT_REGEX =
  /"(?:prompt|bash_id|task_id|agent_progress)"|agentId: |ID: |<task[-_]id>|<status>|<exit_code>|<summary>/;

/** The ids by which a record is joined to others. */
function idsOf(record: JsonObject): unknown[] {
  const message = asObject(record.message);
  const calls = toContentBlocks(message.content).filter(({ type }) => type === 'tool_use' || type === 'tool_result');
  return [
    ...[record.uuid, message.id].filter(Boolean),
    ...calls.map((block) => block.id ?? block.tool_use_id),
    ...(record.type === 'assistant' ? [message.id ?? record.uuid] : []),
  ];
}

/**
 * A session's logs are read one after the other. This tells whether a record that was added to one of them means the
 * same if it is read after the later logs. A log's rank is its position in that order, and the transcript's is 0.
 */
export class ReadOrder {
  private readonly lastRankOfId: Map<unknown, number> = new Map();
  /** The sub-agents that the transcript has records of too. */
  private readonly copiedAgents: Set<unknown> = new Set();
  private readonly typesByRank: Set<string> = new Set();

  add(record: JsonObject, rank: number): void {
    this.typesByRank.add(`${rank} ${asText(record.type)}`);
    if (rank > 0) this.addIds(record, rank);
    const data = asObject(record.data);
    if (data.type !== 'agent_progress') return;
    // These copies are read after all the logs.
    this.copiedAgents.add(data.agentId || record.parentToolUseID);
    this.addIds(asObject(data.message), Number.POSITIVE_INFINITY);
  }

  /** `agentId` names the sub-agent whose log has the record. If in doubt, the answer is no. */
  canReadLate(record: JsonObject, rank: number, agentId: string | null): boolean {
    return (
      !(agentId === null ? record.isSidechain : this.copiedAgents.has(agentId)) &&
      idsOf(record).every((id) => id && (this.lastRankOfId.get(id) ?? 0) <= rank) &&
      // Unknown types and guidance are listed in the order in which they first appear.
      this.typesByRank.has(`${rank} ${asText(record.type)}`) &&
      findLoadedGuidance(record).length === 0 &&
      !asObject(record.toolUseResult).agentId &&
      !CROSS_LOG_TEXT_REGEX.test(JSON.stringify(record))
    );
  }

  private addIds(record: JsonObject, rank: number): void {
    for (const id of idsOf(record)) this.lastRankOfId.set(id, Math.max(rank, this.lastRankOfId.get(id) ?? 0));
  }
}
