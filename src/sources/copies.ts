import {
  type EarlierKey,
  type ModelResponse,
  responsesOf,
  type Session,
  type SessionEvent,
  sessionKeyOf,
} from '../session/session.ts';

export type EventPredicate = (event: SessionEvent) => boolean;

const MAX_EARLIER_KEYS = 20;

/** A sub-agent's events follow the step that started it, and are removed with that step. */
function splitEvents(events: SessionEvent[], isRemoved: EventPredicate): Record<'kept' | 'removed', SessionEvent[]> {
  const parts = { kept: [] as SessionEvent[], removed: [] as SessionEvent[] };
  let part = parts.kept;
  for (const event of events) {
    if (event.thread === null) part = isRemoved(event) ? parts.removed : parts.kept;
    part.push(event);
  }
  return parts;
}

/** A session's key depends on its first response. So it had another key for each removed turn that once came first. */
function listEarlierKeys(session: Session, kept: SessionEvent[]): EarlierKey[] {
  const firstKept = kept.find((event) => event.kind === 'response');
  const firsts: ModelResponse[] = [];
  let opensTurn = true;
  for (const event of session.events) {
    if (event === firstKept || firsts.length === MAX_EARLIER_KEYS) break;
    if (event.kind === 'response' && opensTurn) firsts.push(event);
    if (event.kind === 'response' || event.kind === 'prompt') opensTurn = event.kind === 'prompt';
  }
  return [...session.earlierKeys, ...firsts.map((first) => ({ key: sessionKeyOf({ ...session, events: [first] }) }))];
}

/** Removes work that the user rewound or undid. It was still billed, so its responses become overhead. */
export function withoutUndoneWork(session: Session, isUndone: EventPredicate): Session {
  const { kept, removed } = splitEvents(session.events, isUndone);
  const overhead = [...session.overhead, ...responsesOf(removed)];
  return { ...session, events: kept, overhead, earlierKeys: listEarlierKeys(session, kept) };
}

/** Removes history that a fork or an import copied. The log that it came from has that work and its bill. */
export function withoutCopiedHistory(session: Session, isCopy: EventPredicate): Session {
  const { kept } = splitEvents(session.events, isCopy);
  const overhead = session.overhead.filter((response) => !isCopy(response));
  const earlierKeys = listEarlierKeys(session, kept);
  // The copy was written before the session had any work of its own.
  if (kept.length < session.events.length)
    earlierKeys.push({ key: sessionKeyOf({ ...session, events: [], overhead: [] }) });
  return { ...session, events: kept, overhead, earlierKeys };
}

/** A sub-agent that is given its parent's context logs it again. `known` has the ids of the parent's responses. */
export function withoutReplay(subAgent: Session, known: ReadonlySet<string>): Session {
  const end = subAgent.events.findLastIndex((event) =>
    event.kind === 'step' ? known.has(event.responseId) : event.kind === 'response' && known.has(event.id),
  );
  const replayed = new Set(subAgent.events.slice(0, end + 1));
  return end < 0 ? subAgent : withoutCopiedHistory(subAgent, (event) => replayed.has(event));
}

/** The keys that one of a session's logs gets if it is read alone. They become earlier keys of the whole session. */
export function keysAsPart(part: Session): EarlierKey[] {
  const response = (responsesOf(part.events)[0] ?? part.overhead[0])?.id;
  const keys = [{ key: sessionKeyOf(part) }, ...part.earlierKeys];
  return response === undefined ? [] : keys.map((each) => ({ response, ...each }));
}
