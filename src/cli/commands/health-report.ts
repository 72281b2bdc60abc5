import { type HealthReportOptions, healthReport } from '../../pipeline/health-report.ts';
import { renderGate } from '../../render/gate.ts';
import { renderHealth } from '../../render/health.ts';
import type { CommonFlags } from '../flags.ts';
import { withRunOptions } from '../run-options.ts';
import { printReport } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & HealthReportOptions): Promise<void> {
  const report = await withRunOptions(flags, (options) => healthReport({ ...flags, ...options, paths }));
  printReport(report, flags, (page) => {
    renderHealth(page, report);
    if (report.gate) renderGate(page, report.gate);
  });
}
