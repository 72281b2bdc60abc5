import { type JournalOptions, rate } from '../../pipeline/journal.ts';
import { renderRatingResult } from '../../render/failure-upkeep.ts';
import type { CommonFlags } from '../flags.ts';
import { withRunOptions } from '../run-options.ts';
import { printResult } from '../terminal.ts';

export async function run(value: number, note: string[], flags: CommonFlags & JournalOptions): Promise<void> {
  printResult(
    await withRunOptions(flags, (options) => rate(value, note.join(' '), { ...flags, ...options })),
    flags,
    renderRatingResult,
  );
}
