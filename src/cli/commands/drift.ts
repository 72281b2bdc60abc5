import { detectDrift } from '../../pipeline/drift.ts';
import { renderDrift } from '../../render/drift.ts';
import { type ReportCommand, reportCommand } from '../../terminal/report-command.ts';

export const run: ReportCommand = reportCommand(detectDrift, renderDrift);
