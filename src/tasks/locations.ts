import { lastPathSegment } from '../base/path.ts';
import { isWithin, normaliseFolder } from '../session/project.ts';
import { type Session, type Step, stepsOf } from '../session/session.ts';
import { resolveShellPath } from '../session/shell.ts';
import { isScratchPath, isTestFile } from './changes.ts';

/** These tools keep one shell, so a `cd` persists. Other tools start each command in the project folder. */
const PERSISTENT_SHELL_TOOL_REGEX = /^(?:Bash|bash_command|execute_bash)$/;
const MAX_COMMAND_LENGTH = 500;

/** The session's working folder or, if the log has none, one inferred from where the commands `cd`. */
function inferProjectFolder({ workingFolder, events }: Session): string | null {
  if (workingFolder !== null) return normaliseFolder(workingFolder);
  const steps = stepsOf(events);
  const edited = steps
    .flatMap(({ edits }) => edits.map(({ path }) => normaliseFolder(path)))
    .find((path) => /^(?:[a-z]:)?\//i.test(path) && !isScratchPath(path, null));
  const entered = steps.flatMap(({ invocations, folder }) => [
    normaliseFolder(folder ?? ''),
    ...invocations.map((each) => each.folder),
  ]);
  const candidates = entered.filter(
    (folder) => /^(?:[A-Za-z]:)?\/(?!tmp\b)./.test(folder) && (!edited || isWithin(edited, folder)),
  );
  return candidates.find((folder) => !isTestFile(`${folder}/`)) ?? null;
}

/** Resolves a session's file paths and command folders against the project. Steps must be passed in order. */
export class SessionPathResolver {
  private readonly root: string | null;
  /** One path for each file name, for logs that mix absolute and relative paths. */
  private readonly canonicalPaths: Map<string, string> = new Map();
  private readonly shellFolders: Map<string | null, string> = new Map();

  constructor(session: Session) {
    this.root = inferProjectFolder(session);
  }

  /** Makes the path relative to the project, if it is inside it. */
  relativeToProject(path: string): string {
    const { root } = this;
    // Windows ignores the case of a path.
    const fold = (text: string): string => (/^[a-z]:\//i.test(text) ? text.toLowerCase() : text);
    return root !== null && isWithin(fold(path), fold(root)) ? path.slice(root.length + 1) || '.' : path;
  }

  canonicalPath(path: string): string {
    const located = this.relativeToProject(path);
    if (this.root !== null) return located;
    const earlier = this.canonicalPaths.get(lastPathSegment(path)) ?? located;
    if (!earlier.endsWith(`/${located}`) && !located.endsWith(`/${earlier}`))
      this.canonicalPaths.set(lastPathSegment(path), located);
    return this.canonicalPaths.get(lastPathSegment(path)) ?? located;
  }

  /** The folder that each of the step's invocations ran in. */
  trackWorkingFolders(step: Step): string[] {
    const shellFolder = this.shellFolders.get(step.thread) ?? '.';
    const start = step.folder === null ? shellFolder : resolveShellPath('.', step.folder);
    // An agent that has lost track of its folder may `cd` into the one that it is already in.
    const resolve = (folder: string): string =>
      `/${start}`.endsWith(`/${folder}`) ? start : resolveShellPath(start, folder);
    const last = step.invocations.at(-1);
    if (last && PERSISTENT_SHELL_TOOL_REGEX.test(step.tool)) {
      const end = last.program === 'cd' ? resolveShellPath(last.folder, last.args.at(-1) ?? '~') : last.folder;
      const isInSubshell = /^\s*\(.*\)[^()]*$/s.test(step.command?.slice(0, MAX_COMMAND_LENGTH) ?? '');
      const located = this.relativeToProject(resolve(end));
      // Claude Code returns to the project folder after a command that leaves it.
      if (!isInSubshell) this.shellFolders.set(step.thread, /^(?:[/~$]|\.\.)/.test(located) ? '.' : located);
    }
    return step.invocations.map(({ folder }) => resolve(folder));
  }
}
