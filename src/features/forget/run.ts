import type { CommonFlags } from '../../terminal/flags.ts';
import { printResult } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { type ForgetOptions, forget } from './index.ts';
import { renderForgottenEntry, renderForgottenSession } from './view.ts';

export async function run(session: string, flags: CommonFlags & ForgetOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => forget(session, { ...flags, ...options }));
  printResult(result, flags, (page) =>
    'entry_id' in result ? renderForgottenEntry(page, result) : renderForgottenSession(page, result),
  );
}
