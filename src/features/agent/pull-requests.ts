import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { errorCode, errorMessageOf } from '../../base/errors.ts';
import { asObject, asObjects, asText, parseJson } from '../../base/json.ts';
import { excerpt } from '../../base/one-line.ts';
import type { PullRequestChoice } from '../../config/pull-request-choices.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import {
  buildPullRequestQueue,
  MAX_PULL_REQUESTS,
  PULL_REQUEST_FIELDS,
  type PullRequestQueue,
} from './compute/pull-requests.ts';

const GH_TIMEOUT_SECONDS = 10;
const MAX_GH_ERROR_LENGTH = 200;

export interface PullRequestsResult {
  whose: PullRequestChoice;
  /** Null if the setting is `off`, or gh failed. */
  queue: PullRequestQueue | null;
  error: string | null;
}

function describeGhError(error: unknown): string {
  if (errorCode(error) === 'ENOENT') return 'gh is not installed, or not on the PATH';
  const { killed, stderr } = asObject(error);
  if (killed) return `gh did not answer within ${GH_TIMEOUT_SECONDS} s`;
  return `gh: ${excerpt(asText(stderr).trim().split('\n')[0] || errorMessageOf(error), MAX_GH_ERROR_LENGTH)}`;
}

/** Lists open pull requests of the current repository with gh. Returns errors so the rest of the report still works. */
export async function fetchPullRequests({ settings, cwd, env }: Workspace): Promise<PullRequestsResult> {
  const whose = settings.pull_requests;
  if (whose === 'off') return { whose, queue: null, error: null };
  const args = ['pr', 'list', '--state', 'open', '--limit', `${MAX_PULL_REQUESTS}`, '--json', PULL_REQUEST_FIELDS];
  // Stop gh from colouring its JSON and from checking online for updates.
  const ghEnv = { ...env, GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined, GH_NO_UPDATE_NOTIFIER: '1' };
  const options = { cwd, env: ghEnv, timeout: 1000 * GH_TIMEOUT_SECONDS, maxBuffer: Number.POSITIVE_INFINITY };
  try {
    const { stdout } = await promisify(execFile)(
      'gh',
      [...args, ...(whose === 'mine' ? ['--author', '@me'] : [])],
      options,
    );
    const listed = parseJson(stdout);
    if (!Array.isArray(listed)) return { whose, queue: null, error: 'gh did not print a JSON list' };
    return { whose, queue: buildPullRequestQueue(asObjects(listed), Date.now()), error: null };
  } catch (error) {
    return { whose, queue: null, error: describeGhError(error) };
  }
}
