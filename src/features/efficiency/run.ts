import { createReportCommand, type ReportCommand } from '../../terminal/report-command.ts';
import { getEfficiency } from './index.ts';
import { renderEfficiency } from './view.ts';

export const run: ReportCommand = createReportCommand(getEfficiency, renderEfficiency);
