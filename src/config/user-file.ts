import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { causeOf, errorCode, UserError } from '../base/errors.ts';
import { writeWhole } from './write-file.ts';

/** A file of the user's that obs is to edit. Null where it is not there yet. */
export function readUserFile(path: string): Buffer | null {
  let content: Buffer;
  try {
    content = readFileSync(path);
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return null;
    throw new UserError(`${path}: ${causeOf(error)}`);
  }
  if (content.includes(0)) throw new UserError(`${path}: not UTF-8 text, and so left as it is; save it as UTF-8`);
  return content;
}

export function writeUserFile(path: string, content: Buffer): void {
  try {
    // Writing beside it and renaming would get round a file's being read-only.
    if (existsSync(path)) accessSync(path, constants.W_OK);
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${causeOf(error)}`);
  }
  writeWhole(path, content);
}
