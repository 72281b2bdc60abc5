import { getOrCompute } from '../base/once.ts';
import type { Session } from '../session/session.ts';
import { GrowingClaudeSession } from './claude-code/growing-session.ts';
import { claudeCode } from './claude-code/index.ts';
import type { ReadOptions, RereadCache, Transcript } from './format.ts';
import { GrowingFileReader } from './input/growing-file.ts';

export type TranscriptReader = (transcript: Transcript, options: ReadOptions) => Session;

/**
 * Returns a reader for one session that is still being written. It parses each line once. Only Claude Code's reader
 * can also resume, so the other formats build their events from all the parsed records each time.
 */
export function createGrowingTranscriptReader(): TranscriptReader {
  const files = new Map<string, GrowingFileReader>();
  const cache: RereadCache = {
    callCache: new WeakMap(),
    records: (path, options) => getOrCompute(files, path, () => new GrowingFileReader(path)).records(options),
  };
  const claudeSession = new GrowingClaudeSession();
  return ({ format, path, relatedFiles }, options) =>
    (format === claudeCode ? claudeSession : format).read(path, relatedFiles, { ...options, ...cache });
}
