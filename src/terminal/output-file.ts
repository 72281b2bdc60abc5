import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { PRIVATE_FILE_MODE } from '../config/write-file.ts';
import { type OutputKind, resolveSafeWritePath, writeGuarded } from '../config/write-guard.ts';

export const STDOUT_PATH = '-';

/** Call this before doing the work, so that a bad path fails early. */
export function checkOutputFile(path: string, kind: OutputKind = 'report'): void {
  if (path !== STDOUT_PATH) resolveSafeWritePath(resolve(path), kind, { env: process.env, cwd: process.cwd() });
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
  if (path === STDOUT_PATH) {
    for (const chunk of chunks) process.stdout.write(chunk);
    return;
  }
  const content = Buffer.concat(Array.from(chunks, (chunk) => Buffer.from(chunk)));
  const change = {
    path: resolve(path),
    content,
    widestMode: hasText && !existsSync(path) ? PRIVATE_FILE_MODE : undefined,
  };
  writeGuarded(change, kind, { env: process.env, cwd: process.cwd() });
}
