import { createReportCommand, type ReportCommand } from '../../../terminal/report-command.ts';
import { compareSessions } from '../compare.ts';
import { renderComparisons } from '../view/comparison.ts';

export const run: ReportCommand = createReportCommand(compareSessions, renderComparisons);
