import { execFileSync } from 'node:child_process';
import type { RulesRevision } from '../analysis/confounders.ts';
import { errorCode, UserError } from '../base/errors.ts';
import { oneLine } from '../base/excerpt.ts';
import type { EnvironmentVariables } from '../sources/format.ts';

/** The folder comes from a transcript and is untrusted, so git must not fetch or run programs that it configures. */
const UNTRUSTED_REPO_GIT_CONFIG = [
  'core.fsmonitor=false',
  'log.showSignature=false',
  'protocol.allow=never',
  'core.quotePath=false',
];

export class Repository {
  readonly folder: string;
  private readonly env: EnvironmentVariables;

  constructor(folder: string, env: EnvironmentVariables) {
    this.folder = folder;
    // Inside a git hook, these variables point to the hook's repository and would override the folder.
    this.env = { ...env, GIT_DIR: undefined, GIT_WORK_TREE: undefined };
  }

  private runGit(...args: string[]): string {
    const settings = UNTRUSTED_REPO_GIT_CONFIG.flatMap((setting) => ['-c', setting]);
    const options = { cwd: this.folder, env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity } as const;
    try {
      return execFileSync('git', [...settings, ...args], options).trim();
    } catch (error) {
      if (errorCode(error) === 'ENOENT') throw new UserError('git is not installed, or not on the PATH');
      const [cause = ''] = String((error as { stderr?: string }).stderr).split('\n');
      throw new UserError(`git: ${oneLine(cause.replace(/^fatal: /, ''))}`);
    }
  }

  /** Finds a commit's short hash and author time. The author time survives a rebase and is closest to the edit. */
  resolveCommit(name: string): Omit<RulesRevision, 'file'> {
    const [commit = '', seconds] = this.runGit(
      'log',
      '-1',
      '--format=%h %at',
      '--end-of-options',
      `${name}^{commit}`,
      '--',
    ).split(' ');
    return { commit, time: Number(seconds) * 1000 };
  }

  /** The commits that changed the content of these paths, oldest first. A single path is followed across renames. */
  listRevisions(pathspecs: string[]): RulesRevision[] {
    const follow = pathspecs.length === 1 ? ['--follow'] : [];
    const log = this.runGit('log', '--format=%x00%h %at', '--raw', ...follow, '--', ...pathspecs);
    const revisions = log.split('\0').flatMap((entry) => {
      const [commit = '', seconds] = entry.split(/\s/, 2);
      return [...entry.matchAll(/^:\d+ \d+ (\w+) (\w+) \w+\t(?:.*\t)?(.+)$/gm)]
        .filter(([, before, after]) => before !== after)
        .map(([, , , file = '']) => ({ file, commit, time: Number(seconds) * 1000 }));
    });
    return revisions.reverse().sort((a, b) => a.time - b.time);
  }

  /** The lines that each commit added to one file, by short hash. */
  readAddedLines(pathspec: string): Map<string, string> {
    const flags = [
      '--format=%x00%h',
      '--patch',
      '--unified=0',
      '--no-ext-diff',
      '--no-textconv',
      '--no-color',
      '--follow',
    ];
    const entries = this.runGit('log', ...flags, '--', pathspec).split('\0');
    return new Map(
      entries.map((entry) => {
        const [commit = '', ...lines] = entry.split('\n');
        const added = lines.filter((line) => line.startsWith('+') && !line.startsWith('+++ '));
        return [commit, added.map((line) => line.slice(1)).join('\n')];
      }),
    );
  }

  isShallow(): boolean {
    return this.runGit('rev-parse', '--is-shallow-repository') === 'true';
  }

  hasUncommitted(pathspec: string): boolean {
    return this.runGit('--no-optional-locks', 'status', '--porcelain', '--', pathspec) !== '';
  }
}
