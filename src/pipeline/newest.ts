import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { type FileProblem, UserError } from '../base/errors.ts';
import { nearestFolderWith } from '../config/locations.ts';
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

/** The session that ended last: of this project's, or of all the transcripts where the user gave their paths. */
export async function newestSession(
  transcripts: Transcript[],
  anyProject: boolean,
  workspace: Workspace,
  problems: FileProblem[],
): Promise<Scored> {
  const isOurs = projectTest(workspace);
  const candidates = transcripts
    .filter((transcript) => anyProject || isOurs(workingFolderOf(transcript)))
    .map((transcript) => ({ transcript, written: transcript.part?.written ?? statSync(transcript.path).mtimeMs }))
    .sort((a, b) => b.written - a.written);
  let newest: Scored | null = null;
  let newestEnd = 0;
  for (const { transcript, written } of candidates) {
    // A copy or a checkout makes a file newer than its last line, but nothing makes it older.
    if (written < newestEnd) break;
    for await (const scored of scoreEach([transcript], workspace, problems)) {
      const { metrics } = scored;
      if (
        !metrics?.task_metrics.length ||
        metrics.parent_session_id !== null ||
        Date.parse(metrics.ended_at) <= newestEnd
      )
        continue;
      newest = scored;
      newestEnd = Date.parse(metrics.ended_at);
    }
  }
  if (newest) return newest;
  const [problem] = problems;
  if (anyProject)
    throw new UserError(
      problem ? `${problem.path}: ${problem.message}` : '--last: no session with a task under these paths',
    );
  throw new UserError(`--last: no session of the project at ${workspace.cwd}; "obs score" alone scores every project`);
}
