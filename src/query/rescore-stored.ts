import { existsSync } from 'node:fs';
import { dirname, isAbsolute } from 'node:path';
import type { FileProblem } from '../base/errors.ts';
import { groupBy } from '../base/group.ts';
import { containsAllWorkOf, sessionKeysOf } from '../metrics/file.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { firstRequestOf } from '../metrics/summary.ts';
import { withStoredTestResults } from '../metrics/test-results.ts';
import { scoreTranscripts } from '../scan/score-many.ts';
import { attachTestResults, type ScoredTranscript, transcriptKey, tryScanFingerprint } from '../scan/store-scored.ts';
import { discover } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import type { IndexedSession } from '../store/index/indexed-session.ts';
import { markSharedSessions } from '../store/stored-sessions.ts';
import { compressMetrics } from '../store/temporary-sessions.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** The transcripts of these stored sessions that still exist at their original paths. */
export function findSurvivingTranscripts(sessions: SessionSummary[]): Transcript[] {
  const bySource = groupBy(sessions, ({ source }) => source);
  // Metrics written with --no-text keep only the transcript's file name, which could match an unrelated file.
  const { transcripts } = discover([...bySource.keys()].filter((source) => isAbsolute(source) && existsSync(source)));
  return transcripts.flatMap((transcript) => {
    const { path, part } = transcript;
    const stored = bySource.get(path)?.find(({ session_id }) => !part || part.id === session_id);
    if (!stored) return [];
    // Carry over what the transcript does not contain: a request given with --intent, and whether it was a trial.
    const isTrial = stored.test_results?.from === 'harness' || undefined;
    return { ...transcript, intent: firstRequestOf(stored), isTrial };
  });
}

/** Returns null unless the transcript still contains the whole stored session. */
export async function rescoreStored(session: SessionSummary, workspace: Workspace): Promise<SessionMetrics | null> {
  for await (const { metrics } of scoreTranscripts(findSurvivingTranscripts([session]), workspace, [], 'own'))
    if (metrics && containsAllWorkOf(metrics, session)) return withStoredTestResults(metrics, [session]);
  return null;
}

function sessionSourceKey(session: SessionSummary): string {
  return `${session.session_key} ${session.source}`;
}

/** The stored sessions that have the same transcript as these new metrics, and one of their keys. */
function findStoredOf(metrics: SessionMetrics | null, bySourceKey: Map<string, SessionSummary[]>): SessionSummary[] {
  return metrics ? sessionKeysOf(metrics).flatMap((key) => bySourceKey.get(`${key} ${metrics.source}`) ?? []) : [];
}

/** The stored sessions from each transcript that still exists and has an outdated session. */
function findRescorable({ store, engines }: Workspace): SessionSummary[] {
  const outdated = store
    .origins()
    .filter((origin) => !engines.forSession(origin).hasScored(origin))
    .filter(({ source }) => source !== null && existsSync(dirname(source)));
  const sources = outdated.length > 0 ? store.stored.index.sourcesOf(outdated).filter(existsSync) : [];
  return sources.length > 0 ? store.sessions({ sources }) : [];
}

/** Rescores stored sessions that are outdated under their project's current settings, if their transcripts exist. */
export async function* rescoreOutdated(
  done: Transcript[],
  workspace: Workspace,
  errors: FileProblem[],
): AsyncGenerator<ScoredTranscript> {
  const { engines, store, storesMetrics } = workspace;
  const byState = groupBy(findRescorable(workspace), (session) => engines.forSession(session).hasScored(session));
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
    const isNowUpToDate =
      metrics &&
      own.length > 0 &&
      own.every((each) => containsAllWorkOf(metrics, each)) &&
      engines.forSession(metrics).hasScored(metrics);
    if (metrics && own.length > 0) yield attachTestResults(scored, withStoredTestResults(metrics, own).test_results);
    if (storesMetrics && !isNowUpToDate)
      store.scans.recordScan(...attemptOf(transcript), { file: null, result_stamp: null });
  }
}

/** Rescores the judged sessions with the working folder's settings, if their transcripts exist. Stores nothing. */
export async function rescoreWithLocalSettings(
  sessions: IndexedSession[],
  isJudged: (session: SessionSummary) => boolean,
  paths: string[],
  workspace: Workspace,
  errors: FileProblem[],
): Promise<IndexedSession[]> {
  const { engine, engines, store, temporary } = workspace;
  const needsRescoring = (session: IndexedSession): boolean => {
    const { logged } = session.view;
    const wasTried = (): boolean => paths.length === 0 && engines.forSession(logged) === engine;
    return !engine.hasScored(logged) && isJudged(session) && !wasTried();
  };
  const toRescore = sessions.filter(needsRescoring);
  const byKey = groupBy(toRescore, sessionSourceKey);
  const names = new Map<SessionSummary, string>();
  for await (const { metrics } of scoreTranscripts(findSurvivingTranscripts(toRescore), workspace, errors, 'here')) {
    for (const session of findStoredOf(metrics, byKey)) {
      if (!metrics || !containsAllWorkOf(metrics, session)) continue;
      const [name, fresh] = [`rescored ${names.size}`, withStoredTestResults(metrics, [session])];
      temporary.put(name, { fingerprint: '', load: compressMetrics(fresh) }, fresh, store.settings());
      names.set(session, name);
    }
  }
  const rescored = temporary.select([...names.values()], {}, store.settings());
  markSharedSessions([...rescored.values()], sessions);
  return sessions.map((session) => rescored.get(names.get(session) ?? '') ?? session);
}
