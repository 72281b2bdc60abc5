import { UserError } from '../../../base/errors.ts';
import { plural } from '../../../base/excerpt.ts';
import { SIGNALS, type Signal } from '../../../signals/signal.ts';
import type { StoredLabel } from '../../../store/label-table.ts';
import { printResult } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import { type LabelTarget, labelMessage, removeLabel, removeModelLabels } from '../label.ts';
import { renderLabelResult } from '../view/labels.ts';
import { type LabelDoubtfulFlags, labelDoubtful } from './label-doubtful.ts';

interface Flags extends LabelDoubtfulFlags {
  text?: string;
  undo?: boolean;
}

function printRemoved(removed: StoredLabel[], { json }: Flags): void {
  printResult({ removed }, { json }, (page) => page.paragraph(`Removed ${plural(removed.length, 'label')}.`, ''));
}

async function labelOrUnlabelOne(target: LabelTarget, signal: string | undefined, flags: Flags): Promise<void> {
  const paths = flags.from;
  if (flags.llm) throw new UserError('--llm labels the doubtful messages, and takes no message');
  if (flags.undo) {
    if (signal !== undefined) throw new UserError('--undo takes no signal');
    printRemoved(await withRunOptions(flags, (options) => removeLabel(target, { ...options, paths })), flags);
    return;
  }
  if (signal === undefined) throw new UserError(`give the signal too: one of ${SIGNALS.join(', ')}`);
  const result = await withRunOptions(flags, (options) =>
    labelMessage(target, signal.toLowerCase() as Signal, { ...options, paths }),
  );
  printResult(result, flags, renderLabelResult);
}

export async function run(
  first: string | undefined,
  second: string | undefined,
  { text, ...flags }: Flags,
): Promise<void> {
  if (flags.dryRun && (!flags.llm || flags.undo)) throw new UserError('--dry-run is for labelling with --llm');
  if (text !== undefined && second !== undefined) throw new UserError('give a message or --text, not both');
  if (text !== undefined) await labelOrUnlabelOne({ text }, first, flags);
  else if (first !== undefined) await labelOrUnlabelOne(first, second, flags);
  else if (!flags.undo) await labelDoubtful(flags);
  else if (flags.llm) printRemoved(removeModelLabels(), flags);
  else throw new UserError("--undo takes a message, --text, or --llm for all of a model's labels");
}
