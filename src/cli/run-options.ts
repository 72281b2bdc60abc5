import spinnerFor, { type Spinner } from 'yocto-spinner';
import type { CommonOptions } from '../pipeline/workspace.ts';
import type { CommonFlags } from './flags.ts';
import { printWarning } from './messages.ts';

const QUIET_MS = 300;

/** Runs a command's work with its settings, showing progress on a terminal once the work proves long. */
export async function withRunOptions<Result>(
  { profile }: CommonFlags,
  work: (options: CommonOptions) => Promise<Result>,
): Promise<Result> {
  const started = performance.now();
  const warnings: string[] = [];
  let spinner: Spinner | undefined;
  const onProgress = (done: number, total: number): void => {
    if (!process.stderr.isTTY || total < 2 || performance.now() - started < QUIET_MS) return;
    spinner ??= spinnerFor({ text: 'Scoring' }).start();
    spinner.text = `Scoring sessions: ${done} of ${total}`;
  };
  try {
    return await work({
      settings: profile ? { profile } : {},
      onProgress,
      onWarning: (message) => warnings.push(message),
    });
  } finally {
    spinner?.stop();
    for (const warning of warnings) printWarning(warning);
  }
}
