import { groupBy } from '../base/group.ts';
import { containsAllWorkOf } from '../metrics/file.ts';
import type { SessionSummary } from '../metrics/schema.ts';

/** Drops each version of a session that another version contains. Of equal versions, the first is kept. */
export function withoutSuperseded<Session extends SessionSummary>(all: Session[]): Session[] {
  const sessions = all.filter(({ is_only_version }) => !is_only_version);
  const laterVersions = new Map(sessions.flatMap((each) => (each.earlier_keys ?? []).map(({ key }) => [key, each])));
  const current = sessions.filter((session) => {
    const later = laterVersions.get(session.session_key);
    return !later || !containsAllWorkOf(later, session);
  });
  const kept = [...groupBy(current, (session) => session.session_key).values()].flatMap((versions) =>
    versions.filter(
      (version, at) =>
        !versions.some(
          (other, otherAt) =>
            otherAt !== at && containsAllWorkOf(other, version) && (otherAt < at || !containsAllWorkOf(version, other)),
        ),
    ),
  );
  const isKept = new Set(kept);
  return all.filter((session) => session.is_only_version || isKept.has(session));
}

function isStreamFormat({ format }: SessionSummary): boolean {
  return format.endsWith('-stream');
}

/**
 * pi's sub-agent plugin keeps a copy of each sub-agent's log, and version 0.1.0 stored those copies as sessions. This
 * captures the folder of the real logs from a copy's path.
 */
const SUB_AGENT_COPY_PATH_REGEX = /^(.+?)(?:[\\/]\d{4}-[^\\/]+Z_[^\\/]+)?[\\/]subagent-artifacts[\\/]/;

export function isSubAgentCopy({ source }: SessionSummary): boolean {
  return source.includes('subagent-artifacts');
}

/** Drops each stored copy of a sub-agent's log if a session from the folder that it was made in is present. */
export function withoutSubAgentCopies<Session extends SessionSummary>(sessions: Session[]): Session[] {
  const folderOfCopy = (session: Session): string | undefined =>
    !session.is_only_version && isSubAgentCopy(session)
      ? SUB_AGENT_COPY_PATH_REGEX.exec(session.source)?.[1]
      : undefined;
  if (!sessions.some(folderOfCopy)) return sessions;
  const folders = new Set(
    sessions.flatMap((each) => (each.format === 'pi' ? each.source.replace(/[\\/][^\\/]+$/, '') : [])),
  );
  return sessions.filter((session) => !folders.has(folderOfCopy(session) ?? ''));
}

/**
 * Drops an agent's streamed CI output if the same session's transcript is present, because the transcript has more
 * detail.
 */
export function withoutStreamCopies<Session extends SessionSummary>(sessions: Session[]): Session[] {
  if (!sessions.some(isStreamFormat)) return sessions;
  const nameOf = ({ agent, session_id }: Session): string => `${agent} ${session_id}`;
  const saved = new Set(sessions.filter((session) => !isStreamFormat(session)).map(nameOf));
  return sessions.filter((session) => !isStreamFormat(session) || !saved.has(nameOf(session)));
}
