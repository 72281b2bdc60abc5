import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { errorMessageOf, UserError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { looksLikePath } from '../base/path.ts';
import { containsAllWorkOf } from '../metrics/file.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { isComparable, isUpToDate } from '../metrics/scorer.ts';
import { findInputs } from '../scan/inputs.ts';
import { NO_ANSWER_MESSAGE, scoreTranscripts } from '../scan/score-many.ts';
import { needsScoring } from '../scan/store-scored.ts';
import type { Transcript } from '../sources/format.ts';
import type { IndexedSession } from '../store/index/indexed-session.ts';
import type { SessionFilter } from '../store/index/select.ts';
import { readMetricsFile } from '../store/metrics-folder.ts';
import type { SettingsChoice } from '../workspace/engines.ts';
import { STDIN_PATH } from '../workspace/standard-input.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type FindOptions, findVersions, requireOneSession } from './find.ts';
import { rescoreStored } from './rescore-stored.ts';
import { findSessionsInFiles, isNamedAfterId, type SessionFiles } from './session-in-files.ts';

export function isPathReference(reference: string, cwd: string): boolean {
  return looksLikePath(reference) || existsSync(resolve(cwd, reference));
}

export function isExistingPath(reference: string, cwd: string): boolean {
  return reference === STDIN_PATH || (looksLikePath(reference) && existsSync(resolve(cwd, reference)));
}

/** The stored versions of the session with this id, key or transcript, longest first. Forgotten ones are included. */
export function findStoredVersions(
  reference: string,
  { store, cwd }: Workspace,
  { withCopies }: FindOptions = {},
): IndexedSession[] {
  const path = resolve(cwd, reference);
  const find = (filter: SessionFilter): IndexedSession[] =>
    findVersions(reference, store.stored.select(filter), { path, withCopies });
  const byId = find({ reference });
  return byId.length > 0 ? byId : find({ sources: [path] });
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
  const [session] = requireOneSession(path, sessions);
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
  const versions = findVersions(reference, found, { path: resolve(workspace.cwd, reference) });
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
export async function findSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  if (isExistingPath(reference, workspace.cwd)) return loadSessionAtPath(reference, workspace);
  const [stored] = findStoredVersions(reference, workspace);
  return stored ? workspace.store.withoutForgotten(stored.loadStored()) : findUnstoredSession(reference, workspace);
}

/** As in reports, a session stored by another scorer is rescored if its transcript still contains all of it. */
export async function loadFullSession(reference: string, workspace: Workspace): Promise<SessionMetrics> {
  const { store, cwd, engine } = workspace;
  if (isExistingPath(reference, cwd)) return loadSessionAtPath(reference, workspace);
  const forgotten = store.forgottenHashes();
  const versions = findStoredVersions(reference, workspace).filter(({ session_key }) => !forgotten.has(session_key));
  const [fullest] = versions;
  if (!fullest) return findUnstoredSession(reference, workspace);
  const upToDate = versions.find(
    (each) => isUpToDate(each.scorer, workspace.engines.forSession(each).scorer) && containsAllWorkOf(each, fullest),
  );
  if (upToDate) return store.withoutForgotten(upToDate.loadStored());

  const fresh = await rescoreStored(fullest, workspace);
  if (fresh) return fresh;
  const older = versions.find(({ scorer }) => isComparable(scorer, engine.scorer));
  if (older) return store.withoutForgotten(older.loadStored());
  const { profile, embedder } = fullest.scorer;
  throw new UserError(
    `${reference}: its transcript is gone, and it was scored with the ${profile} profile and embedder ${embedder}; choose those to see it`,
  );
}
