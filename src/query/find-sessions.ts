import { errorMessageOf, type FileProblem } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { containsAllWorkOf, sessionKeysOf } from '../metrics/file.ts';
import { withoutForgotten } from '../metrics/forgotten-text.ts';
import { toSessionSummary } from '../metrics/packing.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { withStoredTestResults } from '../metrics/test-results.ts';
import { findDefaultInputs, findInputs } from '../scan/inputs.ts';
import { groupByGivenPath } from '../scan/named-paths.ts';
import { scoreTranscripts, warnIfNoSignals } from '../scan/score-many.ts';
import {
  attachTestResults,
  gaveNoMetrics,
  needsScoring,
  type ScoredTranscript,
  storeScored,
  transcriptKey,
  tryScanFingerprint,
} from '../scan/store-scored.ts';
import { findUnansweredRuns } from '../scan/unanswered.ts';
import type { DiscoveredFiles } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { fileFingerprint } from '../store/fingerprint.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import { createMemoryHandle, createStoredSessionHandle, type SessionHandle } from '../store/session-handle.ts';
import type { StoredOutline, StoredSession } from '../store/session-index.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { CollectOptions, SessionSearchResult } from './collect-options.ts';
import { findSurvivingTranscripts } from './lookup.ts';
import { pickOutlinesForReport } from './needed-sessions.ts';

async function scoreInMemory(
  transcripts: Transcript[],
  choice: SettingsChoice,
  workspace: Workspace,
  errors: FileProblem[],
): Promise<SessionHandle[]> {
  const { readCache, engines } = workspace;
  const unread = transcripts.filter((transcript) => {
    const { fingerprint, found } = readCache.get(transcriptKey(transcript)) ?? {};
    const isOutdated = found && !engines.forSession(found.summary, choice).hasScored(found.summary);
    // A benchmark's results can change while the transcript stays the same.
    return (
      isOutdated ||
      transcript.results !== undefined ||
      fingerprint !== cacheFingerprint(tryScanFingerprint(transcript, workspace), workspace)
    );
  });
  for (const transcript of unread) readCache.delete(transcriptKey(transcript));
  for await (const { transcript, fingerprint, metrics } of scoreTranscripts(unread, workspace, errors, choice))
    readCache.set(transcriptKey(transcript), {
      fingerprint: cacheFingerprint(fingerprint, workspace),
      found: metrics && createMemoryHandle(metrics),
    });
  return transcripts.flatMap((transcript) => readCache.get(transcriptKey(transcript))?.found ?? []);
}

/** Includes the number of forgotten ids, so that a running server stops showing newly forgotten text. */
function cacheFingerprint(fingerprint: string | null, { store }: Workspace): string {
  return `${fingerprint} ${store.forgottenHashes().size}`;
}

function loadMetricsFile(path: string, workspace: Workspace): SessionHandle {
  const { readCache, store } = workspace;
  const [fingerprint, earlier] = [cacheFingerprint(fileFingerprint([path]), workspace), readCache.get(path)];
  const forgotten = store.forgottenHashes();
  const load = (): SessionMetrics => withoutForgotten(readMetricsFile(path), forgotten);
  const found = (earlier?.fingerprint === fingerprint && earlier.found) || { summary: toSessionSummary(load()), load };
  readCache.set(path, { fingerprint, found });
  return found;
}

function sessionSourceKey(session: SessionSummary): string {
  return `${session.session_key} ${session.source}`;
}

/** The stored sessions that these new metrics come from the same transcript as, under any of their keys. */
function findStoredOf(metrics: SessionMetrics | null, bySourceKey: Map<string, SessionSummary[]>): SessionSummary[] {
  return metrics ? sessionKeysOf(metrics).flatMap((key) => bySourceKey.get(`${key} ${metrics.source}`) ?? []) : [];
}

/** Rescores stored sessions that are outdated under their project's current settings, if their transcripts exist. */
async function* rescoreOutdated(
  stored: SessionSummary[],
  done: Transcript[],
  workspace: Workspace,
  errors: FileProblem[],
): AsyncGenerator<ScoredTranscript> {
  const { engines, store, storesMetrics } = workspace;
  const byState = groupBy(stored, (session) => engines.forSession(session).hasScored(session));
  const upToDate = new Set(byState.get(true)?.map(sessionSourceKey));
  const outdated = byState.get(false)?.filter((session) => !upToDate.has(sessionSourceKey(session))) ?? [];
  const byKey = groupBy(outdated, sessionSourceKey);
  const engineIds = new Map(outdated.map((session) => [session.source, engines.forSession(session).id]));
  const skipped = new Set(done.map(({ path }) => path));
  // If a transcript has shrunk, its session stays outdated. Record the attempt so it runs once per settings change.
  const attemptOf = (each: Transcript): [string, string] => [
    `${transcriptKey(each)} again`,
    `${tryScanFingerprint(each, workspace)} ${engineIds.get(each.path)}`,
  ];
  const transcripts = findSurvivingTranscripts(outdated).filter(
    (each) => !skipped.has(each.path) && !store.scans.findScan(...attemptOf(each)),
  );
  for await (const scored of scoreTranscripts(transcripts, workspace, errors, 'own')) {
    const { metrics, transcript } = scored;
    // The file may now contain a later run, which the user did not ask to store.
    const own = findStoredOf(metrics, byKey);
    if (metrics && own.length > 0) yield attachTestResults(scored, withStoredTestResults(metrics, own).test_results);
    const isNowUpToDate =
      metrics &&
      own.length > 0 &&
      own.every((each) => containsAllWorkOf(metrics, each)) &&
      engines.forSession(metrics).hasScored(metrics);
    if (storesMetrics && !isNowUpToDate)
      store.scans.recordScan(...attemptOf(transcript), { file: null, result_stamp: null });
  }
}

/** Rescores the judged sessions with the working folder's settings, if their transcripts exist. Stores nothing. */
export async function rescoreWithLocalSettings(
  sources: SessionHandle[],
  isJudged: (each: SessionHandle) => boolean,
  paths: string[],
  workspace: Workspace,
  errors: FileProblem[],
): Promise<SessionHandle[]> {
  const { engine, engines } = workspace;
  const wasTried = ({ summary }: SessionHandle): boolean =>
    paths.length === 0 && engines.forSession(summary) === engine;
  const toRescore = sources
    .filter((each) => !engine.hasScored(each.summary) && !wasTried(each) && isJudged(each))
    .map(({ summary }) => summary);
  const byKey = groupBy(toRescore, sessionSourceKey);
  const fresh = new Map<SessionSummary, SessionHandle>();
  for await (const { metrics } of scoreTranscripts(findSurvivingTranscripts(toRescore), workspace, errors, 'here')) {
    for (const session of findStoredOf(metrics, byKey))
      if (metrics && containsAllWorkOf(metrics, session))
        fresh.set(session, createMemoryHandle(withStoredTestResults(metrics, [session])));
  }
  return sources.map((each) => fresh.get(each.summary) ?? each);
}

async function scanAndLoadStored(
  workspace: Workspace,
  { scan = true, reportQuery, only }: CollectOptions,
  errors: FileProblem[],
): Promise<SessionHandle[]> {
  const { store, storesMetrics, projects } = workspace;
  // A run that may not store metrics keeps its results in memory.
  const unstored: SessionHandle[] = [];
  const storeAll = async (batch: AsyncIterable<ScoredTranscript>): Promise<boolean> => {
    let hasStored = false;
    for await (const scored of batch) {
      if (storesMetrics) hasStored = (await storeScored(scored, workspace, errors)) !== null || hasStored;
      else if (scored.metrics) unstored.push(createMemoryHandle(scored.metrics));
    }
    return hasStored;
  };
  let problems: FileProblem[] = [];
  const listOutlines = (): StoredOutline[] => {
    problems = [];
    const listed = store.outlines(problems);
    projects.addOutlines(listed);
    return listed;
  };
  const load = (outlines: StoredOutline[]): StoredSession[] =>
    store.index.sessions(
      only?.(outlines) ?? (reportQuery ? pickOutlinesForReport(outlines, reportQuery) : outlines),
      problems,
    );

  // List the store first, because a missing metrics file means that its transcript must be scored again.
  let outlines = listOutlines();
  const inputs = scan ? findDefaultInputs(workspace, 'changed') : null;
  errors.push(...(inputs?.problems ?? []));
  const fresh = inputs?.transcripts.filter((transcript) => needsScoring(transcript, workspace)) ?? [];
  if (!storesMetrics) for (const found of await scoreInMemory(fresh, 'own', workspace, errors)) unstored.push(found);
  else if (await storeAll(scoreTranscripts(fresh, workspace, errors, 'own'))) outlines = listOutlines();
  inputs?.markScanned(errors);
  const addUnstoredProjects = (): SessionHandle[] => {
    const kept = unstored.filter(({ summary }) => !store.isForgotten(summary));
    projects.addSessions(kept.map(({ summary }) => summary));
    return kept;
  };
  addUnstoredProjects();
  let stored = load(outlines);
  const summaries = only ? [] : stored.map(({ summary }) => summary);
  if (await storeAll(rescoreOutdated(summaries, fresh, workspace, errors))) stored = load(listOutlines());
  errors.push(...problems);
  const wanted = addUnstoredProjects();
  warnIfNoSignals(
    wanted.map(({ summary }) => summary),
    workspace,
  );
  return [...wanted, ...stored.map(createStoredSessionHandle)];
}

async function loadSessionsFromPaths(
  inputs: DiscoveredFiles,
  workspace: Workspace,
  errors: FileProblem[],
): Promise<Pick<SessionSearchResult, 'sources' | 'named'>> {
  const scored = await scoreInMemory(inputs.transcripts, 'here', workspace, errors);
  warnIfNoSignals(
    scored.map(({ summary }) => summary),
    workspace,
  );
  const withPaths = scored.map((found) => ({ path: found.summary.source, found }));
  for (const path of inputs.metricsFiles) {
    try {
      withPaths.push({ path, found: loadMetricsFile(path, workspace) });
    } catch (error) {
      errors.push({ path, message: errorMessageOf(error) });
    }
  }
  if (withPaths.length === 0 && errors.length === 0)
    errors.push(
      ...[...inputs.named].map((path) => ({ path, message: 'no transcript with a task, and no metrics file' })),
    );
  workspace.projects.addSessions(withPaths.map(({ found }) => found.summary));
  const withTasks = withPaths.filter(({ found }) => found.summary.task_metrics.length > 0);
  const named = [...groupByGivenPath(inputs, withTasks, ({ path }) => path)].map(
    ([path, own]) => [path, own.map(({ found }) => found.summary)] as const,
  );
  return { sources: withPaths.map(({ found }) => found), named: new Map(named) };
}

/** Finds the sessions under the paths or in the store, scoring transcripts as needed. */
export async function findSessions(
  paths: string[],
  options: CollectOptions,
  workspace: Workspace,
): Promise<SessionSearchResult> {
  const inputs = paths.length > 0 ? await findInputs(paths, workspace) : null;
  const errors = [...(inputs?.problems ?? [])];
  const found = inputs
    ? await loadSessionsFromPaths(inputs, workspace, errors)
    : { sources: await scanAndLoadStored(workspace, options, errors), named: new Map() };
  const unanswered: SessionSearchResult['unanswered'] = (filters, isInWindow, allows) => {
    if (!inputs && options.scan === false) return [];
    const { transcripts, emptyLogs } = inputs ?? findDefaultInputs(workspace, 'all');
    const empty = transcripts.filter((transcript) => gaveNoMetrics(transcript, workspace));
    return findUnansweredRuns(
      empty,
      emptyLogs,
      { onlyScripted: !inputs, filters, allows, isInWindow: inputs ? undefined : isInWindow },
      workspace,
    );
  };
  return { ...found, errors, complete: !errors.some(({ path }) => inputs?.named.has(path)), unanswered };
}
