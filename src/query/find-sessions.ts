import { errorMessageOf, type FileProblem } from '../base/errors.ts';
import { withoutForgotten } from '../metrics/forgotten-text.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { findDefaultInputs, findInputs } from '../scan/inputs.ts';
import { groupByGivenPath } from '../scan/named-paths.ts';
import { scoreTranscripts, warnIfNoSignals } from '../scan/score-many.ts';
import {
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
import type { IndexedSession } from '../store/index/indexed-session.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import { markSharedSessions } from '../store/stored-sessions.ts';
import { compressMetrics } from '../store/temporary-sessions.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type CollectOptions, NO_SESSION_YET_MESSAGE, type SessionSearchResult } from './collect-options.ts';
import { rescoreOutdated } from './rescore-stored.ts';

/** Includes the number of forgotten ids, so that a running server stops showing newly forgotten text. */
function cacheFingerprint(fingerprint: string | null, { store }: Workspace): string {
  return `${fingerprint} ${store.forgottenHashes().size}`;
}

/** Returns the session's name in the temporary index. */
function keepInMemory({ transcript, fingerprint, metrics, bytes }: ScoredTranscript, workspace: Workspace): string {
  const entry = {
    fingerprint: cacheFingerprint(fingerprint, workspace),
    load: metrics && compressMetrics(metrics, bytes),
  };
  workspace.temporary.put(transcriptKey(transcript), entry, metrics, workspace.store.settings());
  return transcriptKey(transcript);
}

/** Returns the transcripts' names in the temporary index. */
async function scoreInMemory(
  transcripts: Transcript[],
  choice: SettingsChoice,
  workspace: Workspace,
  errors: FileProblem[],
): Promise<string[]> {
  const { temporary, engines, store } = workspace;
  const names = transcripts.map(transcriptKey);
  const outdated = temporary.select(
    names,
    { origin: (origin) => !engines.forSession(origin, choice).hasScored(origin) },
    store.settings(),
  );
  const unread = transcripts.filter(
    (transcript) =>
      outdated.has(transcriptKey(transcript)) ||
      // A benchmark's results can change while the transcript stays the same.
      transcript.results !== undefined ||
      temporary.get(transcriptKey(transcript))?.fingerprint !==
        cacheFingerprint(tryScanFingerprint(transcript, workspace), workspace),
  );
  for (const transcript of unread) temporary.delete(transcriptKey(transcript));
  for await (const scored of scoreTranscripts(unread, workspace, errors, choice)) keepInMemory(scored, workspace);
  return names;
}

function readIntoMemory(path: string, workspace: Workspace): void {
  const { temporary, store } = workspace;
  const fingerprint = cacheFingerprint(fileFingerprint([path]), workspace);
  if (temporary.get(path)?.fingerprint === fingerprint) return;
  const forgotten = store.forgottenHashes();
  const load = (): SessionMetrics => withoutForgotten(readMetricsFile(path), forgotten);
  temporary.put(path, { fingerprint, load }, load(), store.settings());
}

async function scanAndLoadStored(
  workspace: Workspace,
  { scan = true, only, pick }: CollectOptions,
  errors: FileProblem[],
): Promise<IndexedSession[]> {
  const { store, storesMetrics, projects, temporary } = workspace;
  // List the store first, because a missing metrics file means that its transcript must be scored again.
  store.stored.listFolder();
  const inputs = scan ? findDefaultInputs(workspace, 'changed') : null;
  errors.push(...(inputs?.problems ?? []));
  const fresh = inputs?.transcripts.filter((transcript) => needsScoring(transcript, workspace)) ?? [];
  // A run that may not store metrics keeps its results in memory.
  const names = storesMetrics ? [] : await scoreInMemory(fresh, 'own', workspace, errors);
  const keepAll = async (batch: AsyncIterable<ScoredTranscript>): Promise<boolean> => {
    let hasAny = false;
    for await (const scored of batch) {
      if (storesMetrics) await storeScored(scored, workspace, errors);
      else names.push(keepInMemory(scored, workspace));
      hasAny = true;
    }
    return hasAny;
  };
  if (storesMetrics) await keepAll(scoreTranscripts(fresh, workspace, errors, 'own'));
  inputs?.markScanned(errors);
  const load = (): [IndexedSession[], FileProblem[]] => {
    const problems: FileProblem[] = [];
    const unstored = store.withoutForgottenSessions([...temporary.select(names, {}, store.settings()).values()]);
    projects.addSessions(unstored);
    projects.addStored();
    if (pick) store.stored.update();
    const stored = store.sessions(pick?.(workspace) ?? only, problems);
    warnIfNoSignals(unstored, workspace);
    markSharedSessions(unstored, stored);
    return [[...unstored, ...stored], problems];
  };
  // Loading comes first, because it finds the files that were changed in place.
  let [sessions, problems] = load();
  if (!only && (await keepAll(rescoreOutdated(fresh, workspace, errors)))) [sessions, problems] = load();
  errors.push(...problems);
  return sessions;
}

async function loadSessionsFromPaths(
  inputs: DiscoveredFiles,
  workspace: Workspace,
  errors: FileProblem[],
): Promise<Pick<SessionSearchResult, 'sessions' | 'named'>> {
  const names = await scoreInMemory(inputs.transcripts, 'here', workspace, errors);
  const metricsFiles = new Set<string>();
  for (const path of inputs.metricsFiles) {
    try {
      readIntoMemory(path, workspace);
      metricsFiles.add(path);
    } catch (error) {
      errors.push({ path, message: errorMessageOf(error) });
    }
  }
  const found = [...workspace.temporary.select([...names, ...metricsFiles], {}, workspace.store.settings())];
  const sessions = found.map(([, session]) => session);
  warnIfNoSignals(
    found.flatMap(([name, session]) => (metricsFiles.has(name) ? [] : session)),
    workspace,
  );
  if (sessions.length === 0 && errors.length === 0)
    errors.push(...[...inputs.named].map((path) => ({ path, message: NO_SESSION_YET_MESSAGE })));
  workspace.projects.addSessions(sessions);
  const byPath = groupByGivenPath(
    inputs,
    found.filter(([, session]) => session.task_count > 0),
    ([name, session]) => (metricsFiles.has(name) ? name : session.source),
  );
  return { sessions, named: new Map(Array.from(byPath, ([path, own]) => [path, own.map(([, session]) => session)])) };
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
    : { sessions: await scanAndLoadStored(workspace, options, errors), named: new Map() };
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
