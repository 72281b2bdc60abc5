import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { SuggestedCommands } from '../analysis/suggested-commands.ts';
import { type FileProblem, UserError } from '../base/errors.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { folderKey, isInFolder } from '../session/folder-spelling.ts';
import { inferProject, isWithin, normaliseFolder } from '../session/project.ts';
import { logBelongsToProject } from '../sources/claude-code/log-owner.ts';
import type { DiscoveredFiles } from '../sources/discover.ts';
import { pathInHome } from '../sources/folders.ts';
import type { Transcript } from '../sources/format.ts';
import type { SessionOrigin } from '../store/index/origins.ts';
import type { SessionProjectRef } from '../workspace/project-locations.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { scoreTranscripts } from './score-many.ts';
import type { ScoredTranscript } from './store-scored.ts';
import { findUnansweredRuns, lastPromptOutageLine } from './unanswered.ts';

const NEVER_ANSWERED_MESSAGE = '--last: in the newest run the agent never answered';

export function currentProjectMatcher({
  cwd,
  env,
  projects,
  folders,
}: Workspace): (location: SessionProjectRef) => boolean {
  const project = projects.current();
  if (project?.isRepository) return project.owns;
  const here = inferProject(cwd, null)?.path ?? cwd;
  const home = normaliseFolder(pathInHome(env));
  const holdsProjects = isWithin(home, here) && !existsSync(join(cwd, '.git'));
  // Outside a repository, the project root is the folder with a settings file, or else the session's own folder.
  return (location) => {
    const there = location.project_path;
    if (there === null) return false;
    const isBelow =
      (project?.owns(location) || (isInFolder(there, here) && !holdsProjects)) &&
      folders.forSession(location).root === null;
    return folderKey(there) === folderKey(here) || isBelow || (isInFolder(here, there) && !isInFolder(home, there));
  };
}

/** Finds a transcript's project without scoring it. Reads the whole log only if the format has no quicker way. */
export function projectOfTranscript({ path, format, part }: Transcript): SessionProjectRef & { agent: null } {
  let folder: string | null = null;
  try {
    folder = format.workingFolder
      ? format.workingFolder(path, part?.id)
      : format.read(path, [], { part: part?.id }).workingFolder;
  } catch {
    // Ignore the error: the log may belong to another project, and a scan will report it.
  }
  const project = inferProject(folder, null);
  return { project: project?.name ?? null, project_path: project?.path ?? null, source: path, agent: null };
}

function modifiedTimeMs({ path, part }: Pick<Transcript, 'path' | 'part'>): number {
  return part?.written ?? statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

type ScoredWithMetrics = ScoredTranscript & { metrics: SessionMetrics };

function sessionEndMs(session: ScoredWithMetrics | undefined): number {
  return session ? Date.parse(session.metrics.ended_at) : 0;
}

/** The current project's most recently ended sessions, newest first. `anyProject` includes all projects. */
export async function scoreNewestSessions(
  transcripts: Transcript[],
  count: number,
  anyProject: boolean,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<ScoredWithMetrics[]> {
  const isInProject = currentProjectMatcher(workspace);
  const own = transcripts.filter((transcript) => anyProject || isInProject(projectOfTranscript(transcript)));
  const candidates = own
    .map((transcript) => ({ transcript, written: modifiedTimeMs(transcript) }))
    .sort((a, b) => b.written - a.written);
  let newest: ScoredWithMetrics[] = [];
  for (const { transcript, written } of candidates) {
    // A file is never older than its last line, so the remaining files cannot contain a newer session.
    if (written < sessionEndMs(newest[count - 1])) break;
    for await (const { metrics, ...scored } of scoreTranscripts(
      [transcript],
      workspace,
      problems,
      anyProject ? 'here' : 'own',
    )) {
      // Only the whole log gives the remote, which may be that of another repository with this name.
      if (metrics?.task_metrics.length && metrics.parent_session_id === null && (anyProject || isInProject(metrics)))
        newest = [...newest, { ...scored, metrics }].sort((a, b) => sessionEndMs(b) - sessionEndMs(a)).slice(0, count);
    }
  }
  return newest;
}

/**
 * Stops a gate from passing on earlier work when the latest run hit an outage in a resumed session, or when the latest
 * session is stored but its transcript is gone.
 */
function assertIsLatestRun(newest: ScoredWithMetrics, anyProject: boolean, workspace: Workspace): void {
  const { source, session_id } = newest.metrics;
  const line = lastPromptOutageLine(newest.transcript);
  if (line !== null) throw new UserError(`${NEVER_ANSWERED_MESSAGE}: ${source}:${line}`);
  const { store } = workspace;
  const isInProject = currentProjectMatcher(workspace);
  const origin = (each: SessionOrigin): boolean => !each.isSubAgent && isInProject({ ...each, source: null });
  const later = anyProject ? [] : store.sessions({ origin, after: sessionEndMs(newest), hasTasks: true });
  const gone = later.find((session) => session.session_id !== session_id && !existsSync(session.source));
  if (gone)
    throw new UserError(
      `--last: the transcript of the newest session is gone; to see it: ${new SuggestedCommands({}, workspace.cwd).receipt(gone)}`,
    );
}

/** Returns the newest session. Throws, instead of using an older one, if the newest run is unanswered or unreadable. */
export async function findLastSession(
  { transcripts, emptyLogs }: Pick<DiscoveredFiles, 'transcripts' | 'emptyLogs'>,
  { anyProject, isGate = false }: { anyProject: boolean; isGate?: boolean },
  workspace: Workspace,
  problems: FileProblem[],
): Promise<ScoredWithMetrics | null> {
  const { cwd, env, projects } = workspace;
  const [newest] = await scoreNewestSessions(transcripts, 1, anyProject, workspace, problems);
  const since = newest ? Math.min(sessionEndMs(newest), modifiedTimeMs(newest.transcript)) : 0;
  const isInProject = currentProjectMatcher(workspace);
  const later = transcripts.filter((each) => each !== newest?.transcript && modifiedTimeMs(each) > since);
  const own = later.filter((each) => anyProject || isInProject(projectOfTranscript(each)));
  const folders = [projects.current()?.folder ?? cwd].filter(
    (folder) => !isWithin(normaliseFolder(pathInHome(env)), folder),
  );
  const isOwnLog = (path: string): boolean =>
    anyProject ||
    own.some((each) => each.path === path) ||
    logBelongsToProject(path, folders, newest ? [newest.transcript.path] : [], env) === true;
  const isLater = (path: string): boolean =>
    isOwnLog(path) && (!newest || modifiedTimeMs({ path }) > Math.max(since, modifiedTimeMs(newest.transcript)));

  const unreadable = problems.find(({ path }) => isLater(path));
  if (unreadable) throw new UserError(`${unreadable.path}: ${unreadable.message}`);
  // Agents leave empty logs for unused sessions, so only a gate counts an empty log as a run.
  const empty = isGate ? emptyLogs.filter(isLater) : [];
  const [unanswered] = findUnansweredRuns(
    own,
    empty,
    { onlyScripted: false, isInWindow: (time) => time > since },
    workspace,
  );
  if (unanswered) throw new UserError(`${NEVER_ANSWERED_MESSAGE}: ${unanswered.source}:${unanswered.line}`);
  if (newest && isGate) assertIsLatestRun(newest, anyProject, workspace);
  if (newest) return newest;
  // A store that cannot be read may hold this project's sessions.
  const unknown = problems.find(({ path }) => logBelongsToProject(path, folders, [], env) !== false);
  if (unknown) throw new UserError(`${unknown.path}: ${unknown.message}`);
  return null;
}

export function noLastSessionError(anyProject: boolean, { cwd }: Workspace): UserError {
  return new UserError(
    anyProject
      ? '--last: no session with a task under these paths'
      : `--last: no session of the project at ${cwd}; to score every project: obs score`,
  );
}

export async function requireLastSession(...args: Parameters<typeof findLastSession>): Promise<ScoredWithMetrics> {
  const [, { anyProject }, workspace] = args;
  const newest = await findLastSession(...args);
  if (newest) return newest;
  throw noLastSessionError(anyProject, workspace);
}
