import { shortenDigest } from '../../../base/digest.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { printResult } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { type JournalOptions, reflect, searchFailures } from '../../failures/index.ts';
import { renderSearchResult } from '../../failures/view.ts';

type Flags = CommonFlags & JournalOptions & { cause?: string; text?: boolean };

export async function run(what: string[], flags: Flags): Promise<void> {
  if (what.length === 0 && flags.cause === undefined) {
    const journal = await withRunOptions(flags, (options) =>
      searchFailures('', { ...options, source: 'reflection', scan: false, text: flags.text }),
    );
    return printResult(journal, flags, renderSearchResult);
  }
  const entry = await withRunOptions(flags, (options) => reflect(what.join(' '), { ...flags, ...options }));
  printResult(entry, flags, (page) => page.paragraph(`Noted as ${shortenDigest(entry.id)}.`, ''));
}
