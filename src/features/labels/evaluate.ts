import { resolve } from 'node:path';
import { errorMessageOf, type FileProblem, UserError } from '../../base/errors.ts';
import type { Scorer } from '../../metrics/schema.ts';
import { type LabelledMessageLine, MessageLineReader } from '../../signals/message-lines.ts';
import type { SignalVerdict } from '../../signals/signal.ts';
import { readTextFile } from '../../sources/text-file.ts';
import { type ClassifyOptions, withClassifier } from './classify.ts';
import { type AccuracyMetrics, computeAccuracy } from './compute/accuracy.ts';

export interface Evaluation extends AccuracyMetrics {
  file: string;
  scorer: Scorer;
  /** How many verdicts came from the user's labels or exemplars instead of the classifier. */
  decided_by_labels: number;
  /** Lines that could not be parsed and were skipped. */
  errors: FileProblem[];
}

function readLabelledFile(path: string): { lines: LabelledMessageLine[]; errors: FileProblem[] } {
  const reader = new MessageLineReader();
  const lines: LabelledMessageLine[] = [];
  const errors: FileProblem[] = [];
  for (const [at, line] of readTextFile(path).split('\n').entries()) {
    try {
      if (line.trim() !== '') lines.push(reader.readLabelled(line.trim()));
    } catch (error) {
      errors.push({ path, message: `line ${at + 1}: ${errorMessageOf(error)}` });
    }
  }
  if (lines.length > 0) return { lines, errors };
  const cause = errors[0] ? ` (${errors[0].message})` : '';
  throw new UserError(
    `${path}: no labelled message${cause}; give UTF-8 lines like {"text": "no, use pnpm", "signal": "correction"}`,
  );
}

/** Measures the classifier on a file of `{text, signal, role?, opens?, first?, previous_reply?}` lines. */
export async function evaluateSignals(path: string, options: ClassifyOptions = {}): Promise<Evaluation> {
  const file = resolve(options.cwd ?? '.', path);
  const { lines, errors } = readLabelledFile(file);
  return withClassifier(options, async (classifier, { engine: { scorer } }) => {
    const verdicts = await classifier.classify(lines.map(({ message }) => message));
    const results = lines.map(({ label }, at) => ({ label, verdict: verdicts[at] as SignalVerdict }));
    return {
      file,
      scorer,
      ...computeAccuracy(results, scorer.profile === 'calibrated'),
      decided_by_labels: verdicts.filter((verdict) => verdict.labelled_by).length,
      errors,
    };
  });
}
