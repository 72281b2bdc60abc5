import { existsSync } from 'node:fs';
import { MIB, readTextFile } from '../sources/text-file.ts';

const MAX_USER_FILE_BYTES = 4 * MIB;

/** Reads a settings or rules file, keeping any byte order mark. Null if the file does not exist. */
export function readSettingsOrRulesFile(path: string): string | null {
  return existsSync(path) ? readTextFile(path, MAX_USER_FILE_BYTES, true) : null;
}
