import { type ReportCommand, reportCommand } from '../../terminal/report-command.ts';
import { getEfficiency } from './index.ts';
import { renderEfficiency } from './view.ts';

export const run: ReportCommand = reportCommand(getEfficiency, renderEfficiency);
