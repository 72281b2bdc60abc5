import { type HealthReportOptions, healthReport } from '../../pipeline/health-report.ts';
import { renderGate } from '../../render/gate.ts';
import { renderHealth } from '../../render/health.ts';
import type { CommonFlags } from '../flags.ts';
import { printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { conclude, printPage } from '../terminal.ts';

export async function run(paths: string[], flags: CommonFlags & HealthReportOptions): Promise<void> {
  const report = await withRunOptions(flags, (options) => healthReport({ ...flags, ...options, paths }));
  const hadInput = report.known.agents.length > 0 || report.errors.length === 0;
  if (flags.json) printJson(report);
  else if (hadInput) {
    printPage((page) => {
      renderHealth(page, report);
      if (report.gate) renderGate(page, report.gate);
    });
  }
  conclude(report, flags.json === true, hadInput);
}
