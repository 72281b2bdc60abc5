import type { Filters } from '../analysis/window.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { type Baseline, obstacleTo, parseBaseline } from '../checks/baseline.ts';
import { type Writer, writeGuarded } from '../config/write-guard.ts';
import type { Scorer } from '../metrics/schema.ts';
import { MIB, readTextFile } from '../sources/text-file.ts';

const LARGEST_BASELINE = 32 * MIB;

/** Refuses a baseline that this run cannot be compared with. */
export function readBaseline(path: string, scorer: Scorer, filters: Filters): Baseline {
  try {
    const baseline = parseBaseline(readTextFile(path, LARGEST_BASELINE));
    const obstacle = obstacleTo(baseline, scorer, filters);
    if (obstacle) throw new UserError(obstacle);
    return baseline;
  } catch (error) {
    throw new UserError(
      `cannot compare with ${path}: ${causeOf((error as Error).cause ?? error)}; --update-baseline makes a new baseline`,
    );
  }
}

export function writeBaseline(path: string, baseline: Baseline, writer: Writer): void {
  writeGuarded({ path, content: `${JSON.stringify(baseline, null, 2)}\n` }, 'baseline', writer);
}
