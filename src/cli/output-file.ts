import { statSync } from 'node:fs';
import { UserError } from '../base/errors.ts';
import { writeWhole } from '../config/write-file.ts';
import { discover } from '../sources/discover.ts';

export const STANDARD_OUTPUT = '-';

/** A flag whose value was left out takes the next word, which is often the transcript. */
export function checkOutputFile(path: string): void {
  const stats = path === STANDARD_OUTPUT ? undefined : statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory()) throw new UserError(`${path}: is a folder; give the name of the file to write`);
  if (!stats?.isFile()) return;
  const { transcripts, metricsFiles } = discover([path]);
  if (transcripts.length + metricsFiles.length > 0)
    throw new UserError(`${path}: holds a session, so it is not written over`);
}

/** It comes in pieces, since the whole can be longer than a string may be. */
export function writeOutput(path: string, pieces: Iterable<string>): void {
  if (path === STANDARD_OUTPUT) for (const piece of pieces) process.stdout.write(piece);
  else writeWhole(path, Buffer.concat(Array.from(pieces, (piece) => Buffer.from(piece))));
}
