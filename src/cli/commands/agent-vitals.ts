import { vitals } from '../../pipeline/agent/vitals.ts';
import { renderVitals } from '../../render/agent/vitals.ts';
import { type ReportCommand, reportCommand } from '../../terminal/report-command.ts';

export const run: ReportCommand = reportCommand(vitals, renderVitals);
