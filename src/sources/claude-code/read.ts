import { asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, Session } from '../../session/session.ts';
import { relativeLogPath, sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { RecordCounter } from '../input/record-counter.ts';
import { parserSkippingKey } from '../input/unused-key.ts';
import { timeOf } from '../times.ts';
import { withoutPlanHandOffs } from './plan-approval.ts';
import { SharedState } from './shared-state.ts';
import { isHousekeeping, joinSubAgents, promoteToMain } from './sub-agents.ts';
import { Thread } from './thread.ts';

const EVENT_TYPES = new Set(['user', 'assistant', 'system', 'attachment', 'queue-operation']);

export const BOOKKEEPING_TYPES: ReadonlySet<string> = new Set([
  'progress',
  'summary',
  'file-history-snapshot',
  'file-history-delta',
  'last-prompt',
  'permission-mode',
  'mode',
  'ai-title',
  'custom-title',
  'agent-name',
  'pr-link',
  'frame-link',
  'bridge-session',
  'api-request',
  'api-request-blob',
  'api-request-route',
  'api-request-shape',
  'atis-latch',
  'call-started',
  'cost-state',
  'tools-used',
]);

/** `toolUseResult` duplicates each tool result and makes up a third of a transcript, so it is skipped when parsing. */
const shortcut = parserSkippingKey({ name: 'toolUseResult', unless: '"agentId":' });

export class SessionReader {
  readonly counter: RecordCounter;
  protected readonly shared: SharedState;
  protected readonly main: Thread;
  private readonly agents: Map<string, Thread> = new Map();
  /** Early versions logged sub-agents inline with no id, so only the `parentUuid` chain distinguishes them. */
  private readonly inlineAgentOfRecord: Map<unknown, string> = new Map();
  protected sessionId: string | null = null;
  protected version: string | null = null;
  protected workingFolder: string | null = null;

  constructor(options: ReadOptions) {
    this.counter = new RecordCounter(options.records);
    this.shared = new SharedState(options);
    this.main = new Thread(this.shared);
  }

  readFile(path: string, log: string | null): void {
    const fileAgent = log === null ? null : sessionNameOf(path).replace(/^agent-/, '');
    for (const { line, record } of this.counter.read(path, { shortcut, log })) {
      if (log === null) this.updateSessionFields(record);
      this.route(record, { line, time: timeOf(record.timestamp), thread: fileAgent ?? this.agentOf(record), log });
    }
  }

  private updateSessionFields(record: JsonObject): void {
    // A resumed session may start with records that have the old session's id, so the last id wins.
    if (record.type === 'user' || record.type === 'assistant') {
      this.sessionId = asString(record.sessionId) ?? this.sessionId;
    }
    this.version = asString(record.version) ?? this.version;
    this.workingFolder ??= asString(record.cwd);
  }

  private agentOf(record: JsonObject): string | null {
    if (record.isSidechain !== true) return null;
    const agentId = asString(record.agentId) ?? this.inlineAgentOfRecord.get(record.parentUuid) ?? asText(record.uuid);
    this.inlineAgentOfRecord.set(record.uuid, agentId);
    return agentId;
  }

  private route(record: JsonObject, location: EventLocation): void {
    const type = asText(record.type);
    const data = asObject(record.data);
    if (EVENT_TYPES.has(type)) this.threadFor(location.thread).add(record, location);
    else if (type === 'progress' && data.type === 'agent_progress') {
      const callId = asText(record.parentToolUseID);
      const agentId = asString(data.agentId) ?? callId;
      const copy = asObject(data.message);
      if (this.shared.steps.has(callId) && !this.shared.callOfAgent.has(agentId)) {
        this.shared.callOfAgent.set(agentId, callId);
      }
      this.threadFor(agentId).add(copy, {
        ...location,
        time: timeOf(copy.timestamp) ?? location.time,
        thread: agentId,
      });
    } else if (!BOOKKEEPING_TYPES.has(type)) this.counter.countUnknown(type);
  }

  protected threadFor(agentId: string | null): Thread {
    if (agentId === null) return this.main;
    const thread = this.agents.get(agentId) ?? new Thread(this.shared);
    this.agents.set(agentId, thread);
    return thread;
  }

  finish(path: string): Session {
    if (this.main.expectedCall) this.main.mark('cutoff', this.main.expectedCall);
    let main = withoutPlanHandOffs(this.main.events());
    const [firstAgent] = this.agents;
    const isOrphan = main.length === 0 && firstAgent !== undefined;
    if (isOrphan && !isHousekeeping(...firstAgent)) {
      this.agents.delete(firstAgent[0]);
      main = promoteToMain(firstAgent[1]);
    }
    return {
      id: isOrphan ? `agent-${firstAgent[0]}` : (this.sessionId ?? sessionNameOf(path)),
      agent: 'claude-code',
      agentVersion: this.version,
      parentId: isOrphan ? this.sessionId : null,
      workingFolder: this.workingFolder,
      repository: null,
      ...joinSubAgents(main, this.agents, this.shared),
      hasOwnIds: true,
      recordsSteps: true,
      ...this.shared.metadata.result(),
      ...this.counter.counts(),
    };
  }
}

export function readClaudeCode(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
  const reader = new SessionReader(options);
  // Read the sub-agent logs first, because the parent's copies of them are incomplete.
  for (const file of relatedFiles) reader.readFile(file, relativeLogPath(path, file));
  reader.readFile(path, null);
  return reader.finish(path);
}
