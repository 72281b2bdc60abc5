import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { PRIVATE_FILE } from '../config/write-file.ts';
import { checkWritePath, type OutputKind, writeGuarded } from '../config/write-guard.ts';

export const STANDARD_OUTPUT = '-';

/** Call this before doing the work, so that a bad path fails early. */
export function checkOutputFile(path: string, kind: OutputKind = 'report'): void {
  if (path !== STANDARD_OUTPUT) checkWritePath(resolve(path), kind, { env: process.env, cwd: process.cwd() });
}

/**
 * Takes chunks because the output can exceed the maximum string length. A new file that holds transcript text is
 * readable only by its owner.
 */
export function writeOutput(
  path: string,
  chunks: Iterable<string>,
  hasText: boolean,
  kind: OutputKind = 'report',
): void {
  if (path === STANDARD_OUTPUT) {
    for (const chunk of chunks) process.stdout.write(chunk);
    return;
  }
  const content = Buffer.concat(Array.from(chunks, (chunk) => Buffer.from(chunk)));
  const change = { path: resolve(path), content, widestMode: hasText && !existsSync(path) ? PRIVATE_FILE : undefined };
  writeGuarded(change, kind, { env: process.env, cwd: process.cwd() });
}
