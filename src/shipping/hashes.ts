import { crc32 } from 'node:zlib';
import { lastPathSegment } from '../base/path.ts';

// Logs and commits are compared by short hashes, so that metrics need neither code nor paths and can be shared.

/** Formatters change these. */
const IGNORED_CHARACTERS_REGEX = /[\s'"`;,]+/g;
const WORD_CHARACTER_REGEX = /[\p{L}\p{N}]/u;
const MIN_LINE_LENGTH = 3;
/** Shorter lines, such as `return nil`, are in many unrelated commits. */
const MIN_DISTINCTIVE_LENGTH = 16;
const DISTINCTIVE_BIT = 1 << 23;

/** Null for a line that says nothing, such as a closing brace. */
export function normaliseLine(line: string): string | null {
  const bare = line.replace(IGNORED_CHARACTERS_REGEX, '');
  return bare.length >= MIN_LINE_LENGTH && WORD_CHARACTER_REGEX.test(bare) ? bare : null;
}

/** 23 bits tell the lines of one file apart. A line cannot be read from its hash, but a guess can be checked. */
export function hashLine(normalised: string): number {
  return (
    (crc32(normalised) & (DISTINCTIVE_BIT - 1)) | (normalised.length >= MIN_DISTINCTIVE_LENGTH ? DISTINCTIVE_BIT : 0)
  );
}

export function isDistinctive(lineHash: number): boolean {
  return lineHash >= DISTINCTIVE_BIT;
}

/** Only the name counts, because a log does not say where the repository's root is. */
export function hashFileName(path: string): string {
  return crc32(lastPathSegment(path).normalize().toLowerCase()).toString(16);
}

/** A squash lists subjects as bullets, and GitHub adds the pull request's number. */
export function bareSubject(line: string): string {
  return line
    .trim()
    .replace(/^[*-] /, '')
    .replace(/ \(#\d+\)$/, '');
}

export function hashSubject(line: string): string {
  return crc32(bareSubject(line)).toString(16);
}
