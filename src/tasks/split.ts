import { digest } from '../base/digest.ts';
import { SUBMIT_MARKER_REGEX } from '../session/invocation.ts';
import {
  isHumanMessage,
  type ModelResponse,
  responsesOf,
  type Session,
  type SessionEvent,
  type Step,
  stepsOf,
} from '../session/session.ts';
import { ActionReader } from './actions.ts';
import type { SignalsByPrompt } from './messages.ts';
import type { Task, TaskSegment, TaskStep } from './task.ts';

const MAX_EARLIER_STEPS = 500;
const BOOKKEEPING_TOOL_REGEX =
  /^(?:todo|task_?(?:update|list|complete)|update_plan|write_todos|report_intent|complete$)/i;

const SUBMIT_TOOL_REGEX =
  /^(?:finish|submit|done|complete|(?:mark_)?task_(?:complete|done)|attempt_completion|final_answer|StructuredOutput)$/i;

/** Some harnesses make the agent end its run with a tool call instead of a reply. */
export function submitsWork({ tool, command }: Step): boolean {
  return SUBMIT_TOOL_REGEX.test(tool) || command === 'submit' || SUBMIT_MARKER_REGEX.test(command ?? '');
}

function splitIntoSegments(events: SessionEvent[], signalsByPrompt: SignalsByPrompt): TaskSegment[] {
  const segments: TaskSegment[] = [];
  let current: TaskSegment = { intent: null, events: [], signals: [] };
  let isAnswered = false;
  for (const event of events) {
    isAnswered ||= event.kind === 'response';
    if (event.kind !== 'prompt') {
      current.events.push(event);
      continue;
    }
    const signal = signalsByPrompt.get(event);
    if (signal?.verdict.counts && isAnswered) current.signals.push(signal);
    const opens = event.origin === 'typed' ? (signal?.verdict.opens ?? true) : event.origin !== 'aside';
    if (!opens && (current.intent !== null || isAnswered)) {
      current.events.push(event);
      continue;
    }
    if (isAnswered) segments.push(current);
    current = { intent: event, events: [], signals: [] };
    isAnswered = false;
  }
  return isAnswered ? [...segments, current] : segments;
}

export function findFinalResponse(events: SessionEvent[]): ModelResponse | null {
  const main = events.filter((event) => event.thread === null);
  // A response is still the final reply if the only steps after it update a to-do list or submit the work.
  const lastWork = main.findLastIndex(
    (event) => event.kind === 'step' && !BOOKKEEPING_TOOL_REGEX.test(event.tool) && !submitsWork(event),
  );
  return responsesOf(main.slice(lastWork + 1)).findLast((response) => response.text.trim() !== '') ?? null;
}

/** Splits at each prompt that opens a task, as a typed one with no verdict does. Unanswered tasks are dropped. */
export function splitIntoTasks(session: Session, signalsByPrompt: SignalsByPrompt): Task[] {
  const segments = splitIntoSegments(session.events, signalsByPrompt);
  const sessionSteps: TaskStep[] = [];
  const actions = new ActionReader(session);
  const isScheduled = (segment: TaskSegment): boolean => segment.intent?.origin === 'scheduled';
  // Moving on to another task is an answer, but a timer that starts one is not.
  const lastRequest = session.events.some(isHumanMessage)
    ? segments.findLastIndex((each) => !isScheduled(each) || each.signals.length > 0)
    : -1;
  return segments.map((segment, at) => {
    const earlierSteps = sessionSteps.slice(-MAX_EARLIER_STEPS);
    const steps = stepsOf(segment.events).map((step) => actions.read(step));
    for (const step of steps) sessionSteps.push(step);
    const responses = responsesOf(segment.events);
    // A task that is copied into a resumed session keeps its id. If event ids are derived from content, two runs may
    // differ only at the end, so the last response is included too.
    const id = digest(
      segment.intent?.id ?? responses[0]?.id ?? null,
      session.hasOwnIds ? null : (responses.at(-1)?.id ?? null),
    );
    const { recordsSteps, mayOmitReply = false } = session;
    // Approving a plan counts as an answer, although it leaves no message.
    const isAttended =
      segment.signals.length > 0 || steps.some((step) => step.isHandOff) || (at < lastRequest && !isScheduled(segment));
    const reply = findFinalResponse(segment.events);
    return { ...segment, id, steps, earlierSteps, responses, reply, recordsSteps, mayOmitReply, isAttended };
  });
}
