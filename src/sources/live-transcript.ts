import { statSync } from 'node:fs';
import { UserError } from '../base/errors.ts';
import { countLines } from '../base/excerpt.ts';
import { discover } from './discover.ts';
import type { Transcript } from './format.ts';
import { readFileStartText } from './input/bytes.ts';

const LINES_TO_IDENTIFY_FORMAT = 10;

/** A new transcript may be empty, or have only a half-written line or a few bookkeeping records. */
function isJustStarted(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const start = readFileStartText(path).trim();
  return /^(?:\{|$)/.test(start) && countLines(start) < LINES_TO_IDENTIFY_FORMAT;
}

/**
 * Finds the session in a file that may still be growing: the one with `partId`, or else the most recently changed.
 * Returns null if the file is still too short to identify.
 */
export function findLiveTranscript(path: string, partId?: string): Transcript | null {
  const { transcripts, problems } = discover([path]);
  const [transcript] = transcripts
    .filter(({ part }) => partId === undefined || part?.id === partId)
    .sort((a, b) => (b.part?.written ?? 0) - (a.part?.written ?? 0));
  if (transcript || isJustStarted(path)) return transcript ?? null;
  throw new UserError(problems[0]?.message ?? 'a metrics file, not a transcript');
}
