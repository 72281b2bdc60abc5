import type { CommonFlags } from '../../terminal/flags.ts';
import { printReport } from '../../terminal/print.ts';
import { suggestedCommandsFor, withRunOptions } from '../../terminal/run-options.ts';
import { type SimilarOptions, similarTasks } from './index.ts';
import { renderSimilar } from './view.ts';

export async function run(task: string, paths: string[], flags: CommonFlags & SimilarOptions): Promise<void> {
  const result = await withRunOptions(flags, (options) => similarTasks(task, { ...flags, ...options, paths }));
  const commands = suggestedCommandsFor(paths, flags);
  const rerun = commands.rerunWithWords('similar', task, {
    task: flags.task,
    'min-fitness': flags.minFitness,
    'min-similarity': flags.minSimilarity,
    limit: flags.limit,
  });
  printReport(result, flags, (page) => renderSimilar(page, result, commands, rerun));
}
