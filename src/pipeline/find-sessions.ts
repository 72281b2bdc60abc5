import { withinReach } from '../analysis/reach.ts';
import { causeOf, type FileProblem } from '../base/errors.ts';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import { isUpToDate } from '../metrics/scorer.ts';
import { withKeptResults } from '../metrics/test-results.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredOutline, StoredSession } from '../store/session-index.ts';
import { stampOf } from '../store/stamp.ts';
import { type CollectOptions, type Findings, type Found, inFile, inMemory } from './found.ts';
import { defaultInputs, findInputs } from './inputs.ts';
import { remainingTranscripts } from './lookup.ts';
import { gaveNoMetrics, isNew, nameOf, record, type Scored, scoredWithResults, stampIfThere } from './record.ts';
import { scoreEach, warnIfDeaf } from './score-many.ts';
import { unansweredRuns } from './unanswered.ts';
import type { Workspace } from './workspace.ts';

async function scoreInMemory(transcripts: Transcript[], workspace: Workspace, errors: FileProblem[]): Promise<Found[]> {
  const { readings } = workspace;
  const unread = transcripts.filter((transcript) => {
    const earlier = readings.get(nameOf(transcript));
    // A grade can change while its transcript does not.
    return !earlier || transcript.results !== undefined || earlier.stamp !== stampIfThere(transcript, workspace);
  });
  for (const transcript of unread) readings.delete(nameOf(transcript));
  for await (const { transcript, stamp, metrics } of scoreEach(unread, workspace, errors))
    readings.set(nameOf(transcript), { stamp, found: metrics && inMemory(metrics) });
  return transcripts.flatMap((transcript) => readings.get(nameOf(transcript))?.found ?? []);
}

function inMetricsFile(path: string, { readings }: Workspace): Found {
  const [stamp, earlier] = [stampOf([path]), readings.get(path)];
  const found =
    (earlier?.stamp === stamp && earlier.found) || inFile({ path, summary: summaryOf(readMetricsFile(path)) });
  readings.set(path, { stamp, found });
  return found;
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
    if (scored.metrics && wanted.has(keyOf(scored.metrics)))
      yield scoredWithResults(scored, withKeptResults(scored.metrics, outdated).test_results);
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
      else if (scored.metrics) unrecorded.push(inMemory(scored.metrics));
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
  if (!records) for (const found of await scoreInMemory(fresh, workspace, errors)) unrecorded.push(found);
  else if (await keepAll(scoreEach(fresh, workspace, errors))) outlines = relisted();
  inputs?.noteScanned(errors);
  let stored = load(outlines);
  const summaries = only ? [] : stored.map(({ summary }) => summary);
  if (await keepAll(scoredAgain(summaries, fresh, workspace, errors))) stored = load(relisted());
  errors.push(...problems);
  const wanted = unrecorded.filter(({ summary }) => !store.isForgotten(summary.session_key));
  warnIfDeaf(
    wanted.map(({ summary }) => summary),
    workspace,
  );
  return [...wanted, ...stored.map(inFile)];
}

/** Reads and scores whatever has to be. */
export async function findSessions(paths: string[], options: CollectOptions, workspace: Workspace): Promise<Findings> {
  const inputs = paths.length > 0 ? await findInputs(paths, workspace) : null;
  const errors = [...(inputs?.problems ?? [])];
  const sources = inputs
    ? await scoreInMemory(inputs.transcripts, workspace, errors)
    : await fromStore(workspace, options, errors);
  if (inputs)
    warnIfDeaf(
      sources.map(({ summary }) => summary),
      workspace,
    );
  for (const path of inputs?.metricsFiles ?? []) {
    try {
      sources.push(inMetricsFile(path, workspace));
    } catch (error) {
      errors.push({ path, message: causeOf(error) });
    }
  }
  if (inputs && sources.length === 0 && errors.length === 0) {
    errors.push(
      ...[...inputs.named].map((path) => ({ path, message: 'no transcript with a task, and no metrics file' })),
    );
  }
  const unanswered: Findings['unanswered'] = (filters, isInWindow) => {
    if (!inputs && options.scan === false) return [];
    const { transcripts, emptyLogs } = inputs ?? defaultInputs(workspace, 'all');
    const empty = transcripts.filter((transcript) => gaveNoMetrics(transcript, workspace));
    return unansweredRuns(
      empty,
      emptyLogs,
      { onlyScripted: !inputs, filters, isInWindow: inputs ? undefined : isInWindow },
      workspace,
    );
  };
  return { sources, errors, complete: !errors.some(({ path }) => inputs?.named.has(path)), unanswered };
}
