import { withoutStreamCopies } from '../analysis/versions.ts';
import { UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { matchesIdOrPrefix } from '../base/id-prefix.ts';
import { versionIdOf } from '../metrics/file.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { sessionNameOf } from '../sources/folders.ts';

const MAX_MATCHES_LISTED = 3;

/** Agents name a log after its session id, sometimes with a timestamp in front. */
export function fileNameMatchesId(path: string, reference: string): boolean {
  const name = sessionNameOf(path);
  return [name, name.replace(/^\D*\d{4}-\d\d-\d\dT(?:\d\d-){2}(?:\d\d-(?:\d{3}Z_)?)?/, '')].some((id) =>
    matchesIdOrPrefix(id, reference),
  );
}

/** Streamed output and copies can repeat a session's id. The id then means the log that is named after it. */
function preferOwnLogs<Session extends SessionSummary>(sessions: Session[]): Session[] {
  const saved = withoutStreamCopies(sessions);
  const named = saved.filter(({ source, session_id }) => fileNameMatchesId(source, session_id));
  const keys = new Set((named.length > 0 ? named : saved).map(({ session_key }) => session_key));
  return saved.filter(({ session_key }) => keys.has(session_key));
}

export interface FindOptions {
  /** The reference as an absolute path, if it may be the path of a transcript. */
  path?: string;
  /** Counts a copy as a match of its own, for a command that must not act on the wrong one. */
  withCopies?: boolean;
}

/**
 * The sessions that a reference means. The first of these that matches any decides: a whole id, key or version id, the
 * transcript's path, and the start of an id or key.
 */
export function matchSessions<Session extends SessionSummary>(
  reference: string,
  sessions: Session[],
  { path, withCopies }: FindOptions = {},
): Session[] {
  const tests: ((session: Session) => boolean)[] = [
    (each) =>
      each.session_id === reference ||
      each.session_key === reference ||
      (reference.startsWith(each.session_key) && versionIdOf(each) === reference),
    (each) => path !== undefined && each.source === path,
    (each) => matchesIdOrPrefix(each.session_id, reference) || matchesIdOrPrefix(each.session_key, reference),
    (each) => reference.startsWith(each.session_key) && versionIdOf(each).startsWith(reference),
  ];
  for (const test of tests) {
    const matching = sessions.filter(test);
    if (matching.length === 0) continue;
    if (withCopies) return matching;
    const own = new Set([...groupBy(matching, ({ session_id }) => session_id).values()].flatMap(preferOwnLogs));
    return matching.filter((each) => own.has(each));
  }
  return [];
}

/** Throws unless these are all versions of one session. */
export function requireOneSession<Session extends SessionSummary>(reference: string, versions: Session[]): Session[] {
  const sessions = [...groupBy(versions, ({ session_key }) => session_key)];
  if (sessions.length <= 1) return versions;
  const listed = sessions.slice(0, MAX_MATCHES_LISTED).map(([key, [first]]) => `${key} (${first?.source})`);
  const more = sessions.length > MAX_MATCHES_LISTED ? ', …' : '';
  throw new UserError(
    `${reference}: matches ${plural(sessions.length, 'session')}; give the key or path of one: ${listed.join(', ')}${more}`,
  );
}

/** The versions of the session that a reference means, longest first. Throws if it means several sessions. */
export function findVersions<Session extends SessionSummary>(
  reference: string,
  sessions: Session[],
  options?: FindOptions,
): Session[] {
  return requireOneSession(reference, matchSessions(reference, sessions, options)).sort(
    (a, b) => b.totals.records - a.totals.records,
  );
}
