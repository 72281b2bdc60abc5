import { type ForgetOptions, forget } from '../../pipeline/forget.ts';
import { renderForgottenEntry, renderForgottenSession } from '../../render/forgotten.ts';
import type { CommonFlags } from '../flags.ts';
import { withRunOptions } from '../run-options.ts';
import { printResult } from '../terminal.ts';

export async function run(session: string, flags: CommonFlags & ForgetOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => forget(session, { ...flags, ...options }));
  printResult(result, flags, (page) =>
    'entry_id' in result ? renderForgottenEntry(page, result) : renderForgottenSession(page, result),
  );
}
