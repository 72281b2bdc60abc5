import { UserError } from '../../base/errors.ts';
import { MIB } from '../text-file.ts';

/** The largest line in a thousand real sessions had 2 MB, and the largest document 6 MB. */
export const LARGEST_RECORD: number = 128 * MIB;
export const DEEPEST_NESTING = 500;

const MOST_SKIPPED_LINES = 5_000_000;
/** Lower, because a failure to decode or parse a line takes many times as long as skipping plain output. */
const MOST_DAMAGED_LINES = 100_000;

export const ALWAYS_UNPACKED: number = 64 * MIB;
const MOST_UNPACKED = 2048 * MIB;
/** Real logs shrink to a thirtieth at best. */
const HIGHEST_RATIO = 200;

export function tooLarge(line: number): UserError {
  return new UserError(`line ${line} starts a record of over ${LARGEST_RECORD / MIB} MiB, which is the limit`);
}

export function tooDeep(): UserError {
  return new UserError(`JSON nested more than ${DEEPEST_NESTING} levels deep, which is the limit`);
}

export function checkSkippedLines(skipped: number, damaged: number): void {
  if (damaged > MOST_DAMAGED_LINES)
    throw new UserError(`over ${MOST_DAMAGED_LINES} damaged lines are not JSON in UTF-8, which is the limit`);
  if (skipped > MOST_SKIPPED_LINES)
    throw new UserError(`over ${MOST_SKIPPED_LINES} lines are not records, which is the limit`);
}

export function checkUnpackedSize(unpacked: number, packed: number): void {
  if (unpacked > MOST_UNPACKED) throw new UserError(`unpacks to over ${MOST_UNPACKED / MIB} MiB, which is the limit`);
  if (unpacked > Math.max(ALWAYS_UNPACKED, HIGHEST_RATIO * packed))
    throw new UserError(`unpacks to over ${HIGHEST_RATIO} times its size, which is the limit`);
}

export function checkStatedSize(stated: number): void {
  if (stated > MOST_UNPACKED)
    throw new UserError(`unpacks to over ${MOST_UNPACKED / MIB} MiB, which is the limit, or is cut short`);
}

export function checkNesting(value: unknown, depth: number = 1): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > DEEPEST_NESTING) throw tooDeep();
  for (const inner of Object.values(value)) checkNesting(inner, depth + 1);
}

/** For a value out of a log. `JSON.stringify` alone would run out of stack, at a depth that differs between threads. */
export function toJson(value: unknown): string {
  checkNesting(value);
  return JSON.stringify(value) ?? '';
}
