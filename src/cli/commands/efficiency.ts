import { getEfficiency } from '../../pipeline/efficiency.ts';
import { renderEfficiency } from '../../render/efficiency.ts';
import { type ReportCommand, reportCommand } from '../../terminal/report-command.ts';

export const run: ReportCommand = reportCommand(getEfficiency, renderEfficiency);
