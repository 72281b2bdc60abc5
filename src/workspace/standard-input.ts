import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UserError } from '../base/errors.ts';
import { isProcessRunning } from '../config/write-file.ts';
import { listFolderPaths } from '../sources/folders.ts';

export const STDIN_PATH = '-';

export type InputStreamOpener = () => AsyncIterable<Uint8Array>;

const STDIN_TEMP_FOLDER_REGEX = /obs-stdin-(\d+)-\w+$/;
const TERMINATION_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP', 'SIGQUIT'] as const;

/** Removes temporary copies of stdin left by killed runs. */
export function removeAbandonedStdinCopies(): void {
  for (const folder of listFolderPaths(tmpdir(), STDIN_TEMP_FOLDER_REGEX)) {
    try {
      if (!isProcessRunning(Number(STDIN_TEMP_FOLDER_REGEX.exec(folder)?.[1]))) rmSync(folder, { recursive: true });
    } catch {
      // The folder belongs to another user.
    }
  }
}

/**
 * Buffers stdin in a private temporary file, because a transcript is read twice: to detect its format and to score it.
 */
export class StdinTempFile {
  private readonly open: InputStreamOpener | undefined;
  private folder: string | null = null;

  constructor(open: InputStreamOpener | undefined) {
    this.open = open;
  }

  async ensureFile(): Promise<string> {
    if (!this.open) throw new UserError(`${STDIN_PATH}: there is no standard input to read`);
    if (this.folder !== null) return join(this.folder, 'stdin');
    removeAbandonedStdinCopies();
    for (const signal of TERMINATION_SIGNALS) process.on(signal, this.onSignal);
    process.on('exit', this.remove);
    this.folder = mkdtempSync(join(tmpdir(), `obs-stdin-${process.pid}-`));
    const path = join(this.folder, 'stdin');
    await pipeline(this.open(), createWriteStream(path));
    return path;
  }

  readonly remove = (): void => {
    for (const signal of TERMINATION_SIGNALS) process.off(signal, this.onSignal);
    process.off('exit', this.remove);
    if (this.folder !== null) rmSync(this.folder, { recursive: true, force: true });
  };

  /** Cleans up, then raises the signal again to end the process, unless another handler is registered. */
  private readonly onSignal = (signal: NodeJS.Signals): void => {
    this.remove();
    if (process.listenerCount(signal) === 0) process.kill(process.pid, signal);
  };
}
