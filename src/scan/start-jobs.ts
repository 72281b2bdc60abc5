import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { UserError } from '../base/errors.ts';
import { pathInHome } from '../sources/folders.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import { packageFileUrl } from '../workspace/package-files.ts';

/** Claude Code allows a SessionEnd hook 1.5 s, measured from the start of the process. */
const WAIT_DEADLINE_MS = 1200;

/** Work that runs in a separate process, because it is too slow for a hook or could block on the store. */
export interface BackgroundJobs {
  during: string;
  cwd: string;
  scoreEndedSessions?: boolean;
  refreshPatterns?: boolean;
  /** Stores all unscored transcripts before their agent deletes them. */
  scanAll?: boolean;
  /** The transcript whose status line is out of date. */
  status?: string;
}

/** The jobs keep running if the hook stops waiting or is killed. */
export async function startBackgroundJobs(
  jobs: BackgroundJobs,
  shouldWait: boolean,
  env: EnvironmentVariables,
): Promise<void> {
  const program = fileURLToPath(packageFileUrl('dist/bundle/background-jobs.js'));
  const options = { env, detached: true, stdio: 'ignore', windowsHide: true } as const;
  const child = spawn(process.execPath, [program, JSON.stringify(jobs)], options);
  await once(child, 'spawn');
  const waitMs = shouldWait ? Math.max(0, WAIT_DEADLINE_MS - performance.now()) : 0;
  const [code, signal] = await Promise.race([once(child, 'exit'), sleep(waitMs, [0], { ref: false })]);
  child.unref();
  if (code !== 0) throw new UserError(`the background process ended with ${signal ?? `exit code ${code}`}`);
}

/** Does not wait for the scan to finish. */
export function startBackgroundScan(env: EnvironmentVariables): Promise<void> {
  return startBackgroundJobs({ during: 'scan', cwd: pathInHome(env), scanAll: true }, false, env);
}
