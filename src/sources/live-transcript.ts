import { statSync } from 'node:fs';
import { UserError } from '../base/errors.ts';
import { countLines } from '../base/excerpt.ts';
import { discover } from './discover.ts';
import type { Transcript } from './format.ts';
import { readStart } from './input/bytes.ts';

const LINES_TO_IDENTIFY_FORMAT = 10;

/** An empty file, a half-written line or a few lines of bookkeeping is how a transcript starts. */
function isJustStarted(path: string): boolean {
  if (!statSync(path).isFile()) return false;
  const start = readStart(path).trim();
  return /^(?:\{|$)/.test(start) && countLines(start) < LINES_TO_IDENTIFY_FORMAT;
}

/**
 * The session in a file that may still be written to: the given part, or else the one that changed last. Null while it
 * is too early to tell what the file is.
 */
export function liveTranscript(path: string, partId?: string): Transcript | null {
  const { transcripts, problems } = discover([path]);
  const [transcript] = transcripts
    .filter(({ part }) => partId === undefined || part?.id === partId)
    .sort((a, b) => (b.part?.written ?? 0) - (a.part?.written ?? 0));
  if (transcript || isJustStarted(path)) return transcript ?? null;
  throw new UserError(problems[0]?.message ?? 'a metrics file, not a transcript');
}
