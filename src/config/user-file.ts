import { existsSync } from 'node:fs';
import { MIB, readTextFile } from '../sources/text-file.ts';

const LARGEST_USER_FILE = 4 * MIB;

/** A settings or rules file, with its byte order mark if it has one. Null where it is not there yet. */
export function readUserFile(path: string): string | null {
  return existsSync(path) ? readTextFile(path, LARGEST_USER_FILE, true) : null;
}
