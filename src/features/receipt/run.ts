import type { CommonFlags } from '../../terminal/flags.ts';
import { printResult } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { loadReceipt, type ReceiptOptions } from './index.ts';
import { renderReceipt } from './view.ts';

export async function run(session: string, paths: string[], flags: CommonFlags & ReceiptOptions): Promise<void> {
  const receipt = await withRunOptions(flags, (options) => loadReceipt(session, { ...flags, ...options, paths }));
  printResult(receipt, flags, renderReceipt);
}
