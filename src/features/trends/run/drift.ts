import { createReportCommand, type ReportCommand } from '../../../terminal/report-command.ts';
import { detectDrift } from '../drift.ts';
import { renderDrift } from '../view/drift.ts';

export const run: ReportCommand = createReportCommand(detectDrift, renderDrift);
