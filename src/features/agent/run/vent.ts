import { UserError } from '../../../base/errors.ts';
import { formatNames } from '../../../base/excerpt.ts';
import { groupBy } from '../../../base/group.ts';
import type { CommonFlags } from '../../../terminal/flags.ts';
import { printJson, printWarning } from '../../../terminal/messages.ts';
import { importVents, type VentOptions, vent } from '../vent.ts';
import { ventImportText, ventResultText } from '../view/vent.ts';

/** Prints the result without `Page`, which is slow to load. The line holds no vent text, so it needs no escaping. */
function printJsonOrLine<Result>(result: Result, { json }: CommonFlags, textOf: (result: Result) => string): void {
  if (json) printJson(result);
  else process.stdout.write(`${textOf(result)}\n`);
}

function formatLineNumbers(lines: number[]): string {
  return `${lines.length === 1 ? 'line' : 'lines'} ${formatNames(lines.map(String))}`;
}

export async function run(words: string[], flags: CommonFlags & VentOptions & { import?: string }): Promise<void> {
  const { import: importFile } = flags;
  if (importFile === undefined) return printJsonOrLine(await vent(words.join(' '), flags), flags, ventResultText);
  if (words.length > 0) throw new UserError('give a message or --import, not both');
  const result = await importVents(importFile);
  for (const [cause, own] of groupBy(result.skipped, (each) => each.cause))
    printWarning(`${importFile}: skipped ${formatLineNumbers(own.map(({ line }) => line))}: ${cause}`);
  if (result.unknown_owners.length > 0)
    printWarning(
      `${importFile}: ${formatLineNumbers(result.unknown_owners)}: unknown "resolution_owner", which was left out`,
    );
  printJsonOrLine(result, flags, ventImportText);
}
