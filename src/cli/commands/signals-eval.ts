import type { ClassifyOptions } from '../../pipeline/classify.ts';
import { evaluateSignals } from '../../pipeline/evaluate.ts';
import { renderEvaluation } from '../../render/evaluation.ts';
import type { CommonFlags } from '../flags.ts';
import { printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { conclude, printPage } from '../terminal.ts';

export async function run(file: string, flags: CommonFlags & ClassifyOptions): Promise<void> {
  const evaluation = await withRunOptions(flags, (options) => evaluateSignals(file, { ...flags, ...options }));
  if (flags.json) printJson(evaluation);
  else printPage((page) => renderEvaluation(page, evaluation));
  const { errors } = evaluation;
  conclude({ errors, complete: errors.length === 0 }, flags.json === true, true);
}
