import type { CommonFlags } from '../../../terminal/flags.ts';
import { printJson } from '../../../terminal/messages.ts';
import { finishCommand, printPage } from '../../../terminal/print.ts';
import { suggestedCommandsFor, withRunOptions } from '../../../terminal/run-options.ts';
import { type ListSignalsOptions, listSignals } from '../list-signals.ts';
import { renderSignalList } from '../view/messages.ts';

export async function run(paths: string[], flags: CommonFlags & ListSignalsOptions): Promise<void> {
  const list = await withRunOptions(flags, (options) => listSignals({ ...flags, ...options, paths }));
  const hadInput = list.total_messages > 0 || list.errors.length === 0;
  if (flags.json) printJson(list);
  else if (hadInput)
    printPage((page) =>
      renderSignalList(
        page,
        list,
        flags.doubtful ? 'most doubtful first' : 'newest first',
        suggestedCommandsFor(paths, flags),
      ),
    );
  finishCommand(list, flags.json === true, hadInput);
}
