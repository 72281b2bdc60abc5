import { digest } from '../base/digest.ts';
import { tail } from '../base/excerpt.ts';
import { lastPart } from '../base/path.ts';
import {
  isHumanMessage,
  type Prompt,
  type Response,
  responsesOf,
  type Session,
  type SessionEvent,
  stepsOf,
} from '../session/session.ts';
import { bySignal, type Classifier, type Message, type Verdict } from '../signals/signal.ts';
import { changesOf } from './changes.ts';
import { checksOf } from './checks.ts';
import type { Segment, Task, TaskStep } from './task.ts';

const REPLY_CONTEXT = 400;
const STEPS_REMEMBERED = 500;
const LONGEST_NUDGE = 30;

/** "continue" or "try again" after an outage restarts the agent, and says nothing about its work. */
const NUDGE: Verdict = {
  signal: 'directive',
  confidence: 1,
  probabilities: bySignal((signal) => Number(signal === 'directive')),
  opens: false,
  counts: true,
  nearest: null,
};

async function classifyMessages(events: SessionEvent[], classifier: Classifier): Promise<Map<Prompt, Verdict>> {
  const verdicts = new Map<Prompt, Verdict>();
  const messages = new Map<Prompt, Message>();
  let previousReply = '';
  let first = true;
  let afterOutage = false;
  for (const event of events) {
    if (event.thread !== null) continue;
    if (isHumanMessage(event)) {
      if (afterOutage && event.text.length <= LONGEST_NUDGE) verdicts.set(event, NUDGE);
      else messages.set(event, { text: event.text, first, previousReply });
    }
    if (event.kind === 'response') {
      previousReply = tail(event.text, REPLY_CONTEXT) || previousReply;
      first = false;
    }
    if (event.kind === 'outage' || event.kind === 'response') afterOutage = event.kind === 'outage';
  }
  const classified = await classifier.classify([...messages.values()]);
  for (const [at, prompt] of [...messages.keys()].entries()) verdicts.set(prompt, classified[at] as Verdict);
  return verdicts;
}

function segmentsOf(events: SessionEvent[], verdicts: Map<Prompt, Verdict>): Segment[] {
  const segments: Segment[] = [];
  let current: Segment = { intent: null, events: [], signals: [] };
  let isAnswered = false;
  for (const event of events) {
    isAnswered ||= event.kind === 'response';
    const verdict = event.kind === 'prompt' ? verdicts.get(event) : undefined;
    if (event.kind !== 'prompt') {
      current.events.push(event);
      continue;
    }
    if (verdict?.counts && isAnswered) current.signals.push({ message: event, verdict });
    const opens = event.origin === 'typed' ? verdict?.opens : event.origin !== 'aside';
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

function replyOf(events: SessionEvent[]): Response | null {
  const main = events.filter((event) => event.thread === null);
  // Ticking off a to-do list or putting a question to the person does not make the words before it less final.
  const lastWork = main.findLastIndex(
    (event) => event.kind === 'step' && !/^(?:todo|task(?:update|list))/i.test(event.tool),
  );
  return responsesOf(main.slice(lastWork + 1)).findLast((response) => response.text.trim() !== '') ?? null;
}

/** Cuts a session into tasks. A prompt that got no answer is in none of them. */
export async function splitIntoTasks(session: Session, classifier: Classifier): Promise<Task[]> {
  const segments = segmentsOf(session.events, await classifyMessages(session.events, classifier));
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
