import type { Filters } from '../../analysis/window.ts';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { type WriteContext, writeGuarded } from '../../config/write-guard.ts';
import type { Scorer } from '../../metrics/schema.ts';
import { MIB, readTextFile } from '../../sources/text-file.ts';
import { type BaselineFile, describeBaselineMismatch, parseBaseline } from './compute/baseline.ts';

const MAX_BASELINE_BYTES = 32 * MIB;

/** Reads a baseline file. Throws if it is invalid, or not comparable with this run. */
export function readBaseline(path: string, scorer: Scorer, filters: Filters): BaselineFile {
  try {
    const baseline = parseBaseline(readTextFile(path, MAX_BASELINE_BYTES));
    const mismatch = describeBaselineMismatch(baseline, scorer, filters);
    if (mismatch) throw new UserError(mismatch);
    return baseline;
  } catch (error) {
    throw new UserError(
      `cannot compare with ${path}: ${errorMessageOf((error as Error).cause ?? error)}; --update-baseline makes a new baseline`,
    );
  }
}

export function writeBaseline(path: string, baseline: BaselineFile, writer: WriteContext): void {
  writeGuarded({ path, content: `${JSON.stringify(baseline, null, 2)}\n` }, 'baseline', writer);
}
