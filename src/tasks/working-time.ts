import { groupBy } from '../base/group.ts';
import { totalOfKnown } from '../base/numbers.ts';
import { responsesOf, type SessionEvent, type Step } from '../session/session.ts';
import type { Task } from './task.ts';

/** A longer gap is more likely a permission prompt or a closed laptop than work. */
const MAX_GAP_MS = 300_000;

interface TimePoint {
  line: number;
  time: number | null;
  /** The time before this point was spent waiting for the user. */
  endsWait: boolean;
}

type Work = Pick<Task, 'intent' | 'events'>;

interface EventInTurn {
  event: SessionEvent;
  turn: number;
}

interface WorkingSpan {
  start: number;
  end: number;
  turn: number;
}

function waitedForUser(step: Step): boolean {
  return step.waitsForUser || step.status === 'rejected';
}

function eventTimePoints(event: SessionEvent): TimePoint[] {
  const { line, time } = event;
  if (event.kind === 'step') {
    const end = { line: event.endLine ?? line, time: event.endTime, endsWait: waitedForUser(event) };
    return [{ line, time, endsWait: false }, end];
  }
  if (event.kind === 'prompt') return event.origin === 'aside' ? [] : [{ line, time, endsWait: true }];
  if (event.kind === 'idle') return [{ line, time, endsWait: true }];
  return event.kind === 'response' ? [time, event.endTime].map((each) => ({ line, time: each, endsWait: false })) : [];
}

/**
 * The periods in which one thread was working. Events stay in log order, and a clock that goes backwards adds no time.
 */
function workingSpans(events: EventInTurn[]): WorkingSpan[] {
  const points = events.flatMap(({ event, turn }) => eventTimePoints(event).map((point) => ({ ...point, turn })));
  const spans: WorkingSpan[] = [];
  let latest: number | null = null;
  for (const { time, endsWait, turn } of points.sort((a, b) => a.line - b.line)) {
    if (time === null) continue;
    if (latest !== null && !endsWait && time > latest)
      spans.push({ start: latest, end: Math.min(time, latest + MAX_GAP_MS), turn });
    latest = endsWait ? time : Math.max(time, latest ?? time);
  }
  return spans;
}

/** Turns that ran without a break: one request, and the messages that were typed during it. */
function measureRun(turns: Work[]): (number | null)[] {
  const stated = turns.map(({ events }) =>
    totalOfKnown(responsesOf(events).map(({ turnSeconds = null }) => turnSeconds)),
  );
  if (stated.some((seconds) => seconds !== null)) return stated;
  const all = turns.flatMap(({ intent, events }, turn) =>
    (intent ? [intent, ...events] : events).map((event) => ({ event, turn })),
  );
  // The main thread can go on in another file, whose lines count from 1 again.
  const threads = groupBy(all, ({ event }) => event.thread ?? event.log);
  const milliseconds: (number | null)[] = turns.map(() => null);
  let covered = 0;
  for (const { start, end, turn } of [...threads.values()].flatMap(workingSpans).sort((a, b) => a.start - b.start)) {
    milliseconds[turn] = (milliseconds[turn] ?? 0) + Math.max(0, end - Math.max(start, covered));
    covered = Math.max(covered, end);
  }
  return milliseconds.map((each) => each && each / 1000);
}

/** For each turn, the seconds in which the agent or any sub-agent was working. Null if the log shows no duration. */
export function workingSecondsByTurn(turns: Work[]): (number | null)[] {
  let run = 0;
  return [...groupBy(turns, ({ intent }) => (intent?.origin === 'aside' ? run : ++run)).values()].flatMap(measureRun);
}

export function stepSeconds(step: Step): number | null {
  if (step.time === null || step.endTime === null || waitedForUser(step)) return null;
  return Math.max(0, step.endTime - step.time) / 1000;
}
