import { isUuid, matchesId } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import type { Grade } from '../scoring/grade.ts';
import { responseIdsOf, responsesIn } from './billing.ts';
import type { SessionSummary } from './schema.ts';

/** Something that was said about a whole session, and is kept apart from its metrics. */
export interface SessionNote {
  id: string;
  at: string;
  session_id: string;
  /** Null for a session that was known only by its id, as one that has just begun is. */
  session_key: string | null;
  /** Tells two runs apart that began alike, and so have one key. */
  last_response: string | null;
}

export interface Tag extends SessionNote {
  /** Null takes an earlier tag back. */
  category: string | null;
}

export interface RequestCost {
  /** Null where the server does not say. */
  input_tokens: number | null;
  output_tokens: number | null;
  seconds: number;
}

export interface Grading extends SessionNote {
  judge: string;
  /** Hashes: of the judge with its instructions and the standing goals, and of that with the session's digest. */
  brief: string;
  asked: string;
  /** Null after a refusal or a bad reply. */
  grade: Grade | null;
  /** Null where an earlier answer to the same question was used. */
  cost: RequestCost | null;
}

export function sessionNoteTarget(session: SessionSummary): Omit<SessionNote, 'id' | 'at'> {
  const { session_id, session_key, task_metrics } = session;
  return { session_id, session_key, last_response: responseIdsOf(task_metrics.at(-1)?.responses ?? []).at(-1) ?? null };
}

/** By its key or, where it has none, by its id. Only a UUID can be cut short: `run-1` is no name for `run-10`. */
export function refersToSession(
  record: { session_key: string | null; session_id: string | null },
  session: SessionSummary,
): boolean {
  const { session_key: key, session_id: id } = record;
  if (key !== null) return key === session.session_key;
  return id === session.session_id || (id !== null && isUuid(session.session_id) && matchesId(session.session_id, id));
}

/** Each session's newest mark. Marks come oldest first. */
export function newestSessionNotes<Each extends SessionNote>(
  notes: Each[],
  sessions: SessionSummary[],
): Map<SessionSummary, Each> {
  const byKey = groupBy(sessions, ({ session_key }) => session_key);
  const byId = groupBy(sessions, ({ session_id }) => session_id);
  const newest = new Map<SessionSummary, Each>();
  for (const note of notes) {
    const { session_id, session_key, last_response } = note;
    const candidates = (session_key === null ? byId.get(session_id) : byKey.get(session_key)) ?? [];
    for (const session of candidates) {
      const isUnambiguous = candidates.length === 1 || last_response === null;
      if (isUnambiguous || responsesIn(session).flatMap(responseIdsOf).includes(last_response))
        newest.set(session, note);
    }
  }
  return newest;
}
