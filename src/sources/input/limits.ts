import { UserError } from '../../base/errors.ts';
import { MIB } from '../text-file.ts';

/** In a thousand real sessions, the largest line was 2 MB and the largest document was 6 MB. */
export const MAX_RECORD_BYTES: number = 128 * MIB;
export const MAX_JSON_DEPTH = 500;

const MAX_SKIPPED_LINES = 5_000_000;
/** Lower, because a failure to decode or parse a line takes many times as long as skipping plain output. */
const MAX_DAMAGED_LINES = 100_000;

export const RATIO_CHECK_THRESHOLD_BYTES: number = 64 * MIB;
const MAX_DECOMPRESSED_BYTES = 2048 * MIB;
/** Real logs compress by a factor of 30 at most. */
const MAX_COMPRESSION_RATIO = 200;

export function recordTooLargeError(line: number): UserError {
  return new UserError(`line ${line} starts a record of over ${MAX_RECORD_BYTES / MIB} MiB, which is the limit`);
}

export function tooDeepError(): UserError {
  return new UserError(`JSON nested more than ${MAX_JSON_DEPTH} levels deep, which is the limit`);
}

export function checkSkippedLines(skipped: number, damaged: number): void {
  if (damaged > MAX_DAMAGED_LINES)
    throw new UserError(`over ${MAX_DAMAGED_LINES} damaged lines are not JSON in UTF-8, which is the limit`);
  if (skipped > MAX_SKIPPED_LINES)
    throw new UserError(`over ${MAX_SKIPPED_LINES} lines are not records, which is the limit`);
}

export function checkDecompressedSize(decompressed: number, compressed: number): void {
  if (decompressed > MAX_DECOMPRESSED_BYTES)
    throw new UserError(`unpacks to over ${MAX_DECOMPRESSED_BYTES / MIB} MiB, which is the limit`);
  if (decompressed > Math.max(RATIO_CHECK_THRESHOLD_BYTES, MAX_COMPRESSION_RATIO * compressed))
    throw new UserError(`unpacks to over ${MAX_COMPRESSION_RATIO} times its size, which is the limit`);
}

export function checkDeclaredSize(declared: number): void {
  if (declared > MAX_DECOMPRESSED_BYTES)
    throw new UserError(`unpacks to over ${MAX_DECOMPRESSED_BYTES / MIB} MiB, which is the limit, or is cut short`);
}

export function checkNesting(value: unknown, depth: number = 1): void {
  if (typeof value !== 'object' || value === null) return;
  if (depth > MAX_JSON_DEPTH) throw tooDeepError();
  for (const inner of Array.isArray(value) ? value : Object.values(value)) checkNesting(inner, depth + 1);
}

/** For values from a log. `JSON.stringify` alone could overflow the stack, at a depth that varies by thread. */
export function stringifyWithDepthLimit(value: unknown): string {
  checkNesting(value);
  return JSON.stringify(value) ?? '';
}
