import { isUuid } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import { matchesIdOrPrefix } from '../base/id-prefix.ts';
import type { Grade } from '../scoring/grade.ts';
import { responseIdsOf, sessionResponseLists } from './billing.ts';
import type { SessionSummary } from './schema.ts';

/** A tag or grade for a whole session, stored separately from its metrics. */
export interface SessionNote {
  id: string;
  at: string;
  session_id: string;
  /** Null if only the session's id was known, for example because it had just started. */
  session_key: string | null;
  /** Distinguishes two runs that started identically and therefore share a key. */
  last_response: string | null;
}

export interface CategoryTagNote extends SessionNote {
  /** Null removes an earlier tag. */
  category: string | null;
}

export interface JudgeRequestCost {
  /** Null if the server does not report it. */
  input_tokens: number | null;
  output_tokens: number | null;
  seconds: number;
}

export interface GradeNote extends SessionNote {
  judge: string;
  /**
   * `brief` is a hash of the judge, its instructions and the standing goals. `asked` is a hash of `brief` and the
   * session's digest.
   */
  brief: string;
  asked: string;
  /** Null after a refusal or a bad reply. */
  grade: Grade | null;
  /** Null if a stored answer to the same question was reused. */
  cost: JudgeRequestCost | null;
}

export function sessionNoteIdFields(session: SessionSummary): Omit<SessionNote, 'id' | 'at'> {
  const { session_id, session_key, task_metrics } = session;
  return { session_id, session_key, last_response: responseIdsOf(task_metrics.at(-1)?.responses ?? []).at(-1) ?? null };
}

/**
 * Matches by key, or by id if the record has no key. Only UUIDs match by prefix, so `run-1` does not match `run-10`.
 */
export function refersToSession(
  record: { session_key: string | null; session_id: string | null },
  session: SessionSummary,
): boolean {
  const { session_key: key, session_id: id } = record;
  if (key !== null) return key === session.session_key;
  return (
    id === session.session_id ||
    (id !== null && isUuid(session.session_id) && matchesIdOrPrefix(session.session_id, id))
  );
}

/** Maps each session to the newest note about it. `notes` must be sorted oldest first. */
export function newestNoteBySession<Each extends SessionNote>(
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
      if (isUnambiguous || sessionResponseLists(session).flatMap(responseIdsOf).includes(last_response))
        newest.set(session, note);
    }
  }
  return newest;
}
