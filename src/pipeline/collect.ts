import { existsSync } from 'node:fs';
import { isComparable, rescored } from '../analysis/current-view.ts';
import { causeOf, type FileProblem } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { contains, summaryOf } from '../metrics/file.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { discover } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import { findInputs } from './inputs.ts';
import { record, scanStamp, scoreEach, warnIfDeaf } from './score-many.ts';
import type { Workspace } from './workspace.ts';

/** The sessions that a report covers, under the current weights and baselines. */
export interface Collection {
  sessions: SessionSummary[];
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
  notes: string[];
}

function isNew(transcript: Transcript, workspace: Workspace): boolean {
  return existsSync(transcript.path) && !workspace.store.wasScanned(transcript.path, scanStamp(transcript, workspace));
}

/** The transcripts in the default log folders that have changed since they were last scored. */
function newTranscripts(workspace: Workspace, errors: FileProblem[]): Transcript[] {
  const { transcripts, problems } = findInputs([], workspace);
  errors.push(...problems);
  return transcripts.filter((transcript) => isNew(transcript, workspace));
}

async function scoreInMemory(
  transcripts: Transcript[],
  workspace: Workspace,
  errors: FileProblem[],
): Promise<SessionSummary[]> {
  const sessions: SessionMetrics[] = [];
  for await (const { metrics } of scoreEach(transcripts, workspace, errors)) if (metrics) sessions.push(metrics);
  warnIfDeaf(sessions, workspace);
  return sessions.map(summaryOf);
}

async function fromStore(workspace: Workspace, scan: boolean, errors: FileProblem[]): Promise<SessionSummary[]> {
  if (scan && workspace.records) {
    for await (const scored of scoreEach(newTranscripts(workspace, errors), workspace, errors))
      record(scored, workspace);
  }
  const stored = workspace.store.sessions();
  errors.push(...stored.problems);
  const summaries = stored.sessions.map(({ summary }) => summary);
  if (workspace.records) return summaries;

  // This run may not add to the record, so what is new, or was scored under another profile, is scored just for it.
  const { scorer } = workspace.engine;
  const sources = summaries.filter((summary) => !isComparable(summary, scorer)).map(({ source }) => source);
  const fresh = scan ? newTranscripts(workspace, errors) : [];
  const found = [...fresh, ...discover(sources.filter((source) => existsSync(source))).transcripts];
  const scored = await scoreInMemory([...new Map(found.map((each) => [each.path, each])).values()], workspace, errors);
  return [...scored.filter((session) => !workspace.store.isForgotten(session)), ...summaries];
}

/** Drops every version of a session that an earlier or fuller one in the list contains. */
function withoutOutgrown(sessions: SessionSummary[]): SessionSummary[] {
  return [...groupBy(sessions, (session) => session.session_key).values()].flatMap((versions) =>
    versions.filter(
      (version, at) =>
        !versions.some(
          (other, otherAt) => otherAt !== at && contains(other, version) && (otherAt < at || !contains(version, other)),
        ),
    ),
  );
}

/** With paths, just the transcripts and metrics files under them, and nothing is stored. With none, the store. */
export async function collectSessions(paths: string[], scan: boolean, workspace: Workspace): Promise<Collection> {
  const inputs = paths.length > 0 ? findInputs(paths, workspace) : null;
  const errors = [...(inputs?.problems ?? [])];
  const found = inputs
    ? await scoreInMemory(inputs.transcripts, workspace, errors)
    : await fromStore(workspace, scan, errors);
  for (const path of inputs?.metricsFiles ?? []) {
    try {
      found.push(summaryOf(readMetricsFile(path)));
    } catch (error) {
      errors.push({ path, message: causeOf(error) });
    }
  }
  if (inputs && found.length === 0 && errors.length === 0) {
    errors.push(
      ...[...inputs.named].map((path) => ({ path, message: 'no transcript with a task, and no metrics file' })),
    );
  }

  const { scorer } = workspace.engine;
  const comparable = withoutOutgrown(found.filter((session) => isComparable(session, scorer)));
  const covered = new Set(comparable.map((session) => session.session_key));
  const leftOut = groupBy(
    found.filter((session) => !covered.has(session.session_key)),
    ({ scorer: other }) => `the ${other.profile} profile and embedder ${other.embedder}`,
  );
  return {
    sessions: comparable.map((session) => rescored(session, scorer, workspace.settings.project_aliases)),
    errors,
    complete: !errors.some(({ path }) => inputs?.named.has(path)),
    notes: [...leftOut].map(
      ([how, group]) => `Left out ${plural(group.length, 'session')} scored with ${how}, which cannot be compared.`,
    ),
  };
}
