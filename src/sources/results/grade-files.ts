import { readFileSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { causeOf, UserError } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import type { TestResults } from '../../session/test-results.ts';
import { LARGEST_RECORD } from '../input/limits.ts';

/** A file's JSON; undefined where there is no such file, and null where it is not JSON. */
export function jsonAt(path: string): unknown {
  try {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (!stats?.isFile()) return undefined;
    if (stats.size > LARGEST_RECORD) throw new UserError(`over ${LARGEST_RECORD >> 20} MiB, which is the limit`);
    return parseJson(new TextDecoder().decode(readFileSync(path))) ?? null;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOTDIR') return undefined;
    throw new UserError(`${path}: ${causeOf(error)}`);
  }
}

export function damaged(path: string): UserError {
  return new UserError(`its grade cannot be read: ${path} is damaged`);
}

export function grade(
  file: string,
  passed: boolean,
  tests: number | null = null,
  failed: number | null = null,
): TestResults {
  return { from: 'harness', passed, files: [file], tests, failed };
}

/** A folder and those above it, nearest first. */
export function foldersFrom(folder: string, count: number): string[] {
  return count <= 1 || dirname(folder) === folder ? [folder] : [folder, ...foldersFrom(dirname(folder), count - 1)];
}
