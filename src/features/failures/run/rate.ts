import type { CommonFlags } from '../../../terminal/flags.ts';
import { printResult } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { type JournalOptions, rate } from '../journal.ts';
import { renderRatingResult } from '../view/results.ts';

export async function run(value: number, note: string[], flags: CommonFlags & JournalOptions): Promise<void> {
  printResult(
    await withRunOptions(flags, (options) => rate(value, note.join(' '), { ...flags, ...options })),
    flags,
    renderRatingResult,
  );
}
