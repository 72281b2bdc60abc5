import { concatMap } from '../base/concat-map.ts';
import { SUBMIT_MARKER_REGEX } from '../session/invocation.ts';
import {
  type ModelResponse,
  type Prompt,
  responsesOf,
  type Session,
  type SessionEvent,
  type Step,
  stepsOf,
} from '../session/session.ts';
import { ActionReader } from './actions.ts';
import type { SignalsByPrompt } from './messages.ts';
import type { Task, TaskStep, Turn } from './task.ts';

const MAX_EARLIER_STEPS = 500;
const BOOKKEEPING_TOOL_REGEX =
  /^(?:todo|task_?(?:update|list|complete)|update_plan|write_todos|report_intent|complete$)/i;
const SUBMIT_TOOL_REGEX =
  /^(?:finish|submit|done|complete|(?:mark_)?task_(?:complete|done)|attempt_completion|final_answer|StructuredOutput)$/i;

/** Some harnesses make the agent end its run with a tool call instead of a reply. */
export function submitsWork({ tool, command }: Step): boolean {
  return SUBMIT_TOOL_REGEX.test(tool) || command === 'submit' || SUBMIT_MARKER_REGEX.test(command ?? '');
}

export function findFinalResponse(events: SessionEvent[]): ModelResponse | null {
  const last = events.findLast((event) => {
    if (event.thread !== null) return false;
    // A response is still the final reply if the only steps after it update a to-do list or submit the work.
    if (event.kind === 'step') return !BOOKKEEPING_TOOL_REGEX.test(event.tool) && !submitsWork(event);
    return event.kind === 'response' && event.text.trim() !== '';
  });
  return last?.kind === 'response' ? last : null;
}

export function isAnswered({ responses, steps }: Task): boolean {
  return responses.length + steps.length > 0;
}

/** Where to start in a session whose first turns are already known. */
export interface ResumePoint {
  /** The index of a prompt among the session's events, or 0. */
  eventCount: number;
  /** The steps before that prompt. */
  steps: TaskStep[];
  /** A reader that has read those steps. */
  actions: Pick<ActionReader, 'read'>;
}

/** Splits a session at each prompt. Every turn counts as attended until the turns are grouped into tasks. */
export function splitIntoTurns(
  session: Session,
  signalsByPrompt: SignalsByPrompt,
  from: ResumePoint = { eventCount: 0, steps: [], actions: new ActionReader(session) },
): Turn[] {
  const parts: { intent: Prompt | null; events: SessionEvent[] }[] = [];
  for (const event of session.events.slice(from.eventCount)) {
    if (event.kind === 'prompt') parts.push({ intent: event, events: [] });
    else if (parts.length === 0) parts.push({ intent: null, events: [event] });
    else parts.at(-1)?.events.push(event);
  }
  const { recordsSteps, mayOmitReply = false } = session;
  const sessionSteps = from.steps.slice(-MAX_EARLIER_STEPS);
  return parts
    .map(({ intent, events }): Turn => {
      const earlierSteps = sessionSteps.slice(-MAX_EARLIER_STEPS);
      const steps = stepsOf(events).map((step) => from.actions.read(step));
      for (const step of steps) sessionSteps.push(step);
      const message = (intent && signalsByPrompt.get(intent)) ?? null;
      return {
        intent,
        events,
        message,
        steps,
        earlierSteps,
        responses: responsesOf(events),
        reply: findFinalResponse(events),
        recordsSteps,
        mayOmitReply,
        isFollowUp: Boolean(message?.previousReply),
        isAttended: true,
      };
    })
    .filter((turn) => turn.intent !== null || isAnswered(turn));
}

/** Consecutive turns as one piece of work. */
export function joinTurns(turns: Turn[]): Task {
  const [first, ...later] = turns as [Turn, ...Turn[]];
  if (later.length === 0) return first;
  const events = [...first.events];
  for (const turn of later) {
    if (turn.intent) events.push(turn.intent);
    for (const event of turn.events) events.push(event);
  }
  return {
    ...first,
    events,
    steps: concatMap(turns, (turn) => turn.steps),
    responses: concatMap(turns, (turn) => turn.responses),
    reply: findFinalResponse(events),
  };
}
