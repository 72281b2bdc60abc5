import type { CommonFlags } from '../../terminal/flags.ts';
import { printReport } from '../../terminal/print.ts';
import { withRunOptions } from '../../terminal/run-options.ts';
import { type SimilarOptions, similarTasks } from './index.ts';
import { renderSimilar } from './view.ts';

export async function run(task: string, paths: string[], flags: CommonFlags & SimilarOptions): Promise<void> {
  printReport(
    await withRunOptions(flags, (options) => similarTasks(task, { ...flags, ...options, paths })),
    flags,
    renderSimilar,
  );
}
