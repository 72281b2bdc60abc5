import { statSync } from 'node:fs';
import { dirname } from 'node:path';
import { errorCode, errorMessageOf, UserError } from '../../base/errors.ts';
import type { TestResults } from '../../session/test-results.ts';
import { parsePythonJson } from '../input/json-text.ts';
import { decodeUtf8, readFileBytes } from '../text-file.ts';

/** Returns undefined if the file does not exist, and null if it is not JSON in UTF-8. */
export function readJsonIfPresent(path: string): unknown {
  try {
    if (!statSync(path, { throwIfNoEntry: false })?.isFile()) return undefined;
    return parsePythonJson(decodeUtf8(readFileBytes(path))) ?? null;
  } catch (error) {
    if (errorCode(error) === 'ENOTDIR') return undefined;
    // Do not throw: the file may be unrelated, and only the caller can tell.
    if (errorCode(error) === 'ERR_ENCODING_INVALID_ENCODED_DATA') return null;
    throw new UserError(`${path}: ${errorMessageOf(error)}`);
  }
}

export function damagedGradeError(path: string): UserError {
  return new UserError(`its grade cannot be read: ${path} is damaged, or not UTF-8`);
}

export function createHarnessResults(
  file: string,
  passed: boolean,
  tests: number | null = null,
  failed: number | null = null,
): TestResults {
  return { from: 'harness', passed, files: [file], tests, failed };
}

/** The folder and its ancestors, nearest first, up to `count` in all. */
export function folderAndParents(folder: string, count: number): string[] {
  return count <= 1 || dirname(folder) === folder
    ? [folder]
    : [folder, ...folderAndParents(dirname(folder), count - 1)];
}
