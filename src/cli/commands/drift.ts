import { type DriftOptions, detectDrift } from '../../pipeline/drift.ts';
import { renderDrift } from '../../render/drift.ts';
import type { CommonFlags } from '../flags.ts';
import { withRunOptions } from '../run-options.ts';
import { printReport } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & DriftOptions): Promise<void> {
  const report = await withRunOptions(flags, (options) => detectDrift({ ...flags, ...options, paths }));
  printReport(report, flags, renderDrift);
}
