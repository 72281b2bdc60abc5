import { lastPathSegment } from '../base/path.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import { type Session, type Step, stepsOf } from '../session/session.ts';
import { resolveShellPath } from '../session/shell.ts';
import { isScratch, isTestFile } from './changes.ts';

/** These keep one shell, in which a `cd` lasts. Other tools start each command in the project. */
const PERSISTENT_SHELL_TOOL = /^(?:Bash|bash_command|execute_bash)$/;
const MAX_COMMAND_LENGTH = 500;

/** A log that names no working folder often shows it in the commands' `cd`. */
function projectFolderOf({ workingFolder, events }: Session): string | null {
  if (workingFolder !== null) return normaliseFolder(workingFolder);
  const steps = stepsOf(events);
  const edited = steps
    .flatMap(({ edits }) => edits.map(({ path }) => path))
    .find((path) => path.startsWith('/') && !isScratch(path, null));
  const entered = steps.flatMap(({ invocations, folder }) => [folder ?? '', ...invocations.map((each) => each.folder)]);
  const candidates = entered.filter((folder) => /^\/(?!tmp\b)./.test(folder) && (!edited || isWithin(edited, folder)));
  return candidates.find((folder) => !isTestFile(`${folder}/`)) ?? null;
}

/** Where in the project a session's files are, and where its commands ran. Give it the steps in order. */
export class Locations {
  private readonly root: string | null;
  /** One spelling for each file, where the log mixes absolute paths with relative ones. */
  private readonly canonicalPaths: Map<string, string> = new Map();
  private readonly shellFolders: Map<string | null, string> = new Map();

  constructor(session: Session) {
    this.root = projectFolderOf(session);
  }

  /** Relative to the project, where the path lies in it. */
  locate(path: string): string {
    const { root } = this;
    return root !== null && isWithin(path, root) ? path.slice(root.length + 1) || '.' : path;
  }

  canonicalPath(path: string): string {
    const located = this.locate(path);
    if (this.root !== null) return located;
    const earlier = this.canonicalPaths.get(lastPathSegment(path)) ?? located;
    if (!earlier.endsWith(`/${located}`) && !located.endsWith(`/${earlier}`))
      this.canonicalPaths.set(lastPathSegment(path), located);
    return this.canonicalPaths.get(lastPathSegment(path)) ?? located;
  }

  /** Where each of a step's programs ran. */
  foldersOf(step: Step): string[] {
    const shellFolder = this.shellFolders.get(step.thread) ?? '.';
    const start = step.folder === null ? shellFolder : resolveShellPath('.', step.folder);
    // An agent that has lost track enters the same folder again.
    const resolve = (folder: string): string =>
      `/${start}`.endsWith(`/${folder}`) ? start : resolveShellPath(start, folder);
    const last = step.invocations.at(-1);
    if (last && PERSISTENT_SHELL_TOOL.test(step.tool)) {
      const end = last.program === 'cd' ? resolveShellPath(last.folder, last.args.at(-1) ?? '~') : last.folder;
      const isInSubshell = /^\s*\(.*\)[^()]*$/s.test(step.command?.slice(0, MAX_COMMAND_LENGTH) ?? '');
      const located = this.locate(resolve(end));
      // Claude Code goes back to the project after a command that has left it.
      if (!isInSubshell) this.shellFolders.set(step.thread, /^(?:[/~$]|\.\.)/.test(located) ? '.' : located);
    }
    return step.invocations.map(({ folder }) => resolve(folder));
  }
}
