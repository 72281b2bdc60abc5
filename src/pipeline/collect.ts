import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { type Reach, withinReach } from '../analysis/reach.ts';
import { withoutOutgrown, withoutStreamCopies } from '../analysis/versions.ts';
import { causeOf, type FileProblem } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { withoutText } from '../metrics/transcript-text.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredOutline, StoredSession } from '../store/session-index.ts';
import { defaultInputs, findInputs } from './inputs.ts';
import { remainingTranscripts } from './lookup.ts';
import { isNew, record, type Scored } from './record.ts';
import { scoreEach, warnIfDeaf } from './score-many.ts';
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

interface CollectOptions {
  scan?: boolean;
  text?: boolean;
  /** Leaves out the stored sessions that cannot bear on a health report of this reach. */
  reach?: Reach;
  /** Takes just these of the stored sessions, as they are, and scores none of them again. */
  only?(outlines: StoredOutline[]): StoredOutline[];
}

/** A session's summary, and the way to the rest of it. */
interface Found {
  summary: SessionSummary;
  load(): SessionMetrics;
}

function inMemory(metrics: SessionMetrics): Found {
  // Packed, a session takes a twentieth of the memory, and most reports never ask for it again.
  const packed = deflateRawSync(JSON.stringify(metrics), { level: 1 }).toString('latin1');
  return {
    summary: summaryOf(metrics),
    load: () => JSON.parse(inflateRawSync(Buffer.from(packed, 'latin1')).toString()),
  };
}

function inFile({ path, summary }: StoredSession): Found {
  return { summary, load: () => readMetricsFile(path) };
}

async function scoreInMemory(transcripts: Transcript[], workspace: Workspace, errors: FileProblem[]): Promise<Found[]> {
  const sessions: Found[] = [];
  for await (const { metrics } of scoreEach(transcripts, workspace, errors))
    if (metrics) sessions.push(inMemory(metrics));
  warnIfDeaf(
    sessions.map(({ summary }) => summary),
    workspace,
  );
  return sessions;
}

/** The stored sessions that another scorer made, scored again where their transcripts remain. */
async function* scoredAgain(
  stored: SessionSummary[],
  done: Transcript[],
  workspace: Workspace,
  errors: FileProblem[],
): AsyncGenerator<Scored> {
  const keyOf = (session: SessionSummary): string => `${session.session_key} ${session.source}`;
  const isCurrent = ({ scorer }: SessionSummary): boolean => isUpToDate(scorer, workspace.engine.scorer);
  if (stored.every(isCurrent)) return;
  const upToDate = new Set(stored.filter(isCurrent).map(keyOf));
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

async function fromStore(
  workspace: Workspace,
  { scan = true, reach, only }: CollectOptions,
  errors: FileProblem[],
): Promise<Found[]> {
  const { store, records } = workspace;
  // A run that may not add to the record scores just for itself.
  const unrecorded: Found[] = [];
  const keepAll = async (batch: AsyncIterable<Scored>): Promise<boolean> => {
    let recorded = false;
    for await (const scored of batch) {
      if (records) recorded = record(scored, workspace) || recorded;
      else if (scored.metrics && !store.isForgotten(scored.metrics.session_key))
        unrecorded.push(inMemory(scored.metrics));
    }
    return recorded;
  };
  let problems: FileProblem[] = [];
  const relisted = (): StoredOutline[] => {
    problems = [];
    return store.outlines(problems);
  };
  const load = (outlines: StoredOutline[]): StoredSession[] =>
    store.index.sessions(only?.(outlines) ?? (reach ? withinReach(outlines, reach) : outlines), problems);

  // Listing comes first, since a metrics file that is lost makes its transcript new again.
  let outlines = relisted();
  const inputs = scan ? defaultInputs(workspace, 'changed') : null;
  errors.push(...(inputs?.problems ?? []));
  const fresh = inputs?.transcripts.filter((transcript) => isNew(transcript, workspace)) ?? [];
  if (await keepAll(scoreEach(fresh, workspace, errors))) outlines = relisted();
  inputs?.noteScanned(errors);
  let stored = load(outlines);
  const summaries = only ? [] : stored.map(({ summary }) => summary);
  if (await keepAll(scoredAgain(summaries, fresh, workspace, errors))) stored = load(relisted());
  errors.push(...problems);
  warnIfDeaf(
    unrecorded.map(({ summary }) => summary),
    workspace,
  );
  return [...unrecorded, ...stored.map(inFile)];
}

/** With paths, just the transcripts and metrics files under them, and nothing is stored. With none, the store. */
export async function collectSessions(
  paths: string[],
  options: CollectOptions,
  workspace: Workspace,
): Promise<Collection> {
  const { text = true } = options;
  const inputs = paths.length > 0 ? await findInputs(paths, workspace) : null;
  const errors = [...(inputs?.problems ?? [])];
  const sources = inputs
    ? await scoreInMemory(inputs.transcripts, workspace, errors)
    : await fromStore(workspace, options, errors);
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
  const origins = new Map(withoutStreamCopies(comparable).map((session) => [shown(session), bySummary.get(session)]));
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
