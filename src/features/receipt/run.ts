import type { CommonFlags } from '../../terminal/flags.ts';
import { printResult } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { type ReceiptOptions, receiptFor } from './index.ts';
import { renderReceipt } from './view.ts';

export async function run(session: string, flags: CommonFlags & ReceiptOptions): Promise<void> {
  const receipt = await withRunOptions(flags, (options) => receiptFor(session, { ...flags, ...options }));
  printResult(receipt, flags, renderReceipt);
}
