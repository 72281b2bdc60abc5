import { type ReportCommand, reportCommand } from '../../../terminal/report-command.ts';
import { renderVitals } from '../view/vitals.ts';
import { vitals } from '../vitals.ts';

export const run: ReportCommand = reportCommand(vitals, renderVitals);
