import { digest } from '../base/digest.ts';
import { lastPart } from '../base/path.ts';
import { type Response, responsesOf, type Session, type SessionEvent, stepsOf } from '../session/session.ts';
import { changesOf } from './changes.ts';
import { checksOf } from './checks.ts';
import type { Heard } from './messages.ts';
import type { Segment, Task, TaskStep } from './task.ts';

const STEPS_REMEMBERED = 500;
const BOOKKEEPING_TOOL = /^(?:todo|task_?(?:update|list|complete)|update_plan|write_todos|report_intent|complete$)/i;

function segmentsOf(events: SessionEvent[], heard: Heard): Segment[] {
  const segments: Segment[] = [];
  let current: Segment = { intent: null, events: [], signals: [] };
  let isAnswered = false;
  for (const event of events) {
    isAnswered ||= event.kind === 'response';
    if (event.kind !== 'prompt') {
      current.events.push(event);
      continue;
    }
    const signal = heard.get(event);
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
  const lastWork = main.findLastIndex((event) => event.kind === 'step' && !BOOKKEEPING_TOOL.test(event.tool));
  return responsesOf(main.slice(lastWork + 1)).findLast((response) => response.text.trim() !== '') ?? null;
}

/** Cuts a session into tasks. A prompt that got no answer is in none of them, and one with no verdict opens one. */
export function splitIntoTasks(session: Session, heard: Heard): Task[] {
  const segments = segmentsOf(session.events, heard);
  const sessionSteps: TaskStep[] = [];
  const changedFiles = new Set<string>();
  return segments.map((segment) => {
    const earlierSteps = sessionSteps.slice(-STEPS_REMEMBERED);
    const steps = stepsOf(segment.events).map((step): TaskStep => {
      const { changes, lastWriter } = changesOf(step, session.workingFolder);
      for (const { path } of changes) changedFiles.add(lastPart(path));
      const taskStep = Object.assign(step, { changes, checks: checksOf(step, lastWriter, changedFiles) });
      sessionSteps.push(taskStep);
      return taskStep;
    });
    const responses = responsesOf(segment.events);
    // A copy in a resumed session keeps its id. Where ids come from the content, two runs can differ only at the end.
    const id = digest(
      segment.intent?.id ?? responses[0]?.id ?? null,
      session.hasOwnIds ? null : (responses.at(-1)?.id ?? null),
    );
    const { recordsSteps } = session;
    return { ...segment, id, steps, earlierSteps, responses, reply: replyOf(segment.events), recordsSteps };
  });
}
