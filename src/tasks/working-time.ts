import { groupBy } from '../base/group.ts';
import { totalOfKnown } from '../base/numbers.ts';
import { responsesOf, type SessionEvent, type Step } from '../session/session.ts';
import type { TaskSegment } from './task.ts';

/** A longer gap is more likely a permission prompt or a closed laptop than work. */
const MAX_GAP_MS = 300_000;

interface TimePoint {
  line: number;
  time: number | null;
  /** The time before this point was spent waiting for the user. */
  endsWait: boolean;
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
function workingSpans(events: SessionEvent[]): [start: number, end: number][] {
  const spans: [number, number][] = [];
  let latest: number | null = null;
  for (const { time, endsWait } of events.flatMap(eventTimePoints).sort((a, b) => a.line - b.line)) {
    if (time === null) continue;
    if (latest !== null && !endsWait && time > latest) spans.push([latest, Math.min(time, latest + MAX_GAP_MS)]);
    latest = endsWait ? time : Math.max(time, latest ?? time);
  }
  return spans;
}

/** Seconds in which the agent or any sub-agent was working, or null if the log's timestamps show no duration. */
export function workingSeconds({ intent, events }: TaskSegment): number | null {
  const stated = totalOfKnown(responsesOf(events).map((response) => response.turnSeconds ?? null));
  if (stated !== null) return stated;
  // The main thread can go on in another file, whose lines count from 1 again.
  const threads = groupBy(intent ? [intent, ...events] : events, (event) => event.thread ?? event.log);
  const spans = [...threads.values()].flatMap(workingSpans).sort(([a], [b]) => a - b);
  if (spans.length === 0) return null;
  let milliseconds = 0;
  let covered = 0;
  for (const [start, end] of spans) {
    milliseconds += Math.max(0, end - Math.max(start, covered));
    covered = Math.max(covered, end);
  }
  return milliseconds / 1000;
}

export function stepSeconds(step: Step): number | null {
  if (step.time === null || step.endTime === null || waitedForUser(step)) return null;
  return Math.max(0, step.endTime - step.time) / 1000;
}
