import { compareSessions } from '../../pipeline/compare.ts';
import { renderComparisons } from '../../render/comparison.ts';
import { type ReportCommand, reportCommand } from '../../terminal/report-command.ts';

export const run: ReportCommand = reportCommand(compareSessions, renderComparisons);
