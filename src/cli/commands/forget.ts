import { type ForgetOptions, forget } from '../../pipeline/forget.ts';
import { renderForgottenEntry, renderForgottenSession } from '../../render/forgotten.ts';
import type { CommonFlags } from '../../terminal/flags.ts';
import { printResult } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';

export async function run(session: string, flags: CommonFlags & ForgetOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => forget(session, { ...flags, ...options }));
  printResult(result, flags, (page) =>
    'entry_id' in result ? renderForgottenEntry(page, result) : renderForgottenSession(page, result),
  );
}
