import type { CommonFlags } from '../../../terminal/flags.ts';
import { finishCommand, printResult } from '../../../terminal/print.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import type { ClassifyOptions } from '../classify.ts';
import { evaluateSignals } from '../evaluate.ts';
import { renderEvaluation } from '../view/evaluation.ts';

export async function run(file: string, flags: CommonFlags & ClassifyOptions): Promise<void> {
  const evaluation = await withRunOptions(flags, (options) => evaluateSignals(file, { ...flags, ...options }));
  printResult(evaluation, flags, renderEvaluation);
  const { errors } = evaluation;
  finishCommand({ errors, complete: errors.length === 0 }, flags.json === true, true);
}
