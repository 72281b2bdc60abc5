import { existsSync } from 'node:fs';
import { causeOf, type FileProblem } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { contains, summaryOf } from '../metrics/file.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredSession } from '../store/store.ts';
import { findInputs } from './inputs.ts';
import { remainingTranscripts } from './lookup.ts';
import { record, type Scored, scanStamp, scoreEach, warnIfDeaf } from './score-many.ts';
import type { Workspace } from './workspace.ts';

/** The sessions that a report covers, under the current weights, baselines and labels. */
export interface Collection {
  sessions: SessionSummary[];
  /** One of `sessions` with its steps, which few reports need and the index does not hold. */
  whole(session: SessionSummary): SessionMetrics;
  /** The same session as it was found, with its text and its own scores. */
  originOf(session: SessionSummary): Found;
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
  notes: string[];
}

/** A session's summary, and the way to the rest of it. */
interface Found {
  summary: SessionSummary;
  load(): SessionMetrics;
}

function inMemory(metrics: SessionMetrics): Found {
  return { summary: summaryOf(metrics), load: () => metrics };
}

function inFile({ path, summary }: StoredSession): Found {
  return { summary, load: () => readMetricsFile(path) };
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

async function scoreInMemory(transcripts: Transcript[], workspace: Workspace, errors: FileProblem[]): Promise<Found[]> {
  const sessions: SessionMetrics[] = [];
  for await (const { metrics } of scoreEach(transcripts, workspace, errors)) if (metrics) sessions.push(metrics);
  warnIfDeaf(sessions, workspace);
  return sessions.map(inMemory);
}

/** The stored sessions that another scorer made, scored again where their transcripts remain. */
async function* scoredAgain(
  stored: SessionSummary[],
  done: Transcript[],
  workspace: Workspace,
  errors: FileProblem[],
): AsyncGenerator<Scored> {
  const keyOf = (session: SessionSummary): string => `${session.session_key} ${session.source}`;
  const upToDate = new Set(stored.filter(({ scorer }) => isUpToDate(scorer, workspace.engine.scorer)).map(keyOf));
  const outdated = stored.filter((session) => !upToDate.has(keyOf(session)));
  const wanted = new Set(outdated.map(keyOf));
  const skipped = new Set(done.map(({ path }) => path));
  const transcripts = remainingTranscripts(outdated).filter(
    (each) => !skipped.has(each.path) && isNew(each, workspace),
  );
  for await (const scored of scoreEach(transcripts, workspace, errors)) {
    // The path may hold a later run by now, which nobody asked to store.
    if (scored.metrics && wanted.has(keyOf(scored.metrics))) yield scored;
  }
}

async function fromStore(workspace: Workspace, scan: boolean, errors: FileProblem[]): Promise<Found[]> {
  const { store, records } = workspace;
  // A run that may not add to the record scores just for itself.
  const unrecorded: SessionMetrics[] = [];
  let recorded = 0;
  const keep = (scored: Scored): void => {
    if (records) record(scored, workspace);
    else if (scored.metrics && !store.isForgotten(scored.metrics)) unrecorded.push(scored.metrics);
  };
  const fresh = scan ? newTranscripts(workspace, errors) : [];
  for await (const scored of scoreEach(fresh, workspace, errors)) keep(scored);
  let stored = store.sessions();
  for await (const scored of scoredAgain(
    stored.sessions.map(({ summary }) => summary),
    fresh,
    workspace,
    errors,
  )) {
    keep(scored);
    recorded += Number(records);
  }
  if (recorded > 0) stored = store.sessions();
  errors.push(...stored.problems);
  warnIfDeaf(unrecorded, workspace);
  return [...unrecorded.map(inMemory), ...stored.sessions.map(inFile)];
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
export async function collectSessions(
  paths: string[],
  { scan = true, text = true }: { scan?: boolean; text?: boolean },
  workspace: Workspace,
): Promise<Collection> {
  const inputs = paths.length > 0 ? findInputs(paths, workspace) : null;
  const errors = [...(inputs?.problems ?? [])];
  const sources = inputs
    ? await scoreInMemory(inputs.transcripts, workspace, errors)
    : await fromStore(workspace, scan, errors);
  for (const path of inputs?.metricsFiles ?? []) {
    try {
      sources.push(inFile({ path, summary: summaryOf(readMetricsFile(path)) }));
    } catch (error) {
      errors.push({ path, message: causeOf(error) });
    }
  }
  const bySummary = new Map(sources.map((each) => [each.summary, each]));
  const found = [...bySummary.keys()];
  if (inputs && found.length === 0 && errors.length === 0) {
    errors.push(
      ...[...inputs.named].map((path) => ({ path, message: 'no transcript with a task, and no metrics file' })),
    );
  }

  const { scorer } = workspace.engine;
  const age = (session: SessionSummary): number => Number(!isUpToDate(session.scorer, scorer));
  const comparable = withoutOutgrown(
    found.filter((session) => isComparable(session.scorer, scorer)).sort((a, b) => age(a) - age(b)),
  );
  const covered = new Set(comparable.map((session) => session.session_key));
  const leftOut = groupBy(
    found.filter((session) => !covered.has(session.session_key)),
    ({ scorer: other }) => `the ${other.profile} profile and embedder ${other.embedder}`,
  );
  // Without text the project's folder stays, for --project to match; no part of a result shows it.
  const shown = <Session extends SessionSummary>(session: Session): Session =>
    text ? workspace.view(session) : { ...withoutText(workspace.view(session)), project_path: session.project_path };
  const origins = new Map(comparable.map((session) => [shown(session), bySummary.get(session)]));
  const originOf = (session: SessionSummary): Found => origins.get(session) as Found;
  return {
    sessions: [...origins.keys()],
    whole: (session) => shown(originOf(session).load()),
    originOf,
    errors,
    complete: !errors.some(({ path }) => inputs?.named.has(path)),
    notes: [...leftOut].map(
      ([how, group]) => `Left out ${plural(group.length, 'session')} scored with ${how}, which cannot be compared.`,
    ),
  };
}
