import { digest } from '../base/digest.ts';
import { SUBMIT_MARKER } from '../session/invocation.ts';
import {
  isHumanMessage,
  type Response,
  responsesOf,
  type Session,
  type SessionEvent,
  type Step,
  stepsOf,
} from '../session/session.ts';
import { ActionReader } from './actions.ts';
import type { SignalsByPrompt } from './messages.ts';
import type { Segment, Task, TaskStep } from './task.ts';

const MAX_EARLIER_STEPS = 500;
const BOOKKEEPING_TOOL = /^(?:todo|task_?(?:update|list|complete)|update_plan|write_todos|report_intent|complete$)/i;

const CLOSING_TOOL =
  /^(?:finish|submit|done|complete|(?:mark_)?task_(?:complete|done)|attempt_completion|final_answer|StructuredOutput)$/i;

/** Some harnesses have the agent end its run with a call, and not with a reply. */
export function submitsWork({ tool, command }: Step): boolean {
  return CLOSING_TOOL.test(tool) || command === 'submit' || SUBMIT_MARKER.test(command ?? '');
}

function segmentsOf(events: SessionEvent[], signalsByPrompt: SignalsByPrompt): Segment[] {
  const segments: Segment[] = [];
  let current: Segment = { intent: null, events: [], signals: [] };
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

export function replyOf(events: SessionEvent[]): Response | null {
  const main = events.filter((event) => event.thread === null);
  // Ticking off a to-do list or putting a question to the person does not make the words before it less final.
  const lastWork = main.findLastIndex(
    (event) => event.kind === 'step' && !BOOKKEEPING_TOOL.test(event.tool) && !submitsWork(event),
  );
  return responsesOf(main.slice(lastWork + 1)).findLast((response) => response.text.trim() !== '') ?? null;
}

/** Cuts a session into tasks. A prompt that got no answer is in none of them, and one with no verdict opens one. */
export function splitIntoTasks(session: Session, signalsByPrompt: SignalsByPrompt): Task[] {
  const segments = segmentsOf(session.events, signalsByPrompt);
  const sessionSteps: TaskStep[] = [];
  const actions = new ActionReader(session);
  const hasUser = session.events.some(isHumanMessage);
  return segments.map((segment, at) => {
    const earlierSteps = sessionSteps.slice(-MAX_EARLIER_STEPS);
    const steps = stepsOf(segment.events).map((step) => actions.read(step));
    for (const step of steps) sessionSteps.push(step);
    const responses = responsesOf(segment.events);
    // A copy in a resumed session keeps its id. Where ids come from the content, two runs can differ only at the end.
    const id = digest(
      segment.intent?.id ?? responses[0]?.id ?? null,
      session.hasOwnIds ? null : (responses.at(-1)?.id ?? null),
    );
    const { recordsSteps, mayOmitReply = false } = session;
    // To approve a plan is an answer too, although it leaves no message.
    const isAttended =
      segment.signals.length > 0 || steps.some((step) => step.isHandOff) || (hasUser && at < segments.length - 1);
    const reply = replyOf(segment.events);
    return { ...segment, id, steps, earlierSteps, responses, reply, recordsSteps, mayOmitReply, isAttended };
  });
}
