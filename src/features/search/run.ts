import type { CommonFlags } from '../../terminal/flags.ts';
import { finishCommand, printResult } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { type SearchOptions, searchSessions } from './index.ts';
import { renderSearch } from './view.ts';

const SESSIONS_IN_TERMINAL = 10;

export async function run(words: string[], flags: CommonFlags & SearchOptions & { from?: string[] }): Promise<void> {
  const { from: paths, json = false, limit = json ? undefined : SESSIONS_IN_TERMINAL } = flags;
  const result = await withRunOptions(flags, (options) =>
    searchSessions(words.join(' '), { ...flags, ...options, paths, limit }),
  );
  if (json || result.complete || result.matches.length > 0) printResult(result, flags, renderSearch);
  finishCommand(result, json, true);
}
