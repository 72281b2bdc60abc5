import { type ReportCommand, reportCommand } from '../../../terminal/report-command.ts';
import { compareSessions } from '../compare.ts';
import { renderComparisons } from '../view/comparison.ts';

export const run: ReportCommand = reportCommand(compareSessions, renderComparisons);
