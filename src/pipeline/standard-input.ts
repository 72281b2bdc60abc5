import { createWriteStream, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { UserError } from '../base/errors.ts';

export const STANDARD_INPUT = '-';

export type InputStream = () => AsyncIterable<Uint8Array>;

/** A transcript is read twice, to tell its format and to score it. So a stream is kept in a private file for the run. */
export class StandardInput {
  private readonly open: InputStream | undefined;
  private folder: string | null = null;

  constructor(open: InputStream | undefined) {
    this.open = open;
  }

  async file(): Promise<string> {
    if (!this.open) throw new UserError(`${STANDARD_INPUT}: there is no standard input to read`);
    const isNew = this.folder === null;
    this.folder ??= mkdtempSync(join(tmpdir(), 'obs-'));
    const path = join(this.folder, 'stdin');
    if (isNew) await pipeline(this.open(), createWriteStream(path));
    return path;
  }

  remove(): void {
    if (this.folder !== null) rmSync(this.folder, { recursive: true, force: true });
  }
}
