import { createReportCommand, type ReportCommand } from '../../../terminal/report-command.ts';
import { renderVitals } from '../view/vitals.ts';
import { vitals } from '../vitals.ts';

export const run: ReportCommand = createReportCommand(vitals, renderVitals);
