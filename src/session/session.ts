import { digest } from '../base/digest.ts';
import type { Invocation } from './invocation.ts';
import type { SessionMetadata } from './metadata.ts';

/** A transcript and its sub-agent logs, in a format-independent form. */
export interface Session extends SessionMetadata {
  id: string;
  agent: string;
  agentVersion: string | null;
  /** Set if this is a sub-agent log that was read without its parent. */
  parentId: string | null;
  workingFolder: string | null;
  /** The project's name or git remote, if the log has one. */
  repository: string | null;
  /** In log order. A sub-agent's events follow the step that started it. */
  events: SessionEvent[];
  /** Responses that were billed but belong to no task, such as a cache warm-up. */
  overhead: ModelResponse[];
  earlierKeys: EarlierKey[];
  /** False if ids were derived from the content, so two runs may have the same ids for their first messages. */
  hasOwnIds: boolean;
  /** False if the log has no steps and may simply omit tool calls. */
  recordsSteps: boolean;
  /** Runs in this format can end with a tool result, so a missing reply does not mean that the run was cut off. */
  mayOmitReply?: true;
  /** The log has the input tokens of some responses and not of others. */
  lacksSomeInput?: true;
  records: number;
  /** The number of lines that were skipped. */
  malformedLines: number;
  /** The first few skipped lines that may have been records. Plain program output around the records is not listed. */
  damagedLines: DamagedLineLocation[];
  unknownRecords: Record<string, number>;
}

/** Another key under which this session may have been stored or forgotten, as before its first turn was rewound. */
export interface EarlierKey {
  key: string;
  /** Set if the key belongs to just one of the session's logs, read alone. It is the first response in that log. */
  response?: string;
}

export type DamagedLineLocation = Pick<EventLocation, 'line' | 'log'>;

export type SessionEvent = Prompt | ModelResponse | Step | MarkerEvent;

export interface EventLocation {
  line: number;
  /** Milliseconds since the epoch. */
  time: number | null;
  /** The sub-agent that this belongs to; null on the main thread. */
  thread: string | null;
  /** The file that `line` refers to, relative to the transcript's folder; null for the transcript itself. */
  log: string | null;
}

/**
 * `typed` and `command` start a turn. `aside` is typed during a turn or with a rejection. `generated` (an approved
 * plan, a script's prompt) can be an intent, but the user did not write it. A timer sends a `scheduled` one.
 */
export const PROMPT_ORIGINS = ['typed', 'command', 'aside', 'generated', 'scheduled'] as const;
export type PromptOrigin = (typeof PROMPT_ORIGINS)[number];

export interface Prompt extends EventLocation {
  kind: 'prompt';
  id: string;
  origin: PromptOrigin;
  text: string;
}

/** The four counts never overlap: `input` excludes cache reads and writes. */
export interface TokenUsage {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

/** A count is null if the log does not give it. */
export type BilledUsage = { [Figure in keyof TokenUsage]: number | null };

/** What a response's price depends on, besides its model and token counts. Each is set only if the log gives it. */
export interface PriceTiers {
  /** The part of the cache write that went to the one-hour tier. */
  cacheWrite1h?: number;
  speed?: string;
  serviceTier?: string;
}

export interface ModelShare {
  model: string;
  usage: TokenUsage;
}

export interface InnerCall {
  model: string | null;
  usage: TokenUsage;
  tiers?: PriceTiers;
}

/** One model response, which may span several lines of the log. */
export interface ModelResponse extends EventLocation {
  kind: 'response';
  id: string;
  endTime: number | null;
  model: string | null;
  text: string;
  usage: TokenUsage | null;
  /** False if the log was written before the count was final. `usage.output` is then a lower bound. */
  outputIsFinal: boolean;
  costUsd: number | null;
  /** What was billed, if it differs from `usage`. Some logs count only output tokens, or only whole turns. */
  bill?: BilledUsage;
  /** The billed input may be that of several requests. */
  billIsSum?: true;
  /** The parts of `bill` that other models used, in requests that the log does not list. */
  otherModels?: ModelShare[];
  tiers?: PriceTiers;
  /** Other model calls that the server made for this response, such as an advisor's. `usage` leaves them out. */
  innerCalls?: InnerCall[];
  /** The duration of the turn that this response ends, for logs that state it and have too few timestamps. */
  turnSeconds?: number;
}

export const TOOL_KINDS = ['shell', 'read', 'edit', 'search', 'agent', 'other'] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

export const STEP_STATUSES = ['ok', 'failed', 'rejected', 'cancelled', 'unknown'] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

/** Hashes of the text that an edit removed and added. */
export interface ReplacementHashes {
  before: string;
  after: string;
  onlyComments: boolean;
}

/** What a step did to one file. */
export interface FileEdit {
  path: string;
  /** `write` sets the whole content of a file that may or may not have existed. */
  mode: 'update' | 'create' | 'write' | 'delete';
  /** The removed and added lines, as far as the log shows them. Long text is truncated in the middle. */
  removed: string;
  added: string;
}

export const MAX_DESCRIPTION_LENGTH = 2000;

export interface ToolCall {
  tool: string;
  toolKind: ToolKind;
  /** Truncated to `MAX_DESCRIPTION_LENGTH`. */
  description: string;
  /** Equal for two calls that ask for exactly the same thing. */
  signature: string;
  command: string | null;
  invocations: Invocation[];
  /** The folder that the call asked to run in. */
  folder: string | null;
  paths: string[];
  /** Whether a read asked for a range and not the whole file. */
  ranged: boolean;
  replacements: ReplacementHashes[];
  edits: FileEdit[];
  /** The text that an edit wrote to files. Filled only if `keepsWholeText` is set. */
  written: string[];
  /** The tool's duration is time spent waiting for the user, as with a question or a plan to approve. */
  waitsForUser: boolean;
  inputLength: number;
}

export interface Step extends EventLocation, ToolCall {
  kind: 'step';
  responseId: string;
  status: StepStatus;
  /** The user approved this plan, to be carried out with a fresh context. */
  isHandOff?: boolean;
  endTime: number | null;
  endLine: number | null;
  /** The start and end of the result. `outputLength` and `outputLines` measure the whole result. */
  output: string;
  /** Null unless `keepsWholeText` is set. */
  wholeOutput: string | null;
  outputLength: number;
  outputLines: number;
  /** The last known state of a background command. */
  background: 'running' | 'ok' | 'failed' | null;
  /** The step started a sub-agent whose log is not available. */
  lacksSubAgentLog: boolean;
  /** The step ran, but the format does not record how it ended. */
  lacksStatus: boolean;
}

/**
 * - `interruption`: the user stopped the agent.
 * - `rejection`: the user refused a step and the agent continued.
 * - `outage`: the service failed.
 * - `limit`: a turn or budget limit ended the run.
 * - `cutoff`: the log lacks its format's end-of-turn record.
 * - `idle`: the agent was waiting until this time.
 */
export interface MarkerEvent extends EventLocation {
  kind: 'interruption' | 'rejection' | 'outage' | 'limit' | 'cutoff' | 'compaction' | 'idle';
}

export function isHumanMessage(event: SessionEvent): event is Prompt {
  return event.kind === 'prompt' && event.origin !== 'generated' && event.origin !== 'scheduled';
}

/** Stands in for a prompt that is no message, so that the wait before it still does not count as work. */
export function toIdleMarker({ line, time, thread, log }: EventLocation): MarkerEvent {
  return { kind: 'idle', line, time, thread, log };
}

export function startsTurn(event: SessionEvent): event is Prompt {
  return event.kind === 'prompt' && event.origin !== 'aside';
}

export function stepsOf(events: SessionEvent[]): Step[] {
  return events.filter((event) => event.kind === 'step');
}

export function responsesOf(events: SessionEvent[]): ModelResponse[] {
  return events.filter((event) => event.kind === 'response');
}

/** A hash that identifies a session. Ids can collide, and one taken from a file name changes when the file moves. */
export function sessionKeyOf({
  agent,
  hasOwnIds,
  id,
  events,
  overhead,
}: Pick<Session, 'agent' | 'hasOwnIds' | 'id' | 'events' | 'overhead'>): string {
  const first = events.find((event) => event.kind === 'response') ?? overhead[0];
  return digest(agent, hasOwnIds ? id : null, first?.id ?? null);
}

/** A step counts if it succeeded, or if it ran and the format does not record its status. */
export function tookEffect(step: Step): boolean {
  return step.status === 'ok' || step.lacksStatus;
}
