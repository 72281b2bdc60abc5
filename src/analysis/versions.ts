import { groupBy } from '../base/group.ts';
import { containsSession } from '../metrics/file.ts';
import type { SessionSummary } from '../metrics/schema.ts';

/** Drops every version of a session that an earlier or fuller one in the list contains. */
export function withoutSuperseded(sessions: SessionSummary[]): SessionSummary[] {
  return [...groupBy(sessions, (session) => session.session_key).values()].flatMap((versions) =>
    versions.filter(
      (version, at) =>
        !versions.some(
          (other, otherAt) =>
            otherAt !== at && containsSession(other, version) && (otherAt < at || !containsSession(version, other)),
        ),
    ),
  );
}

function isStream({ format }: SessionSummary): boolean {
  return format?.endsWith('-stream') ?? false;
}

/** What an agent printed in a CI job gives way to its own transcript of that session, which has more. */
export function withoutStreamCopies<Session extends SessionSummary>(sessions: Session[]): Session[] {
  if (!sessions.some(isStream)) return sessions;
  const nameOf = ({ agent, session_id }: Session): string => `${agent} ${session_id}`;
  const saved = new Set(sessions.filter((session) => !isStream(session)).map(nameOf));
  return sessions.filter((session) => !isStream(session) || !saved.has(nameOf(session)));
}
