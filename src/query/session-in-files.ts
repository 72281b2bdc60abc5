import { errorMessageOf } from '../base/errors.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { scoreTranscripts } from '../scan/score-many.ts';
import type { DiscoveredFiles } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fileNameMatchesId, matchSessions } from './find.ts';

export type SessionFiles = Pick<DiscoveredFiles, 'transcripts' | 'metricsFiles' | 'problems'>;

export function isNamedAfterId({ path, part }: Transcript, reference: string): boolean {
  return fileNameMatchesId(part?.id ?? path, reference);
}

function hasIdOrKey(session: SessionSummary, reference: string): boolean {
  return matchSessions(reference, [session]).length > 0;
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
