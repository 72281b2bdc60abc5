import { type ForgetOptions, forget } from '../../pipeline/forget.ts';
import { renderForgotten } from '../../render/forgotten.ts';
import type { CommonFlags } from '../flags.ts';
import { printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { printPage } from '../terminal.ts';

export async function run(session: string, flags: CommonFlags & ForgetOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => forget(session, { ...flags, ...options }));
  if (flags.json) printJson(result);
  else printPage((page) => renderForgotten(page, result));
}
