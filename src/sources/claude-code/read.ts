import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import { type EventLocation, isHumanMessage, type Session, sessionKeyOf } from '../../session/session.ts';
import { relativeLogPath, sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { RecordCounter } from '../input/record-counter.ts';
import { createKeySkippingParser } from '../input/unused-key.ts';
import { finishSession } from '../session-log.ts';
import { timeOf } from '../times.ts';
import { listEarlierKeys } from './earlier-keys.ts';
import { withoutPlanHandOffs } from './plan-approval.ts';
import { BOOKKEEPING_RECORD_TYPES } from './record-types.ts';
import { RewindTracker } from './rewinds.ts';
import { SharedThreadState } from './shared-state.ts';
import { isHousekeepingAgent, joinSubAgents, promoteToMainThread } from './sub-agents.ts';
import { ThreadReader } from './thread.ts';

const EVENT_RECORD_TYPES = new Set(['user', 'assistant', 'system', 'attachment', 'queue-operation']);

/** `toolUseResult` duplicates each tool result and makes up a third of a transcript, so it is skipped when parsing. */
const parseSkippingToolUseResult = createKeySkippingParser({ name: 'toolUseResult', unless: '"agentId":' });

export function agentIdOfLog(path: string): string {
  return sessionNameOf(path).replace(/^agent-/, '');
}

/** The SDK's `forkSession` gives each copy a new id. Other copies keep theirs, so reports can tell them by that. */
function isCopyWithNewId({ forkedFrom, uuid }: JsonObject): boolean {
  const original = asNonEmptyString(asObject(forkedFrom).messageUuid);
  return original !== null && original !== uuid;
}

export class SessionReader {
  readonly counter: RecordCounter;
  protected readonly shared: SharedThreadState;
  protected readonly main: ThreadReader;
  private readonly agents: Map<string, ThreadReader> = new Map();
  /** Early versions logged sub-agents inline with no id, so only the `parentUuid` chain distinguishes them. */
  private readonly inlineAgentOfRecord: Map<unknown, string> = new Map();
  /** The parent's copies of the records of each sub-agent that has a log. They are incomplete, so they are read last. */
  private readonly progressCopies: Map<string, [JsonObject, EventLocation][]> = new Map();
  private readonly rewinds: RewindTracker = new RewindTracker();
  private copiedRecords: number = 0;
  protected sessionId: string | null = null;
  protected version: string | null = null;
  protected workingFolder: string | null = null;

  constructor(options: ReadOptions) {
    this.counter = new RecordCounter(options.records);
    this.shared = new SharedThreadState(options);
    this.main = new ThreadReader(this.shared);
  }

  /** The transcript is read first, because a sub-agent's log can start with a replay of it. */
  readFiles(path: string, subAgentLogs: string[]): void {
    for (const agentId of subAgentLogs.map(agentIdOfLog)) {
      this.getOrCreateThread(agentId);
      this.progressCopies.set(agentId, []);
    }
    this.readFile(path, null);
    for (const file of subAgentLogs) this.readFile(file, relativeLogPath(path, file));
    for (const [agentId, copies] of this.progressCopies)
      for (const [copy, location] of copies) this.getOrCreateThread(agentId).addRecord(copy, location);
  }

  private readFile(path: string, log: string | null): void {
    const fileAgent = log === null ? null : agentIdOfLog(path);
    for (const { line, record } of this.counter.read(path, { shortcut: parseSkippingToolUseResult, log })) {
      if (log === null) this.updateSessionFields(record);
      const thread = fileAgent ?? this.resolveSubAgentId(record);
      if (thread === null) this.shared.metadata.addBranch(line, record.gitBranch);
      const location = { line, time: timeOf(record.timestamp), thread, log };
      const position = this.main.recordPositions.next();
      const promptsBefore = this.main.userRecordCounts.prompts;
      this.routeToThread(record, location);
      if (thread !== null) continue;
      this.rewinds.addRecord(record, position, location.time, this.main.userRecordCounts.prompts > promptsBefore);
      if (isCopyWithNewId(record)) this.copiedRecords = position + 1;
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
      const copyLocation = { ...location, time: timeOf(copy.timestamp) ?? location.time, thread: agentId };
      const waiting = this.progressCopies.get(agentId);
      if (waiting) waiting.push([copy, copyLocation]);
      else this.getOrCreateThread(agentId).addRecord(copy, copyLocation);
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
    const logged: Session = {
      id: isOrphan ? `agent-${firstAgent[0]}` : (this.sessionId ?? sessionNameOf(path)),
      agent: 'claude-code',
      agentVersion: this.version,
      parentId: isOrphan ? this.sessionId : null,
      workingFolder: this.workingFolder,
      repository: null,
      ...joinSubAgents(main, this.agents, this.shared),
      earlierKeys: [],
      hasOwnIds: true,
      recordsSteps: true,
      ...this.shared.metadata.result(),
      ...this.counter.counts(),
    };
    const withLogs = [...this.agents].filter(([agentId]) => this.progressCopies.has(agentId));
    logged.earlierKeys = listEarlierKeys(logged, withLogs);
    const keyAsLogged = sessionKeyOf(logged);
    this.shared.responses.renameSharedIds(logged.events);
    if (keyAsLogged !== sessionKeyOf(logged)) logged.earlierKeys.push({ key: keyAsLogged });
    const copied = this.main.recordPositions.itemsIn([[0, this.copiedRecords]]);
    const rewound = this.main.recordPositions.itemsIn(this.rewinds.rewound);
    return this.withLoneScriptPrompt(
      finishSession(
        logged,
        (event) => copied.has(event),
        (event) => rewound.has(event),
      ),
    );
  }

  /** A prompt that may be a script's counts as one only if it is alone, because a second prompt suggests a person. */
  private withLoneScriptPrompt(session: Session): Session {
    const [only, ...others] = session.events.filter(isHumanMessage);
    if (only && others.length === 0 && this.main.possibleScriptPrompts.has(only.id)) only.origin = 'generated';
    return session;
  }
}

export function readClaudeCode(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
  const reader = new SessionReader(options);
  reader.readFiles(path, relatedFiles);
  return reader.buildSession(path);
}
