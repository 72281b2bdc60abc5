import { groupBy } from '../base/group.ts';
import { responsesOf, type Session, type SessionEvent, type Step, startsTurn, stepsOf } from '../session/session.ts';
import { keysAsPart, withoutReplay } from './copies.ts';
import { RecordCounter } from './input/record-counter.ts';

/** A sub-agent's own log, read as a session. */
export interface SubAgentSession {
  session: Session;
  /** Its file, in the form used by `EventLocation.log`. */
  log: string | null;
  /** The step that started it, if known. */
  starter?: Step;
}

export function markMissingSubAgentLogs(steps: Step[], hasLog: (step: Step) => boolean): void {
  for (const step of steps) step.lacksSubAgentLog = step.toolKind === 'agent' && step.status === 'ok' && !hasLog(step);
}

/** Finds which task was running at a given time, for logs that do not link a sub-agent to its step. */
export function lastEventBefore(events: SessionEvent[], time: number | null): SessionEvent | undefined {
  return events.findLast(
    (event) =>
      (event.kind === 'step' || event.kind === 'response' || event.kind === 'prompt') &&
      (event.time ?? 0) <= (time ?? Number.POSITIVE_INFINITY),
  );
}

/**
 * Splits a sub-agent's events into turns. Its prompts and interruptions do not come from the user, so prompts become
 * `idle` markers and interruptions are dropped.
 */
function splitIntoTurns({ session, log }: SubAgentSession): SessionEvent[][] {
  const turns: SessionEvent[][] = [];
  for (const event of session.events) {
    const { line, time } = event;
    const location = { line, time, thread: event.thread ?? session.id, log: event.log ?? log };
    if (startsTurn(event) || turns.length === 0) turns.push([]);
    if (event.kind === 'prompt') turns.at(-1)?.push({ kind: 'idle', ...location });
    if (/^(?:step|response|compaction|idle)$/.test(event.kind)) turns.at(-1)?.push(Object.assign(event, location));
  }
  return turns;
}

/** Inserts each sub-agent's first turn after the step that started it, and its later turns by their timestamps. */
export function withSubAgents(parent: Session, logs: SubAgentSession[]): Session {
  const known = new Set([...responsesOf(parent.events), ...parent.overhead].map(({ id }) => id));
  const subAgents = logs.map((each) => ({ ...each, session: withoutReplay(each.session, known) }));
  const earlierKeys = [...parent.earlierKeys, ...subAgents.flatMap(({ session }) => keysAsPart(session))];
  const unclaimed = new Set(stepsOf(parent.events).filter((step) => step.toolKind === 'agent'));
  const starters = [...unclaimed];
  const placed = subAgents.flatMap((subAgent) =>
    splitIntoTurns(subAgent).map((events, at) => {
      const time = events[0]?.time ?? null;
      if (at > 0 && time !== null) return { events, after: lastEventBefore(parent.events, time) };
      const starter =
        subAgent.starter ??
        starters.find((step) => step.output.includes(subAgent.session.id)) ??
        (time === null ? [...unclaimed][0] : [...unclaimed].findLast((step) => (step.time ?? 0) <= time));
      if (starter) unclaimed.delete(starter);
      return { events, after: starter ?? lastEventBefore(parent.events, time) };
    }),
  );
  markMissingSubAgentLogs(starters, (step) => !unclaimed.has(step));
  if (subAgents.length === 0) return parent;

  const following = groupBy(placed, ({ after }) => after ?? parent.events.at(-1));
  const counter = new RecordCounter();
  counter.mergeCounts(parent);
  for (const { session, log } of subAgents) counter.mergeCounts(session, log);
  return {
    ...parent,
    events: parent.events.flatMap((event) => [event, ...(following.get(event) ?? []).flatMap(({ events }) => events)]),
    overhead: [...parent.overhead, ...subAgents.flatMap(({ session }) => session.overhead)],
    earlierKeys,
    guidance: [...parent.guidance, ...subAgents.flatMap(({ session }) => session.guidance)],
    ...counter.counts(),
  };
}

/** Like `withSubAgents`, for nested sub-agents that name their parents. */
export function withNestedSubAgents(parent: Session, descendants: SubAgentSession[]): Session {
  const children = groupBy(descendants, ({ session }) => session.parentId);
  const attachChildren = (session: Session): Session => {
    const own = children.get(session.id) ?? [];
    children.delete(session.id);
    return withSubAgents(
      session,
      own.map((child) => ({ ...child, session: attachChildren(child.session) })),
    );
  };
  const whole = attachChildren(parent);
  // Count the damaged lines of unattached logs too, because the damaged record may be the one that names the parent.
  const counter = new RecordCounter();
  counter.mergeCounts(whole);
  for (const { session, log } of [...children.values()].flat())
    counter.mergeCounts({ ...session, records: 0, unknownRecords: {} }, log);
  return { ...whole, ...counter.counts() };
}
