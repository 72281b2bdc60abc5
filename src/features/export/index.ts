import { buildReportCaveats } from '../../analysis/notes.ts';
import type { SessionRow, TaskRow } from '../../analysis/row-schema.ts';
import {
  buildSessionRow,
  buildTaskRow,
  createSessionIdLookup,
  SESSION_SORT_VALUES,
  type SessionIdLookup,
} from '../../analysis/rows.ts';
import type { ReportScope, Selection } from '../../analysis/selection.ts';
import { groupTasksBySession } from '../../analysis/session-work.ts';
import { nullsLastComparator } from '../../base/order.ts';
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
  return withSelection(options, 'all history', async (selection, { settings, store }) => ({
    ...selection.scope,
    target: settings.target,
    ...store.cache.whileReading(() => rowsOf(selection, createSessionIdLookup(selection.sessions))),
    ...reportCompleteness(selection, buildReportCaveats(selection)),
  }));
}

/** One flat row per session, oldest first. */
export function listSessions(options: ReportOptions = {}): Promise<SessionList> {
  return listRows(options, ({ current, prices }, idOf) => ({
    sessions: groupTasksBySession(current).map((work) => buildSessionRow(work, idOf, prices)),
  }));
}

export interface SessionPage {
  sort: keyof typeof SESSION_SORT_VALUES;
  order: 'asc' | 'desc';
  offset: number;
  limit: number;
}

/** The rows of one page. Unknown values come last in either order. */
export function listSessionPage(
  options: ReportOptions,
  { sort, order, offset, limit }: SessionPage,
): Promise<SessionList> {
  return listRows(options, ({ current, prices }, idOf) => ({
    sessions: groupTasksBySession(current)
      .map((work) => ({ work, value: SESSION_SORT_VALUES[sort](work) }))
      .sort(nullsLastComparator(({ value }) => value, order === 'asc' ? 1 : -1))
      .slice(offset, offset + limit)
      .map(({ work }) => buildSessionRow(work, idOf, prices)),
  }));
}

/** One flat row per task, oldest first. */
export function listTasks(options: ReportOptions = {}): Promise<TaskList> {
  return listRows(options, ({ current, prices }, idOf) => ({
    tasks: current.map((entry) => buildTaskRow(entry, idOf, prices)),
  }));
}
