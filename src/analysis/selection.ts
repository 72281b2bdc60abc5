import type { TaskRef } from '../lessons/records.ts';
import { billedTotal } from '../metrics/billing.ts';
import type { BilledTokens, Scorer, SessionSummary } from '../metrics/schema.ts';
import { distinctTasks, sessionsOf, type TaskInSession, tasksOf } from './distinct-tasks.ts';
import { groupNames } from './session-work.ts';
import {
  addDays,
  daysBetween,
  type Filters,
  filterByModel,
  filterTasks,
  isInWindow,
  localDate,
  sessionMatches,
  type Window,
} from './window.ts';

/** What every report over many sessions says about what it covers. */
export interface Scope {
  window: { days: number; from: string; until: string };
  filters: Filters;
  /** The project of the working folder, where the report keeps to that by default. */
  repository: string | null;
  scorer: Scorer;
  total_sessions: number;
  total_tasks: number;
  /** The day of the newest task that fits the filters, in the window or not. */
  newest_task: string | null;
  /** What the filters could name. */
  known: { projects: string[]; agents: string[]; models: string[] };
}

type FilterableRecord = Pick<TaskRef, 'project' | 'project_path' | 'agent' | 'model'> & { file?: string | null };

export interface SelectionContext extends Pick<Scope, 'scorer' | 'repository'> {
  /** What would score the session now. Each project can have rules and exemplars of its own. */
  scorerOf(session: SessionSummary): Scorer;
  /** Whether the report may show what belongs to this place. */
  allows(origin: Omit<FilterableRecord, 'model' | 'file'> & { source?: string | null }): boolean;
  /** The tasks of other models do not exist for this report. */
  onlyModel?: string;
  /** A server's limits in time. Nothing of a task outside them is named. */
  span?: Pick<Window, 'start' | 'end'>;
}

/** The work that a report is about. Each list has every task once, oldest first. */
export interface Selection extends Pick<SelectionContext, 'scorerOf' | 'allows' | 'onlyModel'> {
  scope: Scope;
  window: Window;
  /** All that could count, already under the current weights and baselines. */
  sessions: SessionSummary[];
  /** Their tasks, whatever the filters and the window. */
  everything: TaskInSession[];
  /** The tasks that fit the filters, up to the window's end. */
  history: TaskInSession[];
  /** Those of them in the window. */
  current: TaskInSession[];
}

function totalsOf(current: TaskInSession[]): Pick<Scope, 'total_sessions' | 'total_tasks'> {
  return { total_sessions: sessionsOf(current).length, total_tasks: current.length };
}

/** A window with no start begins on the day of the first task. */
export function selectTasks(
  sessions: SessionSummary[],
  requested: Window,
  filters: Filters,
  { scorer, repository, span, ...context }: SelectionContext,
): Selection {
  const everything = filterByModel(distinctTasks(sessions), { model: context.onlyModel });
  const matching = filterTasks(everything, filters);
  const history = matching.filter(({ time }) => time < requested.end);
  const current = history.filter(({ time }) => time >= requested.start);
  const start = Number.isFinite(requested.start) ? requested.start : addDays(current[0]?.time ?? requested.end - 1, 0);
  const window = { days: daysBetween(start, requested.end), start, end: requested.end };
  const isInSpan = ({ time }: TaskInSession): boolean => !span || (time >= span.start && time < span.end);
  const newest = matching.findLast(isInSpan);
  const inSpan = everything.filter(isInSpan);
  const scope: Scope = {
    window: { days: window.days, from: localDate(start), until: localDate(window.end - 1) },
    filters,
    repository,
    scorer,
    ...totalsOf(current),
    newest_task: newest ? localDate(newest.time) : null,
    known: {
      projects: groupNames(inSpan, 'project'),
      agents: groupNames(inSpan, 'agent'),
      models: groupNames(inSpan, 'model'),
    },
  };
  return { ...context, scope, window, sessions, everything, history, current };
}

/** The part of a selection that also fits these filters. It looks at no more than that selection holds. */
export function narrowSelection<Whole extends Selection>(selection: Whole, filters: Filters): Whole {
  const sessions = selection.sessions.filter((session) => sessionMatches(session, filters));
  const matching = new Set(sessions);
  const history = filterByModel(
    selection.history.filter(({ session }) => matching.has(session)),
    filters,
  );
  const current = history.filter(({ time }) => time >= selection.window.start);
  const scope = { ...selection.scope, filters: { ...selection.scope.filters, ...filters }, ...totalsOf(current) };
  return { ...selection, scope, sessions, history, current };
}

/** For what is kept apart from the metrics, such as a failure entry, a rating or a vent. */
export function recordFilter({
  scope: { filters },
  history,
  allows,
  onlyModel,
}: Selection): (record: FilterableRecord) => boolean {
  const models = new Set(history.map(({ task }) => task.model));
  return (record) =>
    allows({ project: record.project, project_path: record.project_path, agent: record.agent, source: record.file }) &&
    sessionMatches({ ...record, agent: record.agent ?? '' }, filters) &&
    (!(filters.model || onlyModel) || models.has(record.model));
}

/** Every copy of a task is looked at, since a shorter copy can hold a response's final count. */
export function billedTokensIn({ sessions, window, onlyModel, scope: { filters } }: Selection): BilledTokens {
  const copies = filterTasks(filterByModel(sessions.flatMap(tasksOf), { model: onlyModel }), filters).filter(
    ({ time }) => isInWindow(time, window),
  );
  const withOverhead = sessions.filter(
    (session) =>
      !(filters.model || onlyModel) &&
      sessionMatches(session, filters) &&
      isInWindow(Date.parse(session.started_at), window),
  );
  return billedTotal([
    ...copies.map(({ task }) => task.responses),
    ...withOverhead.map((session) => session.overhead_responses),
  ]);
}
