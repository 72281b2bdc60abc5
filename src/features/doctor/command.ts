import type { Command } from 'commander';
import { formatHelpExamples, withCommonFlags } from '../../terminal/flags.ts';

export function addDoctorCommand(program: Command): void {
  withCommonFlags(program.command('doctor'))
    .description('show the agents and settings found, and check the store')
    .argument('[paths...]', "transcripts or folders to look at (default: your agents' log folders)")
    .addHelpText('after', formatHelpExamples('obs doctor', 'obs doctor run.jsonl'))
    .action(async (paths, flags) => (await import('./run.ts')).run(paths, flags));
}
