import { randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { PRIVATE_FILE_MODE, restrictMode, writePrivate } from '../config/write-file.ts';
import { MIB, readTextFile } from '../sources/text-file.ts';

export function newToken(): string {
  return randomBytes(24).toString('hex');
}

/** The token is created once and saved, so that links and scripts keep working after the server restarts. */
export function loadOrCreateToken(dataFolder: string): string {
  const path = join(dataFolder, 'serve-token');
  restrictMode(path, PRIVATE_FILE_MODE);
  const earlier = existsSync(path) ? readTextFile(path, MIB).trim() : '';
  if (earlier !== '') return earlier;
  const token = newToken();
  writePrivate(path, `${token}\n`);
  return token;
}
