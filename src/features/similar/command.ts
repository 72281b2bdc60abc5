import type { Command } from 'commander';
import {
  formatHelpExamples,
  fraction,
  positiveInteger,
  withCommonFlags,
  withReportFlags,
} from '../../terminal/flags.ts';

export function addSimilarCommand(program: Command): void {
  const similar = program
    .command('similar')
    .description('find past tasks like this one that went well, and how')
    .argument('<task>', "a request in quotes, or a session's id or path");
  withReportFlags(withCommonFlags(similar), 'all history')
    .option(
      '--task <n>',
      'with a session: this task, counting from 1 (default: the lowest-scoring one)',
      positiveInteger,
    )
    .option('--min-fitness <fitness>', 'the minimum fitness of a good task (default: the target)', fraction)
    .option('--min-similarity <value>', 'the minimum similarity (default: 0.7)', fraction)
    .option('--limit <n>', 'maximum number to list (default: 5)', positiveInteger)
    .addHelpText(
      'after',
      formatHelpExamples('obs similar "add paging to the orders API"', 'obs similar 3f2a9c1e --task 2'),
    )
    .action(async (task, paths, flags) => (await import('./run.ts')).run(task, paths, flags));
}
