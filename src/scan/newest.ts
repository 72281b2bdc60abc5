import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type FileProblem, UserError } from '../base/errors.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { isWithin, normaliseFolder, projectOf } from '../session/project.ts';
import { logBelongsTo } from '../sources/claude-code/log-owner.ts';
import type { Discovery } from '../sources/discover.ts';
import { inHome } from '../sources/folders.ts';
import type { Transcript } from '../sources/format.ts';
import type { ProjectRef } from '../workspace/projects.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { scoreEach } from './score-many.ts';
import type { ScoredTranscript } from './store-scored.ts';
import { lastPromptOutageLine, unansweredRuns } from './unanswered.ts';

const NEVER_ANSWERED = '--last: in the newest run the agent never answered';

/** Whether a session belongs to the project that the user is in. */
function currentProjectMatcher({ cwd, env, projects, folders }: Workspace): (location: ProjectRef) => boolean {
  const project = projects.current();
  if (project?.isRepository) return project.owns;
  const here = projectOf(cwd, null)?.path ?? cwd;
  const home = normaliseFolder(inHome(env));
  const holdsProjects = isWithin(home, here) && !existsSync(join(cwd, '.git'));
  // With no repository to mark the project's root, a settings file does, or else a session's own folder.
  return (location) => {
    const there = location.project_path;
    if (there === null) return false;
    const isBelow =
      (project?.owns(location) || (isWithin(there, here) && !holdsProjects)) &&
      folders.forSession(location).root === null;
    return there === here || isBelow || (isWithin(here, there) && !isWithin(home, there));
  };
}

/** As far as the start of the log tells. */
export function projectOfTranscript({ path, format, part }: Transcript): ProjectRef & { agent: null } {
  let folder: string | null = null;
  try {
    folder = format.workingFolder
      ? format.workingFolder(path, part?.id)
      : format.read(path, [], { part: part?.id }).workingFolder;
  } catch {
    // Another project's broken log is no reason to fail here, and a scan reports it.
  }
  const project = projectOf(folder, null);
  return { project: project?.name ?? null, project_path: project?.path ?? null, source: path, agent: null };
}

function modifiedTime({ path, part }: Pick<Transcript, 'path' | 'part'>): number {
  return part?.written ?? statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

type ScoredWithMetrics = ScoredTranscript & { metrics: SessionMetrics };

function endOf(session: ScoredWithMetrics | undefined): number {
  return session ? Date.parse(session.metrics.ended_at) : 0;
}

/** The sessions that ended last, newest first: of this project's, or of all where the user gave their paths. */
export async function newestSessions(
  transcripts: Transcript[],
  count: number,
  anyProject: boolean,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<ScoredWithMetrics[]> {
  const isInProject = currentProjectMatcher(workspace);
  const own = transcripts.filter((transcript) => anyProject || isInProject(projectOfTranscript(transcript)));
  const candidates = own
    .map((transcript) => ({ transcript, written: modifiedTime(transcript) }))
    .sort((a, b) => b.written - a.written);
  let newest: ScoredWithMetrics[] = [];
  for (const { transcript, written } of candidates) {
    // A copy or a checkout makes a file newer than its last line, but nothing makes it older.
    if (written < endOf(newest[count - 1])) break;
    for await (const { metrics, ...scored } of scoreEach(
      [transcript],
      workspace,
      problems,
      anyProject ? 'here' : 'own',
    )) {
      if (metrics?.task_metrics.length && metrics.parent_session_id === null)
        newest = [...newest, { ...scored, metrics }].sort((a, b) => endOf(b) - endOf(a)).slice(0, count);
    }
  }
  return newest;
}

/** A gate must not pass on earlier work where the last run died in an old session, or only the record has it. */
function checkIsLatestRun(newest: ScoredWithMetrics, anyProject: boolean, workspace: Workspace): void {
  const { source, session_id } = newest.metrics;
  const line = lastPromptOutageLine(newest.transcript);
  if (line !== null) throw new UserError(`${NEVER_ANSWERED}: ${source}:${line}`);
  const { store } = workspace;
  const isInProject = currentProjectMatcher(workspace);
  const later = anyProject
    ? []
    : store
        .outlines()
        .filter(
          ({ end, fitness, traits }) =>
            end > endOf(newest) && fitness !== null && !traits.isSubAgent && isInProject(traits),
        );
  const gone = store.index
    .sessions(later, [])
    .find(({ summary }) => summary.session_id !== session_id && !existsSync(summary.source));
  if (gone)
    throw new UserError(
      `--last: the transcript of the newest session is gone; "obs receipt ${gone.summary.session_id}" shows it`,
    );
}

/** The newest session. An older one never stands in for a run that got no answer, or whose log cannot be read. */
export async function lastSession(
  { transcripts, emptyLogs }: Pick<Discovery, 'transcripts' | 'emptyLogs'>,
  { anyProject, isGate = false }: { anyProject: boolean; isGate?: boolean },
  workspace: Workspace,
  problems: FileProblem[],
): Promise<ScoredWithMetrics> {
  const { cwd, env, projects } = workspace;
  const [newest] = await newestSessions(transcripts, 1, anyProject, workspace, problems);
  const since = newest ? Math.min(endOf(newest), modifiedTime(newest.transcript)) : 0;
  const isInProject = currentProjectMatcher(workspace);
  const later = transcripts.filter((each) => each !== newest?.transcript && modifiedTime(each) > since);
  const own = later.filter((each) => anyProject || isInProject(projectOfTranscript(each)));
  const folders = [projects.current()?.folder ?? cwd].filter(
    (folder) => !isWithin(normaliseFolder(inHome(env)), folder),
  );
  const isOwnLog = (path: string): boolean =>
    anyProject ||
    own.some((each) => each.path === path) ||
    logBelongsTo(path, folders, newest ? [newest.transcript.path] : [], env) === true;
  const isLater = (path: string): boolean =>
    isOwnLog(path) && (!newest || modifiedTime({ path }) > Math.max(since, modifiedTime(newest.transcript)));

  const unreadable = problems.find(({ path }) => isLater(path));
  if (unreadable) throw new UserError(`${unreadable.path}: ${unreadable.message}`);
  // Agents leave empty logs of sessions that nobody used, so only a gate takes one for a run.
  const empty = isGate ? emptyLogs.filter(isLater) : [];
  const [unanswered] = unansweredRuns(
    own,
    empty,
    { onlyScripted: false, isInWindow: (time) => time > since },
    workspace,
  );
  if (unanswered) throw new UserError(`${NEVER_ANSWERED}: ${unanswered.source}:${unanswered.line}`);
  if (newest && isGate) checkIsLatestRun(newest, anyProject, workspace);
  if (newest) return newest;
  throw new UserError(
    anyProject
      ? '--last: no session with a task under these paths'
      : `--last: no session of the project at ${cwd}; "obs score" alone scores every project`,
  );
}
