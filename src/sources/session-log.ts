import type { JsonObject } from '../base/json.ts';
import type { Marker, Place, Prompt, PromptOrigin, Response, Session, SessionEvent, Step } from '../session/session.ts';
import type { ReadOptions } from './format.ts';
import { Tally } from './input/tally.ts';
import { SideNotes } from './side-notes.ts';
import { closeStep, type Ending, keptOutput, openStep, stepResult } from './steps.ts';

export type Header = Pick<Session, 'id' | 'agent'> &
  Partial<
    Pick<
      Session,
      'agentVersion' | 'parentId' | 'workingFolder' | 'repository' | 'hasOwnIds' | 'recordsSteps' | 'mayOmitReply'
    >
  >;

export type ResponseDetails = Partial<Omit<Response, 'kind' | 'id' | keyof Place>>;

export function placeAt(line: number, time: number | null, thread: string | null = null): Place {
  return { line, time, thread, log: null };
}

export function newResponse({ line, time, thread, log }: Place, id: string): Response {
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

/** Collects a session's events, so that a stop, a refusal or a slow command counts alike in every format. */
export class SessionLog {
  readonly tally: Tally;
  readonly notes: SideNotes = new SideNotes();
  events: SessionEvent[] = [];
  readonly overhead: Response[] = [];
  private readonly steps: Map<unknown, Step> = new Map();
  private readonly running: Map<string, Step> = new Map();
  private readonly options: ReadOptions;

  constructor(options: ReadOptions) {
    this.tally = new Tally(options.records);
    this.options = options;
  }

  /** An id has to be the same in every copy of the log, and in no other log. */
  prompt(place: Place, id: string, origin: PromptOrigin, text: string): Prompt {
    const prompt: Prompt = { kind: 'prompt', ...place, id, origin, text };
    this.events.push(prompt);
    return prompt;
  }

  respond(place: Place, id: string, details: ResponseDetails = {}): Response {
    const response = Object.assign(newResponse(place, id), details);
    this.events.push(response);
    return response;
  }

  /** For what was billed and served no task. */
  addOverhead(place: Place, id: string, details: ResponseDetails): void {
    this.overhead.push(Object.assign(newResponse(place, id), details));
  }

  call(place: Place, response: Response, callId: string | null, tool: string | null, input: JsonObject): Step {
    const step = openStep(place, response.id, tool ?? 'unknown', input, this.options);
    this.events.push(step);
    if (callId !== null) this.steps.set(callId, step);
    return step;
  }

  step(callId: unknown): Step | undefined {
    return this.steps.get(callId);
  }

  /** An ending of status `unknown` is one where the step ran and the log does not say how it went. */
  close(step: Step | undefined, place: Place, ending: Ending): void {
    if (!step) return;
    closeStep(step, stepResult(place, ending, this.options));
    step.hidesStatus = ending.status === 'unknown';
    step.background = null;
    if (ending.status === 'rejected') this.mark('rejection', place);
  }

  leaveRunning(step: Step, processId: string): void {
    step.background = 'running';
    this.running.set(processId, step);
  }

  /** A later look at a command that was left running. Its failure is the command's, and not the look's. */
  report(processId: string, text: string, ending: ((output: string) => Ending) | null): void {
    const step = this.running.get(processId);
    if (!step) return;
    step.output = keptOutput(step.output + text);
    if (!ending) return;
    this.running.delete(processId);
    const { status, text: output } = ending(step.output);
    closeStep(step, { ...step, status, output });
    step.background = null;
  }

  /** One key press refuses every waiting call, or refuses one and stops the turn. Either is one event. */
  mark(kind: Marker['kind'], place: Place): void {
    if (place.thread !== null && kind !== 'compaction') return;
    const previous = this.events.at(-1);
    if (kind === 'interruption' && previous?.kind === 'rejection') previous.kind = kind;
    else if (previous?.kind !== kind) this.events.push({ kind, ...place });
  }

  /** Takes out what the person undid. Its responses were billed all the same. */
  discard(isUndone: (event: SessionEvent, at: number) => boolean): void {
    this.events = this.events.filter((event, at) => {
      if (!isUndone(event, at)) return true;
      if (event.kind === 'response') this.overhead.push(event);
      return false;
    });
  }

  session(header: Header): Session {
    const { events, overhead } = this;
    return {
      agentVersion: null,
      parentId: null,
      workingFolder: null,
      repository: null,
      hasOwnIds: true,
      recordsSteps: true,
      ...header,
      events,
      overhead,
      ...this.notes.facts(),
      ...this.tally.counts(),
    };
  }
}
