import { existsSync } from 'node:fs';
import { isAbsolute, resolve } from 'node:path';
import { errorMessageOf, UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { groupBy } from '../base/group.ts';
import { looksLikePath } from '../base/path.ts';
import { containsAllWorkOf } from '../metrics/file.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { withStoredTestResults } from '../metrics/test-results.ts';
import { findInputs } from '../scan/inputs.ts';
import { NO_ANSWER_MESSAGE, scoreTranscripts } from '../scan/score-many.ts';
import { needsScoring } from '../scan/store-scored.ts';
import { discover } from '../sources/discover.ts';
import type { Transcript } from '../sources/format.ts';
import { allStoredSessions } from '../store/erase.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { StoredSession } from '../store/session-index.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import { STDIN_PATH } from '../workspace/standard-input.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  findSessionsInFiles,
  hasIdOrKey,
  isNamedAfterId,
  preferOwnLogs,
  type SessionFiles,
} from './session-in-files.ts';

const MAX_MATCHES_LISTED = 3;

export function isPathReference(reference: string, cwd: string): boolean {
  return looksLikePath(reference) || existsSync(resolve(cwd, reference));
}

export function isExistingPath(reference: string, cwd: string): boolean {
  return reference === STDIN_PATH || (looksLikePath(reference) && existsSync(resolve(cwd, reference)));
}

function requireOneSession<Item>(reference: string, items: Item[], summaryOf: (item: Item) => SessionSummary): Item[] {
  const sessions = [...groupBy(items, (item) => summaryOf(item).session_key)];
  if (sessions.length <= 1) return items;
  const listed = sessions
    .slice(0, MAX_MATCHES_LISTED)
    .map(([key, [item]]) => `${key} (${item && summaryOf(item).source})`);
  const more = sessions.length > MAX_MATCHES_LISTED ? ', …' : '';
  throw new UserError(
    `${reference}: matches ${plural(sessions.length, 'session')}; give the key or path of one: ${listed.join(', ')}${more}`,
  );
}

/** The versions of the session with this id, key or source, longest first. Throws if several sessions match. */
function findVersions<Item>(
  reference: string,
  items: Item[],
  summaryOf: (item: Item) => SessionSummary,
  cwd: string,
  narrow: (matching: SessionSummary[]) => SessionSummary[] = (matching) => matching,
): Item[] {
  const path = resolve(cwd, reference);
  const tests: ((summary: SessionSummary) => boolean)[] = [
    ({ session_id, session_key }) => session_id === reference || session_key === reference,
    ({ source }) => source === path,
    (summary) => hasIdOrKey(summary, reference),
  ];
  const summaries = items.map(summaryOf);
  const matching = tests.map((test) => summaries.filter(test)).find((found) => found.length > 0) ?? [];
  const wanted = new Set([...groupBy(matching, ({ session_id }) => session_id).values()].flatMap(narrow));
  return requireOneSession(
    reference,
    items.filter((item) => wanted.has(summaryOf(item))),
    summaryOf,
  ).sort((a, b) => summaryOf(b).totals.records - summaryOf(a).totals.records);
}

export function findStoredVersions(reference: string, stored: StoredSession[], cwd: string): StoredSession[] {
  return findVersions(reference, stored, ({ summary }) => summary, cwd);
}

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
    return { ...transcript, intent: stored.task_metrics[0]?.user_intent, isTrial };
  });
}

/** Returns null unless the transcript still contains the whole stored session. */
async function rescoreStored(session: SessionSummary, workspace: Workspace): Promise<SessionMetrics | null> {
  for await (const { metrics } of scoreTranscripts(findSurvivingTranscripts([session]), workspace, [], 'own'))
    if (metrics && containsAllWorkOf(metrics, session)) return withStoredTestResults(metrics, [session]);
  return null;
}

async function loadSingleSession(
  path: string,
  { transcripts, metricsFiles, problems }: SessionFiles,
  workspace: Workspace,
  choice: SettingsChoice,
): Promise<SessionMetrics> {
  const sessions: SessionMetrics[] = [];
  for await (const { metrics } of scoreTranscripts(transcripts, workspace, problems, choice))
    if (metrics?.task_metrics.length) sessions.push(metrics);
  for (const file of transcripts.length === 0 ? metricsFiles : []) {
    try {
      sessions.push(workspace.store.withoutForgotten(readMetricsFile(file)));
    } catch (error) {
      problems.push({ path: file, message: errorMessageOf(error) });
    }
  }
  const [session] = requireOneSession(path, sessions, (metrics) => metrics);
  if (session) return session;
  const { path: where, message } = problems[0] ?? {
    path,
    message: transcripts.length > 0 ? NO_ANSWER_MESSAGE : 'no transcript in this folder',
  };
  throw new UserError(`${where}: ${message}`);
}

/** Loads the single session in a transcript, folder or metrics file. */
export async function loadSessionAtPath(path: string, workspace: Workspace): Promise<SessionMetrics> {
  return loadSingleSession(path, await findInputs([path], workspace), workspace, 'here');
}

async function loadSessionFromFiles(
  reference: string,
  files: SessionFiles,
  workspace: Workspace,
  choice: SettingsChoice,
): Promise<SessionMetrics | undefined> {
  const found = await findSessionsInFiles(reference, files, workspace, choice);
  const versions = findVersions(reference, found, (metrics) => metrics, workspace.cwd, preferOwnLogs);
  return versions.find(({ scorer }) => isComparable(scorer, workspace.engine.scorer)) ?? versions[0];
}

/** Loads the session with this id or key from the transcripts and metrics files under the paths. */
export async function loadSessionUnderPaths(
  reference: string,
  paths: string[],
  workspace: Workspace,
): Promise<SessionMetrics> {
  const files = await findInputs(paths, workspace);
  const session = await loadSessionFromFiles(reference, files, workspace, 'here');
  if (session) return session;
  const problem = files.problems.find(({ path }) => files.named.has(path));
  throw new UserError(
    problem ? `${problem.path}: ${problem.message}` : `${reference}: no session under these paths has this id`,
  );
}

/** Looks for the session at a path, or in the default log folders. */
export async function findUnstoredSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  if (isPathReference(reference, workspace.cwd)) return loadSessionAtPath(reference, workspace);
  const all = (await findInputs([], workspace)).transcripts;
  const named = all.filter((each) => isNamedAfterId(each, reference));
  const onlyFiles = (transcripts: Transcript[]): SessionFiles => ({ transcripts, metricsFiles: [], problems: [] });
  if (named[0] && named.length === 1) return loadSingleSession(named[0].path, onlyFiles(named), workspace, 'own');
  const candidates = named.length > 0 ? named : all.filter((each) => needsScoring(each, workspace));
  const session = await loadSessionFromFiles(reference, onlyFiles(candidates), workspace, 'own');
  if (session) return session;
  if (named.length > 1)
    throw new UserError(`${reference}: matches ${plural(named.length, 'session')}; give more of the id, or a path`);
  throw new UserError(`${reference}: no such file, and no stored session has this id`);
}

/** Finds a session by path, or by id in the store or the default log folders. */
export async function findSession(reference: string, workspace: Workspace): Promise<SessionSummary> {
  const { store, cwd } = workspace;
  if (isExistingPath(reference, cwd)) return loadSessionAtPath(reference, workspace);
  return (
    findStoredVersions(reference, allStoredSessions(store), cwd)[0]?.summary ??
    findUnstoredSession(reference, workspace)
  );
}

/** As in reports, a session stored by another scorer is rescored if its transcript still contains all of it. */
export async function loadFullSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  const { store, cwd, engine } = workspace;
  if (isExistingPath(reference, cwd)) return loadSessionAtPath(reference, workspace);
  const versions = findVersions(reference, store.sessions(), ({ summary }) => summary, cwd, preferOwnLogs);
  const [fullest] = versions;
  if (!fullest) return findUnstoredSession(reference, workspace);
  const upToDate = versions.find(
    ({ summary }) =>
      isUpToDate(summary.scorer, workspace.engines.forSession(summary).scorer) &&
      containsAllWorkOf(summary, fullest.summary),
  );
  if (upToDate) return readMetricsFile(upToDate.path);

  const fresh = await rescoreStored(fullest.summary, workspace);
  if (fresh) return fresh;
  const older = versions.find(({ summary }) => isComparable(summary.scorer, engine.scorer));
  if (older) return readMetricsFile(older.path);
  const { profile, embedder } = fullest.summary.scorer;
  throw new UserError(
    `${reference}: its transcript is gone, and it was scored with the ${profile} profile and embedder ${embedder}; choose those to see it`,
  );
}
