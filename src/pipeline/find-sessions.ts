import { withinReach } from '../analysis/reach.ts';
import { causeOf, type FileProblem } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { contains } from '../metrics/file.ts';
import { withoutForgotten } from '../metrics/forgotten-text.ts';
import { summaryOf } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { withKeptResults } from '../metrics/test-results.ts';
import type { Discovery } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredOutline, StoredSession } from '../store/session-index.ts';
import { stampOf } from '../store/stamp.ts';
import type { WhoseSettings } from './engines.ts';
import { type CollectOptions, type Findings, type Found, inFile, inMemory } from './found.ts';
import { defaultInputs, findInputs } from './inputs.ts';
import { remainingTranscripts } from './lookup.ts';
import { byNamedPath } from './named-paths.ts';
import { gaveNoMetrics, isNew, nameOf, record, type Scored, scoredWithResults, stampIfThere } from './record.ts';
import { scoreEach, warnIfDeaf } from './score-many.ts';
import { unansweredRuns } from './unanswered.ts';
import type { Workspace } from './workspace.ts';

async function scoreInMemory(
  transcripts: Transcript[],
  whose: WhoseSettings,
  workspace: Workspace,
  errors: FileProblem[],
): Promise<Found[]> {
  const { readings, engines } = workspace;
  const unread = transcripts.filter((transcript) => {
    const { stamp, found } = readings.get(nameOf(transcript)) ?? {};
    const isOutdated = found && !engines.of(found.summary, whose).hasScored(found.summary);
    // A grade can change while its transcript does not.
    return (
      isOutdated ||
      transcript.results !== undefined ||
      stamp !== readingStamp(stampIfThere(transcript, workspace), workspace)
    );
  });
  for (const transcript of unread) readings.delete(nameOf(transcript));
  for await (const { transcript, stamp, metrics } of scoreEach(unread, workspace, errors, whose))
    readings.set(nameOf(transcript), { stamp: readingStamp(stamp, workspace), found: metrics && inMemory(metrics) });
  return transcripts.flatMap((transcript) => readings.get(nameOf(transcript))?.found ?? []);
}

/** A running server must not go on showing what was forgotten meanwhile. */
function readingStamp(stamp: string | null, { store }: Workspace): string {
  return `${stamp} ${store.forgotten().size}`;
}

function inMetricsFile(path: string, workspace: Workspace): Found {
  const { readings, store } = workspace;
  const [stamp, earlier] = [readingStamp(stampOf([path]), workspace), readings.get(path)];
  const forgotten = store.forgotten();
  const load = (): SessionMetrics => withoutForgotten(readMetricsFile(path), forgotten);
  const found = (earlier?.stamp === stamp && earlier.found) || { summary: summaryOf(load()), load };
  readings.set(path, { stamp, found });
  return found;
}

function keyOf(session: SessionSummary): string {
  return `${session.session_key} ${session.source}`;
}

/** The stored sessions that lack what their project's settings now ask for, scored again where their transcripts remain. */
async function* scoredAgain(
  stored: SessionSummary[],
  done: Transcript[],
  workspace: Workspace,
  errors: FileProblem[],
): AsyncGenerator<Scored> {
  const { engines, store, records } = workspace;
  const byState = groupBy(stored, (session) => engines.of(session).hasScored(session));
  const upToDate = new Set(byState.get(true)?.map(keyOf));
  const outdated = byState.get(false)?.filter((session) => !upToDate.has(keyOf(session))) ?? [];
  const byKey = groupBy(outdated, keyOf);
  const engineIds = new Map(outdated.map((session) => [session.source, engines.of(session).id]));
  const skipped = new Set(done.map(({ path }) => path));
  // A transcript that has shrunk leaves its session outdated, and is read only once for each change of settings.
  const attemptOf = (each: Transcript): [string, string] => [
    `${nameOf(each)} again`,
    `${stampIfThere(each, workspace)} ${engineIds.get(each.path)}`,
  ];
  const transcripts = remainingTranscripts(outdated).filter(
    (each) => !skipped.has(each.path) && !store.scans.of(...attemptOf(each)),
  );
  for await (const scored of scoreEach(transcripts, workspace, errors, 'own')) {
    const { metrics, transcript } = scored;
    // The path may hold a later run by now, which nobody asked to store.
    const own = (metrics && byKey.get(keyOf(metrics))) || [];
    if (metrics && own.length > 0) yield scoredWithResults(scored, withKeptResults(metrics, own).test_results);
    const isMended =
      metrics &&
      own.length > 0 &&
      own.every((each) => contains(metrics, each)) &&
      engines.of(metrics).hasScored(metrics);
    if (records && !isMended) store.scans.note(...attemptOf(transcript), { file: null, result_stamp: null });
  }
}

/** The judged sessions as the working folder's settings see them, where their transcripts remain. Nothing is stored. */
export async function underSettingsHere(
  sources: Found[],
  isJudged: (each: Found) => boolean,
  paths: string[],
  workspace: Workspace,
  errors: FileProblem[],
): Promise<Found[]> {
  const { engine, engines } = workspace;
  const wasTried = ({ summary }: Found): boolean => paths.length === 0 && engines.of(summary) === engine;
  const lacking = sources
    .filter((each) => !engine.hasScored(each.summary) && !wasTried(each) && isJudged(each))
    .map(({ summary }) => summary);
  const byKey = groupBy(lacking, keyOf);
  const fresh = new Map<SessionSummary, Found>();
  for await (const { metrics } of scoreEach(remainingTranscripts(lacking), workspace, errors, 'here')) {
    for (const session of (metrics && byKey.get(keyOf(metrics))) || [])
      if (metrics && contains(metrics, session)) fresh.set(session, inMemory(withKeptResults(metrics, [session])));
  }
  return sources.map((each) => fresh.get(each.summary) ?? each);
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
      if (records) recorded = (await record(scored, workspace, errors)) !== null || recorded;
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
  if (!records) for (const found of await scoreInMemory(fresh, 'own', workspace, errors)) unrecorded.push(found);
  else if (await keepAll(scoreEach(fresh, workspace, errors, 'own'))) outlines = relisted();
  inputs?.noteScanned(errors);
  let stored = load(outlines);
  const summaries = only ? [] : stored.map(({ summary }) => summary);
  if (await keepAll(scoredAgain(summaries, fresh, workspace, errors))) stored = load(relisted());
  errors.push(...problems);
  const wanted = unrecorded.filter(({ summary }) => !store.isForgotten(summary));
  warnIfDeaf(
    wanted.map(({ summary }) => summary),
    workspace,
  );
  return [...wanted, ...stored.map(inFile)];
}

async function fromPaths(
  inputs: Discovery,
  workspace: Workspace,
  errors: FileProblem[],
): Promise<Pick<Findings, 'sources' | 'named'>> {
  const scored = await scoreInMemory(inputs.transcripts, 'here', workspace, errors);
  warnIfDeaf(
    scored.map(({ summary }) => summary),
    workspace,
  );
  const placed = scored.map((found) => ({ path: found.summary.source, found }));
  for (const path of inputs.metricsFiles) {
    try {
      placed.push({ path, found: inMetricsFile(path, workspace) });
    } catch (error) {
      errors.push({ path, message: causeOf(error) });
    }
  }
  if (placed.length === 0 && errors.length === 0)
    errors.push(
      ...[...inputs.named].map((path) => ({ path, message: 'no transcript with a task, and no metrics file' })),
    );
  const withTasks = placed.filter(({ found }) => found.summary.task_metrics.length > 0);
  const named = [...byNamedPath(inputs, withTasks, ({ path }) => path)].map(
    ([path, own]) => [path, own.map(({ found }) => found.summary)] as const,
  );
  return { sources: placed.map(({ found }) => found), named: new Map(named) };
}

/** Reads and scores whatever has to be. */
export async function findSessions(paths: string[], options: CollectOptions, workspace: Workspace): Promise<Findings> {
  const inputs = paths.length > 0 ? await findInputs(paths, workspace) : null;
  const errors = [...(inputs?.problems ?? [])];
  const found = inputs
    ? await fromPaths(inputs, workspace, errors)
    : { sources: await fromStore(workspace, options, errors), named: new Map() };
  const unanswered: Findings['unanswered'] = (filters, isInWindow, allows) => {
    if (!inputs && options.scan === false) return [];
    const { transcripts, emptyLogs } = inputs ?? defaultInputs(workspace, 'all');
    const empty = transcripts.filter((transcript) => gaveNoMetrics(transcript, workspace));
    return unansweredRuns(
      empty,
      emptyLogs,
      { onlyScripted: !inputs, filters, allows, isInWindow: inputs ? undefined : isInWindow },
      workspace,
    );
  };
  return { ...found, errors, complete: !errors.some(({ path }) => inputs?.named.has(path)), unanswered };
}
