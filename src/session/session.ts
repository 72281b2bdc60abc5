import { digest } from '../base/digest.ts';
import type { Invocation } from './invocation.ts';
import type { SessionMetadata } from './metadata.ts';

/** One transcript with its sub-agents' logs, in terms that no longer depend on the format. */
export interface Session extends SessionMetadata {
  id: string;
  agent: string;
  agentVersion: string | null;
  /** Set on a sub-agent's log that was read without its parent. */
  parentId: string | null;
  workingFolder: string | null;
  /** The project's name or git remote, where the log states one. */
  repository: string | null;
  /** In log order. A sub-agent's events follow the step that started it. */
  events: SessionEvent[];
  /** Responses that were billed but served no task, such as a cache warm-up. */
  overhead: Response[];
  /** False where ids had to be made from the content, so that two runs may share the ids of their first messages. */
  hasOwnIds: boolean;
  /** False where a log with no steps may just have left its tool calls out. */
  recordsSteps: boolean;
  /** Runs in this format can end with a tool's result, so a missing reply does not show that one was cut off. */
  mayOmitReply?: true;
  records: number;
  /** All the lines that were skipped. */
  malformedLines: number;
  /** The first few of them that may have been records. A program's plain output around the records is left out. */
  damagedLines: DamagedLine[];
  unknownRecords: Record<string, number>;
}

export type DamagedLine = Pick<EventLocation, 'line' | 'log'>;

export type SessionEvent = Prompt | Response | Step | Marker;

export interface EventLocation {
  line: number;
  /** Milliseconds since the epoch. */
  time: number | null;
  /** The sub-agent that this belongs to; null on the main thread. */
  thread: string | null;
  /** The file that `line` counts in, relative to the transcript's folder; null for the transcript itself. */
  log: string | null;
}

/**
 * `typed` and `command` start a turn. `aside` is typed into a running turn or with a rejection.
 * `generated` (an approved plan, a script's prompt) can be an intent, but is nobody's words.
 */
export type PromptOrigin = 'typed' | 'command' | 'aside' | 'generated';

export interface Prompt extends EventLocation {
  kind: 'prompt';
  id: string;
  origin: PromptOrigin;
  text: string;
}

/** The four figures never overlap: `input` excludes what was read from or written to the cache. */
export interface Usage {
  input: number;
  cacheWrite: number;
  cacheRead: number;
  output: number;
}

/** Null for a figure that the log does not give. */
export type BilledUsage = { [Figure in keyof Usage]: number | null };

/** One answer of the model, however many lines the log spreads it over. */
export interface Response extends EventLocation {
  kind: 'response';
  id: string;
  endTime: number | null;
  model: string | null;
  text: string;
  usage: Usage | null;
  /** False where the log was written before the count was final, so that `usage.output` is a lower bound. */
  outputIsFinal: boolean;
  costUsd: number | null;
  /** What was billed, where that is not `usage`: some logs count only the output, or only a whole turn. */
  bill?: BilledUsage;
  /** How long the turn that this response ends took, in a log that states it and has too few times to tell. */
  turnSeconds?: number;
}

export const TOOL_KINDS = ['shell', 'read', 'edit', 'search', 'agent', 'other'] as const;
export type ToolKind = (typeof TOOL_KINDS)[number];

export const STEP_STATUSES = ['ok', 'failed', 'rejected', 'cancelled', 'unknown'] as const;
export type StepStatus = (typeof STEP_STATUSES)[number];

/** Digests of the text that an edit took out and put in. */
export interface Replacement {
  before: string;
  after: string;
  onlyComments: boolean;
}

/** What a step did to one file. */
export interface FileEdit {
  path: string;
  /** `write` gives the whole content, of a file that may or may not have been there. */
  mode: 'update' | 'create' | 'write' | 'delete';
  /** The lines that went out and came in, as far as the log shows them. Long ones are cut in the middle. */
  removed: string;
  added: string;
}

export const MAX_DESCRIPTION_LENGTH = 2000;

export interface ToolCall {
  tool: string;
  toolKind: ToolKind;
  /** Cut at `LONGEST_DESCRIPTION`. */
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
  replacements: Replacement[];
  edits: FileEdit[];
  /** The text that an edit put into files. Only where the reader was asked to keep it. */
  written: string[];
  /** The tool's duration is the person's, as with a question or a plan to approve. */
  waitsForUser: boolean;
  inputLength: number;
}

export interface Step extends EventLocation, ToolCall {
  kind: 'step';
  responseId: string;
  status: StepStatus;
  /** A person approved this plan, to be carried out with a fresh context. */
  isHandOff?: boolean;
  endTime: number | null;
  endLine: number | null;
  /** Both ends of the result; `outputLength` and `outputLines` measure all of it. */
  output: string;
  /** Only where the reader was asked to keep it. */
  wholeOutput: string | null;
  outputLength: number;
  outputLines: number;
  /** For a command left running: how it ended, as far as the log tells. */
  background: 'running' | 'ok' | 'failed' | null;
  /** The step started a sub-agent whose own log is not at hand. */
  lacksSubAgentLog: boolean;
  /** The step ran, but the format does not record how it ended. */
  lacksStatus: boolean;
}

/**
 * `interruption`: the person stopped the agent. `rejection`: they refused a step and the agent went on.
 * `outage`: the service failed. `limit`: a turn or budget limit ended the run.
 * `cutoff`: the log lacks the record with which its format ends a turn.
 * `idle`: the agent had been waiting until this moment.
 */
export interface Marker extends EventLocation {
  kind: 'interruption' | 'rejection' | 'outage' | 'limit' | 'cutoff' | 'compaction' | 'idle';
}

export function isHumanMessage(event: SessionEvent): event is Prompt {
  return event.kind === 'prompt' && event.origin !== 'generated';
}

export function startsTurn(event: SessionEvent): event is Prompt {
  return event.kind === 'prompt' && event.origin !== 'aside';
}

export function stepsOf(events: SessionEvent[]): Step[] {
  return events.filter((event) => event.kind === 'step');
}

export function responsesOf(events: SessionEvent[]): Response[] {
  return events.filter((event) => event.kind === 'response');
}

/** The id alone can collide, and where it is only a file name it changes with a move. */
export function sessionKeyOf({ agent, hasOwnIds, id, events, overhead }: Session): string {
  const first = events.find((event) => event.kind === 'response') ?? overhead[0];
  return digest(agent, hasOwnIds ? id : null, first?.id ?? null);
}

/** Whether a step did its work, as far as the log can show. */
export function tookEffect(step: Step): boolean {
  return step.status === 'ok' || step.lacksStatus;
}
