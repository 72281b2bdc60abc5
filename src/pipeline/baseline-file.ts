import { existsSync, readFileSync } from 'node:fs';
import type { Filters } from '../analysis/window.ts';
import { causeOf, UserError } from '../base/errors.ts';
import { type Baseline, obstacleTo, parseBaseline } from '../checks/baseline.ts';
import { writeWhole } from '../config/write-file.ts';
import type { Scorer } from '../metrics/schema.ts';

/** Refuses a baseline that this run cannot be compared with. */
export function readBaseline(path: string, scorer: Scorer, filters: Filters): Baseline {
  try {
    const baseline = parseBaseline(new TextDecoder().decode(readFileSync(path)));
    const obstacle = obstacleTo(baseline, scorer, filters);
    if (obstacle) throw new UserError(obstacle);
    return baseline;
  } catch (error) {
    throw new UserError(`cannot compare with ${path}: ${causeOf(error)}; --update-baseline makes a new baseline`);
  }
}

export function writeBaseline(path: string, baseline: Baseline): void {
  // The key is looked for as text, so that a baseline with a merge conflict in it can be replaced.
  if (existsSync(path) && !/"baseline_version"|^\s*$/.test(readFileSync(path, 'utf8')))
    throw new UserError(`${path} is not a baseline, and was left as it is`);
  writeWhole(path, `${JSON.stringify(baseline, null, 2)}\n`);
}
