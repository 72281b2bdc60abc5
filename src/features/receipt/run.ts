import { UserError } from '../../base/errors.ts';
import { looksLikePath } from '../../base/path.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { printResult } from '../../terminal/print.ts';
import { suggestedCommandsFor, withRunOptions } from '../../terminal/run-options.ts';
import { loadReceipt, type ReceiptOptions } from './index.ts';
import { renderReceipt } from './view/text.ts';

interface ReceiptFlags extends CommonFlags, ReceiptOptions {
  last?: boolean;
  verbose?: boolean;
}

export async function run(session: string | undefined, rest: string[], flags: ReceiptFlags): Promise<void> {
  if (session === undefined && !flags.last) throw new UserError("give a session's id or path, or --last");
  // With --last there is no session to name, so every argument is a path.
  const [reference, paths] = flags.last ? [null, [session ?? [], rest].flat()] : [session as string, rest];
  const receipt = await withRunOptions(flags, (options) => loadReceipt(reference, { ...flags, ...options, paths }));
  const commands = suggestedCommandsFor(reference !== null && looksLikePath(reference) ? [reference] : paths, flags);
  printResult(receipt, flags, (page) =>
    renderReceipt(page, receipt, { verbose: flags.verbose, labelCommand: (id) => commands.label(id, 'neutral') }),
  );
}
