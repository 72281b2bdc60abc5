import { existsSync } from 'node:fs';
import { MIB, readTextFile } from '../sources/text-file.ts';

const MAX_USER_FILE_BYTES = 4 * MIB;

/** A settings or rules file, with its byte order mark if it has one. Null where it is not there yet. */
export function readUserFile(path: string): string | null {
  return existsSync(path) ? readTextFile(path, MAX_USER_FILE_BYTES, true) : null;
}
