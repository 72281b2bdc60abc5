import { UserError } from '../../base/errors.ts';
import { groupBy } from '../../base/group.ts';
import { importVents, type VentOptions, vent } from '../../pipeline/agent/vent.ts';
import { renderImportedVents, renderVented } from '../../render/agent/friction.ts';
import { listed } from '../../render/scope.ts';
import type { CommonFlags } from '../flags.ts';
import { printWarning } from '../messages.ts';
import { printResult } from '../terminal.ts';

function linesText(lines: number[]): string {
  return `${lines.length === 1 ? 'line' : 'lines'} ${listed(lines.map(String))}`;
}

export async function run(words: string[], flags: CommonFlags & VentOptions & { import?: string }): Promise<void> {
  const { import: ledger } = flags;
  if (ledger === undefined) return printResult(await vent(words.join(' '), flags), flags, renderVented);
  if (words.length > 0) throw new UserError('give a message or --import, not both');
  const result = await importVents(ledger);
  for (const [cause, own] of groupBy(result.skipped, (each) => each.cause))
    printWarning(`${ledger}: skipped ${linesText(own.map(({ line }) => line))}: ${cause}`);
  if (result.unknown_owners.length > 0)
    printWarning(`${ledger}: ${linesText(result.unknown_owners)}: unknown "resolution_owner", which was left out`);
  printResult(result, flags, renderImportedVents);
}
