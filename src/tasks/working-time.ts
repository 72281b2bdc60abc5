import { concatMap } from '../base/concat-map.ts';
import { groupBy } from '../base/group.ts';
import { type Memo, memoise } from '../base/memo.ts';
import { totalOfKnown } from '../base/numbers.ts';
import { getOrCompute } from '../base/once.ts';
import { responsesOf, type SessionEvent, type Step, startsTurn } from '../session/session.ts';
import type { Task } from './task.ts';

/** A longer gap is more likely a permission prompt or a closed laptop than work. */
const MAX_GAP_MS = 300_000;

interface TimePoint {
  line: number;
  time: number | null;
  /** The time before this point was spent waiting for the user. */
  endsWait: boolean;
  turn: number;
}

type Work = Pick<Task, 'intent' | 'events'>;

interface WorkingSpan {
  start: number;
  end: number;
  turn: number;
}

function waitedForUser(step: Step): boolean {
  return step.waitsForUser || step.status === 'rejected';
}

function eventTimePoints(event: SessionEvent, turn: number): TimePoint[] {
  const { line, time } = event;
  const start = { line, time, endsWait: event.kind === 'prompt' || event.kind === 'idle', turn };
  if (event.kind === 'step')
    return [start, { line: event.endLine ?? line, time: event.endTime, endsWait: waitedForUser(event), turn }];
  if (event.kind === 'response') return [start, { line, time: event.endTime, endsWait: false, turn }];
  return event.kind === 'idle' || startsTurn(event) ? [start] : [];
}

/**
 * The periods in which one thread was working. Events stay in log order, and a clock that goes backwards adds no time.
 */
function workingSpans(points: TimePoint[]): WorkingSpan[] {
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
  const threads = new Map<string | null, TimePoint[]>();
  for (const [turn, { intent, events }] of turns.entries()) {
    // The main thread can go on in another file, whose lines count from 1 again.
    for (const event of intent ? [intent, ...events] : events)
      getOrCompute(threads, event.thread ?? event.log, () => []).push(...eventTimePoints(event, turn));
  }
  const milliseconds: (number | null)[] = turns.map(() => null);
  let covered = 0;
  for (const { start, end, turn } of concatMap([...threads.values()], workingSpans).sort((a, b) => a.start - b.start)) {
    milliseconds[turn] = (milliseconds[turn] ?? 0) + Math.max(0, end - Math.max(start, covered));
    covered = Math.max(covered, end);
  }
  return milliseconds.map((each) => each && each / 1000);
}

/** For each turn, the seconds in which the agent or any sub-agent was working. Null if the log shows no duration. */
export function workingSecondsByTurn(turns: Work[], memo?: Memo<Work, (number | null)[]>): (number | null)[] {
  let count = 0;
  const runs = groupBy(turns, ({ intent }) => (intent?.origin === 'aside' ? count : ++count));
  // A change to one turn replaces all the turns after it, so the last turn identifies the run.
  return concatMap([...runs.values()], (run) => memoise(memo, run.at(-1) as Work, null, () => measureRun(run)));
}

export function stepSeconds(step: Step): number | null {
  if (step.time === null || step.endTime === null || waitedForUser(step)) return null;
  return Math.max(0, step.endTime - step.time) / 1000;
}
