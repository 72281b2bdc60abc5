import { withoutStreamCopies } from '../analysis/versions.ts';
import { matchesIdOrPrefix } from '../base/digest.ts';
import { errorMessageOf } from '../base/errors.ts';
import { versionIdOf } from '../metrics/file.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { scoreTranscripts } from '../scan/score-many.ts';
import type { DiscoveredFiles } from '../sources/discover.ts';
import { sessionNameOf } from '../sources/folders.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import type { Workspace } from '../workspace/workspace.ts';

export type SessionFiles = Pick<DiscoveredFiles, 'transcripts' | 'metricsFiles' | 'problems'>;

export function hasIdOrKey(session: SessionSummary, reference: string): boolean {
  return (
    matchesIdOrPrefix(session.session_id, reference) ||
    matchesIdOrPrefix(session.session_key, reference) ||
    (reference.startsWith(session.session_key) && versionIdOf(session) === reference)
  );
}

/** Agents name a log after its session id, sometimes with a timestamp in front. */
function fileNameMatchesId(path: string, reference: string): boolean {
  const name = sessionNameOf(path);
  return [name, name.replace(/^\D*\d{4}-\d\d-\d\dT(?:\d\d-){2}(?:\d\d-(?:\d{3}Z_)?)?/, '')].some((id) =>
    matchesIdOrPrefix(id, reference),
  );
}

export function isNamedAfterId({ path, part }: Transcript, reference: string): boolean {
  return fileNameMatchesId(part?.id ?? path, reference);
}

/** Streamed output and copies can repeat a session's id. The id then means the log that is named after it. */
export function preferOwnLogs(sessions: SessionSummary[]): SessionSummary[] {
  const saved = withoutStreamCopies(sessions);
  const named = saved.filter(({ source, session_id }) => fileNameMatchesId(source, session_id));
  const keys = new Set((named.length > 0 ? named : saved).map(({ session_key }) => session_key));
  return saved.filter(({ session_key }) => keys.has(session_key));
}

/** The sessions in these files that have this id or key. Files that cannot be read are added to `problems`. */
export async function findSessionsInFiles(
  reference: string,
  { transcripts, metricsFiles, problems }: SessionFiles,
  workspace: Workspace,
  choice: SettingsChoice,
): Promise<SessionMetrics[]> {
  const found: SessionMetrics[] = [];
  const search = async (some: Transcript[]): Promise<void> => {
    for await (const { metrics } of scoreTranscripts(some, workspace, problems, choice))
      if (metrics?.task_metrics.length && hasIdOrKey(metrics, reference)) found.push(metrics);
  };
  // Scoring is slow, so the other transcripts are read only if no file name gives the session.
  await search(transcripts.filter((each) => isNamedAfterId(each, reference)));
  if (found.length === 0) await search(transcripts.filter((each) => !isNamedAfterId(each, reference)));
  for (const path of metricsFiles) {
    try {
      const metrics = readMetricsFile(path);
      if (hasIdOrKey(metrics, reference)) found.push(workspace.store.withoutForgotten(metrics));
    } catch (error) {
      problems.push({ path, message: errorMessageOf(error) });
    }
  }
  return found;
}
