import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, Session } from '../../session/session.ts';
import { relativeLogPath, sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { RecordCounter } from '../input/record-counter.ts';
import { createKeySkippingParser } from '../input/unused-key.ts';
import { timeOf } from '../times.ts';
import { withoutPlanHandOffs } from './plan-approval.ts';
import { SharedThreadState } from './shared-state.ts';
import { isHousekeepingAgent, joinSubAgents, promoteToMainThread } from './sub-agents.ts';
import { ThreadReader } from './thread.ts';

const EVENT_RECORD_TYPES = new Set(['user', 'assistant', 'system', 'attachment', 'queue-operation']);

export const BOOKKEEPING_RECORD_TYPES: ReadonlySet<string> = new Set([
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
const parseSkippingToolUseResult = createKeySkippingParser({ name: 'toolUseResult', unless: '"agentId":' });

export class SessionReader {
  readonly counter: RecordCounter;
  protected readonly shared: SharedThreadState;
  protected readonly main: ThreadReader;
  private readonly agents: Map<string, ThreadReader> = new Map();
  /** Early versions logged sub-agents inline with no id, so only the `parentUuid` chain distinguishes them. */
  private readonly inlineAgentOfRecord: Map<unknown, string> = new Map();
  protected sessionId: string | null = null;
  protected version: string | null = null;
  protected workingFolder: string | null = null;

  constructor(options: ReadOptions) {
    this.counter = new RecordCounter(options.records);
    this.shared = new SharedThreadState(options);
    this.main = new ThreadReader(this.shared);
  }

  readFile(path: string, log: string | null): void {
    const fileAgent = log === null ? null : sessionNameOf(path).replace(/^agent-/, '');
    for (const { line, record } of this.counter.read(path, { shortcut: parseSkippingToolUseResult, log })) {
      if (log === null) this.updateSessionFields(record);
      this.routeToThread(record, {
        line,
        time: timeOf(record.timestamp),
        thread: fileAgent ?? this.resolveSubAgentId(record),
        log,
      });
    }
  }

  private updateSessionFields(record: JsonObject): void {
    // A resumed session may start with records that have the old session's id, so the last id wins.
    if (record.type === 'user' || record.type === 'assistant') {
      this.sessionId = asNonEmptyString(record.sessionId) ?? this.sessionId;
    }
    this.version = asNonEmptyString(record.version) ?? this.version;
    this.workingFolder ??= asNonEmptyString(record.cwd);
  }

  private resolveSubAgentId(record: JsonObject): string | null {
    if (record.isSidechain !== true) return null;
    const agentId =
      asNonEmptyString(record.agentId) ?? this.inlineAgentOfRecord.get(record.parentUuid) ?? asText(record.uuid);
    this.inlineAgentOfRecord.set(record.uuid, agentId);
    return agentId;
  }

  private routeToThread(record: JsonObject, location: EventLocation): void {
    const type = asText(record.type);
    const data = asObject(record.data);
    if (EVENT_RECORD_TYPES.has(type)) this.getOrCreateThread(location.thread).addRecord(record, location);
    else if (type === 'progress' && data.type === 'agent_progress') {
      const callId = asText(record.parentToolUseID);
      const agentId = asNonEmptyString(data.agentId) ?? callId;
      const copy = asObject(data.message);
      if (this.shared.steps.has(callId) && !this.shared.callOfAgent.has(agentId)) {
        this.shared.callOfAgent.set(agentId, callId);
      }
      this.getOrCreateThread(agentId).addRecord(copy, {
        ...location,
        time: timeOf(copy.timestamp) ?? location.time,
        thread: agentId,
      });
    } else if (!BOOKKEEPING_RECORD_TYPES.has(type)) this.counter.countUnknown(type);
  }

  protected getOrCreateThread(agentId: string | null): ThreadReader {
    if (agentId === null) return this.main;
    const thread = this.agents.get(agentId) ?? new ThreadReader(this.shared);
    this.agents.set(agentId, thread);
    return thread;
  }

  buildSession(path: string): Session {
    if (this.main.expectedCall) this.main.addMarker('cutoff', this.main.expectedCall);
    let main = withoutPlanHandOffs(this.main.events());
    const [firstAgent] = this.agents;
    const isOrphan = main.length === 0 && firstAgent !== undefined;
    if (isOrphan && !isHousekeepingAgent(...firstAgent)) {
      this.agents.delete(firstAgent[0]);
      main = promoteToMainThread(firstAgent[1]);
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
  return reader.buildSession(path);
}
