import { UserError } from '../../../base/errors.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { printResult } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { tagSession } from '../tag.ts';
import { renderTagResult } from '../view/next.ts';

export async function run(
  category: string | undefined,
  flags: CommonFlags & { session?: string; undo?: boolean },
): Promise<void> {
  if ((category === undefined) !== (flags.undo === true)) throw new UserError('give either a category or --undo');
  const tagged = await withRunOptions(flags, (options) => tagSession(category ?? null, { ...flags, ...options }));
  printResult(tagged, flags, renderTagResult);
}
