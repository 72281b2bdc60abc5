import type { JsonObject } from '../base/json.ts';
import type {
  EventLocation,
  MarkerEvent,
  ModelResponse,
  Prompt,
  PromptOrigin,
  Session,
  SessionEvent,
  Step,
} from '../session/session.ts';
import { BackgroundCommands } from './background-commands.ts';
import { type EventPredicate, withoutCopiedHistory, withoutUndoneWork } from './copies.ts';
import type { ReadOptions } from './format.ts';
import { RecordCounter } from './input/record-counter.ts';
import { MetadataCollector } from './metadata-collector.ts';
import { buildStepResult, closeStep, createPendingStep, type ToolResult, truncateOutput } from './steps.ts';
import { withAttributedMessages } from './user-messages/index.ts';

export type SessionHeader = Pick<Session, 'id' | 'agent'> &
  Partial<
    Pick<
      Session,
      | 'agentVersion'
      | 'parentId'
      | 'workingFolder'
      | 'repository'
      | 'hasOwnIds'
      | 'recordsSteps'
      | 'mayOmitReply'
      | 'lacksSomeInput'
    >
  >;

export type ResponseDetails = Partial<Omit<ModelResponse, 'kind' | 'id' | keyof EventLocation>>;

export function locationAt(line: number, time: number | null, thread: string | null = null): EventLocation {
  return { line, time, thread, log: null };
}

export function newResponse({ line, time, thread, log }: EventLocation, id: string): ModelResponse {
  return {
    kind: 'response',
    line,
    time,
    thread,
    log,
    id,
    endTime: time,
    model: null,
    text: '',
    usage: null,
    outputIsFinal: true,
    costUsd: null,
  };
}

/** Collects a session's events, so that interruptions, rejections and slow commands count the same in every format. */
export class SessionLog {
  readonly counter: RecordCounter;
  readonly metadata: MetadataCollector = new MetadataCollector();
  readonly events: SessionEvent[] = [];
  readonly overhead: ModelResponse[] = [];
  private readonly steps: Map<unknown, Step> = new Map();
  private readonly running: Map<string, Step> = new Map();
  private readonly background: BackgroundCommands = new BackgroundCommands();
  private readonly undone: Set<SessionEvent> = new Set();
  private readonly copied: Set<SessionEvent> = new Set();
  private readonly options: ReadOptions;

  constructor(options: ReadOptions) {
    this.counter = new RecordCounter(options.records);
    this.options = options;
  }

  /** Adds a user's message. `id` comes from `digest`, is the same in every copy of the log, and is unique to that log. */
  prompt(location: EventLocation, id: string, origin: PromptOrigin, text: string): Prompt {
    const prompt: Prompt = { kind: 'prompt', ...location, id, origin, text };
    this.events.push(prompt);
    this.background.addNotice(text);
    return prompt;
  }

  /** Adds a model's response. Its `id` follows the same rules as a prompt's. */
  respond(location: EventLocation, id: string, details: ResponseDetails = {}): ModelResponse {
    const response = Object.assign(newResponse(location, id), details);
    this.events.push(response);
    return response;
  }

  /** Records a response that was billed but belongs to no task. */
  addOverhead(location: EventLocation, id: string, details: ResponseDetails): void {
    this.overhead.push(Object.assign(newResponse(location, id), details));
  }

  call(
    location: EventLocation,
    response: Pick<ModelResponse, 'id'>,
    callId: string | null,
    tool: string | null,
    input: JsonObject,
  ): Step {
    const step = createPendingStep(location, response.id, tool ?? 'unknown', input, this.options);
    this.events.push(step);
    if (callId !== null) this.steps.set(callId, step);
    return step;
  }

  step(callId: unknown): Step | undefined {
    return this.steps.get(callId);
  }

  /** Records a step's result. The status `unknown` means that it ran and the log does not say whether it succeeded. */
  close(step: Step | undefined, location: EventLocation, result: ToolResult): void {
    if (!step) return;
    closeStep(step, buildStepResult(location, result, this.options));
    step.lacksStatus = result.status === 'unknown';
    step.background = null;
    this.background.addResult(step);
    if (result.status === 'rejected') this.mark('rejection', location);
  }

  leaveRunning(step: Step, processId: string): void {
    step.background = 'running';
    this.running.set(processId, step);
  }

  /** Adds polled output to a background command. A failure is recorded on the command's step, not on the poll's. */
  updateRunning(processId: string, text: string, toResult: ((output: string) => ToolResult) | null): void {
    const step = this.running.get(processId);
    if (!step) return;
    step.output = truncateOutput(step.output + text);
    if (!toResult) return;
    this.running.delete(processId);
    const { status, text: output } = toResult(step.output);
    closeStep(step, { ...step, status, output });
    step.background = null;
  }

  /** Adds a marker event. One key press counts once, even if it rejects several calls or also interrupts the turn. */
  mark(kind: MarkerEvent['kind'], location: EventLocation): void {
    if (location.thread !== null && kind !== 'compaction') return;
    const previous = this.events.at(-1);
    if (kind === 'interruption' && previous?.kind === 'rejection') previous.kind = kind;
    else if (previous?.kind !== kind) this.events.push({ kind, ...location });
  }

  /** Leaves out of the session the events so far that the user undid. Their responses are still billed. */
  discard(isUndone: (event: SessionEvent, at: number) => boolean): void {
    for (const event of this.events.filter(isUndone)) this.undone.add(event);
  }

  liveEvents(): SessionEvent[] {
    return this.events.filter((event) => !this.undone.has(event));
  }

  /** Leaves out of the session, and out of its bill, the events so far that were copied from another log. */
  discardCopies(isCopy: (event: SessionEvent) => boolean): void {
    for (const event of [...this.events, ...this.overhead].filter(isCopy)) this.copied.add(event);
  }

  session(header: SessionHeader): Session {
    const { events, overhead } = this;
    const logged: Session = {
      agentVersion: null,
      parentId: null,
      workingFolder: null,
      repository: null,
      hasOwnIds: true,
      recordsSteps: true,
      ...header,
      events,
      overhead,
      earlierKeys: [],
      ...this.metadata.result(),
      ...this.counter.counts(),
    };
    return finishSession(
      logged,
      (event) => this.copied.has(event),
      (event) => this.undone.has(event),
    );
  }
}

/** The last stage of every reader. It leaves only the session's own live work, and only a person's words as messages. */
export function finishSession(logged: Session, isCopy: EventPredicate, isUndone: EventPredicate): Session {
  const session = withoutUndoneWork(withoutCopiedHistory(logged, isCopy), isUndone);
  return { ...session, events: withAttributedMessages(session.events) };
}
