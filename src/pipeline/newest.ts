import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { type FileProblem, UserError } from '../base/errors.ts';
import { nearestFolderWith } from '../config/locations.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { isWithin, normaliseFolder, projectOf } from '../session/project.ts';
import type { Transcript } from '../sources/format.ts';
import type { Scored } from './record.ts';
import { scoreEach } from './score-many.ts';
import type { Workspace } from './workspace.ts';

/** Whether a session that ran in `folder` belongs to the project that the user is in. */
function projectTest({ cwd, env }: Workspace): (folder: string | null) => boolean {
  const repository = nearestFolderWith('.git', cwd);
  const here = projectOf(repository ?? cwd, null)?.path ?? cwd;
  const home = normaliseFolder(env.HOME ?? homedir());
  return (folder) => {
    const there = projectOf(folder, null)?.path;
    if (!there) return false;
    // With no repository to mark the project's root, a session's own folder does.
    return repository === null
      ? there === here || (isWithin(here, there) && !isWithin(home, there))
      : isWithin(there, here);
  };
}

function workingFolderOf({ path, format, part }: Transcript): string | null {
  try {
    return format.workingFolder
      ? format.workingFolder(path, part?.id)
      : format.read(path, [], { part: part?.id }).workingFolder;
  } catch {
    // Another project's broken log is no reason to fail here, and a scan reports it.
    return null;
  }
}

type Ended = Scored & { metrics: SessionMetrics };

/** The sessions that ended last, newest first: of this project's, or of all where the user gave their paths. */
export async function newestSessions(
  transcripts: Transcript[],
  count: number,
  anyProject: boolean,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<Ended[]> {
  const isOurs = projectTest(workspace);
  const candidates = transcripts
    .filter((transcript) => anyProject || isOurs(workingFolderOf(transcript)))
    .map((transcript) => ({
      transcript,
      written: transcript.part?.written ?? statSync(transcript.path, { throwIfNoEntry: false })?.mtimeMs ?? 0,
    }))
    .sort((a, b) => b.written - a.written);
  const endOf = (session: Ended | undefined): number => (session ? Date.parse(session.metrics.ended_at) : 0);
  let newest: Ended[] = [];
  for (const { transcript, written } of candidates) {
    // A copy or a checkout makes a file newer than its last line, but nothing makes it older.
    if (written < endOf(newest[count - 1])) break;
    for await (const { metrics, ...scored } of scoreEach([transcript], workspace, problems)) {
      if (metrics?.task_metrics.length && metrics.parent_session_id === null)
        newest = [...newest, { ...scored, metrics }].sort((a, b) => endOf(b) - endOf(a)).slice(0, count);
    }
  }
  return newest;
}

export async function newestSession(
  transcripts: Transcript[],
  anyProject: boolean,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<Scored> {
  const [newest] = await newestSessions(transcripts, 1, anyProject, workspace, problems);
  if (newest) return newest;
  const [problem] = problems;
  if (anyProject)
    throw new UserError(
      problem ? `${problem.path}: ${problem.message}` : '--last: no session with a task under these paths',
    );
  throw new UserError(`--last: no session of the project at ${workspace.cwd}; "obs score" alone scores every project`);
}
