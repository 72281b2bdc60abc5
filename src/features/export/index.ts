import { caveatsOf } from '../../analysis/notes.ts';
import type { SessionRow, TaskRow } from '../../analysis/row-schema.ts';
import { type SessionIdLookup, sessionIdLookup, sessionRow, taskRow } from '../../analysis/rows.ts';
import type { Scope, Selection } from '../../analysis/selection.ts';
import { bySession } from '../../analysis/session-work.ts';
import { type Completeness, completenessOf, type ReportOptions, withSelection } from '../../query/report.ts';

interface Listing extends Scope, Completeness {
  target: number;
}

export interface SessionList extends Listing {
  sessions: SessionRow[];
}

export interface TaskList extends Listing {
  tasks: TaskRow[];
}

function listRows<Rows>(
  options: ReportOptions,
  rowsOf: (selection: Selection, idOf: SessionIdLookup) => Rows,
): Promise<Listing & Rows> {
  return withSelection(options, 'all history', async (selection, { settings }) => ({
    ...selection.scope,
    target: settings.target,
    ...rowsOf(selection, sessionIdLookup(selection.sessions)),
    ...completenessOf(selection, caveatsOf(selection)),
  }));
}

/** One flat row per session, oldest first. */
export function listSessions(options: ReportOptions = {}): Promise<SessionList> {
  return listRows(options, ({ current }, idOf) => ({
    sessions: bySession(current).map((work) => sessionRow(work, idOf)),
  }));
}

/** One flat row per task, oldest first. */
export function listTasks(options: ReportOptions = {}): Promise<TaskList> {
  return listRows(options, ({ current }, idOf) => ({ tasks: current.map((entry) => taskRow(entry, idOf)) }));
}
