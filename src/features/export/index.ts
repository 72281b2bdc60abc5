import { buildReportCaveats } from '../../analysis/notes.ts';
import type { SessionRow, TaskRow } from '../../analysis/row-schema.ts';
import { buildSessionRow, buildTaskRow, createSessionIdLookup, type SessionIdLookup } from '../../analysis/rows.ts';
import type { ReportScope, Selection } from '../../analysis/selection.ts';
import { groupTasksBySession } from '../../analysis/session-work.ts';
import { type ReportCompleteness, type ReportOptions, reportCompleteness, withSelection } from '../../query/report.ts';

interface RowListBase extends ReportScope, ReportCompleteness {
  target: number;
}

export interface SessionList extends RowListBase {
  sessions: SessionRow[];
}

export interface TaskList extends RowListBase {
  tasks: TaskRow[];
}

function listRows<Rows>(
  options: ReportOptions,
  rowsOf: (selection: Selection, idOf: SessionIdLookup) => Rows,
): Promise<RowListBase & Rows> {
  return withSelection(options, 'all history', async (selection, { settings }) => ({
    ...selection.scope,
    target: settings.target,
    ...rowsOf(selection, createSessionIdLookup(selection.sessions)),
    ...reportCompleteness(selection, buildReportCaveats(selection)),
  }));
}

/** One flat row per session, oldest first. */
export function listSessions(options: ReportOptions = {}): Promise<SessionList> {
  return listRows(options, ({ current }, idOf) => ({
    sessions: groupTasksBySession(current).map((work) => buildSessionRow(work, idOf)),
  }));
}

/** One flat row per task, oldest first. */
export function listTasks(options: ReportOptions = {}): Promise<TaskList> {
  return listRows(options, ({ current }, idOf) => ({ tasks: current.map((entry) => buildTaskRow(entry, idOf)) }));
}
