import { execFileSync } from 'node:child_process';
import { errorCode, UserError } from '../base/errors.ts';
import { oneLine } from '../base/one-line.ts';
import type { EnvironmentVariables } from '../sources/format.ts';

/** The folder comes from a transcript and is untrusted, so git must not run programs that it configures. */
const UNTRUSTED_REPO_GIT_CONFIG = ['core.fsmonitor=false', 'log.showSignature=false', 'core.quotePath=false'];

const READ_ONLY_VARIABLES = {
  // Unlike `protocol.allow`, the repository's settings cannot override this. It stops a partial clone from fetching.
  GIT_ALLOW_PROTOCOL: 'none',
  GIT_NO_LAZY_FETCH: '1',
  GIT_OPTIONAL_LOCKS: '0',
  // Inside a git hook, these point to the hook's repository and would override the folder.
  GIT_DIR: undefined,
  GIT_COMMON_DIR: undefined,
  GIT_WORK_TREE: undefined,
  GIT_INDEX_FILE: undefined,
  GIT_OBJECT_DIRECTORY: undefined,
};

/** Runs git with these arguments and lines on its standard input, and returns what it printed. */
export type GitRunner = (args: string[], lines?: string[]) => string;

export function createGitRunner(folder: string, variables: EnvironmentVariables): GitRunner {
  const env = { ...variables, ...READ_ONLY_VARIABLES };
  const settings = UNTRUSTED_REPO_GIT_CONFIG.flatMap((setting) => ['-c', setting]);
  return (args, lines = []) => {
    const input = lines.map((line) => `${line}\n`).join('');
    const options = { env, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity, windowsHide: true } as const;
    try {
      return execFileSync('git', ['-C', folder, ...settings, ...args], options).trim();
    } catch (error) {
      if (errorCode(error) === 'ENOENT') throw new UserError('git is not installed, or not on the PATH');
      const [cause = ''] = String((error as { stderr?: string }).stderr).split('\n');
      throw new UserError(`git: ${oneLine(cause.replace(/^fatal: /, ''))}`);
    }
  };
}
