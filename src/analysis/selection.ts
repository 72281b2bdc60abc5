import type { Whereabouts } from '../lessons/records.ts';
import { billedTotal } from '../metrics/billing.ts';
import type { BilledTokens, Scorer, SessionSummary } from '../metrics/schema.ts';
import { distinctTasks, sessionsOf, type TaskInSession, tasksOf } from './distinct-tasks.ts';
import { namesIn } from './session-work.ts';
import {
  addDays,
  daysBetween,
  type Filters,
  filtered,
  isInWindow,
  localDate,
  ofModel,
  sessionFits,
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

type Placed = Pick<Whereabouts, 'project' | 'project_path' | 'agent' | 'model'> & { file?: string | null };

export interface SelectionContext extends Pick<Scope, 'scorer' | 'repository'> {
  /** What would score the session now. Each project can have rules and exemplars of its own. */
  scorerOf(session: SessionSummary): Scorer;
  /** Whether the report may show what belongs to this place. */
  allows(place: Omit<Placed, 'model' | 'file'> & { source?: string | null }): boolean;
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
export function select(
  sessions: SessionSummary[],
  asked: Window,
  filters: Filters,
  { scorer, repository, span, ...context }: SelectionContext,
): Selection {
  const everything = ofModel(distinctTasks(sessions), { model: context.onlyModel });
  const fitting = filtered(everything, filters);
  const history = fitting.filter(({ time }) => time < asked.end);
  const current = history.filter(({ time }) => time >= asked.start);
  const start = Number.isFinite(asked.start) ? asked.start : addDays(current[0]?.time ?? asked.end - 1, 0);
  const window = { days: daysBetween(start, asked.end), start, end: asked.end };
  const isInSpan = ({ time }: TaskInSession): boolean => !span || (time >= span.start && time < span.end);
  const newest = fitting.findLast(isInSpan);
  const named = everything.filter(isInSpan);
  const scope: Scope = {
    window: { days: window.days, from: localDate(start), until: localDate(window.end - 1) },
    filters,
    repository,
    scorer,
    ...totalsOf(current),
    newest_task: newest ? localDate(newest.time) : null,
    known: {
      projects: namesIn(named, 'project'),
      agents: namesIn(named, 'agent'),
      models: namesIn(named, 'model'),
    },
  };
  return { ...context, scope, window, sessions, everything, history, current };
}

/** The part of a selection that also fits these filters. It looks at no more than that selection holds. */
export function narrowed<Whole extends Selection>(selection: Whole, filters: Filters): Whole {
  const sessions = selection.sessions.filter((session) => sessionFits(session, filters));
  const fitting = new Set(sessions);
  const history = ofModel(
    selection.history.filter(({ session }) => fitting.has(session)),
    filters,
  );
  const current = history.filter(({ time }) => time >= selection.window.start);
  const scope = { ...selection.scope, filters: { ...selection.scope.filters, ...filters }, ...totalsOf(current) };
  return { ...selection, scope, sessions, history, current };
}

/** For what is kept apart from the metrics, such as a failure entry, a rating or a vent. */
export function fitsFilters({
  scope: { filters },
  history,
  allows,
  onlyModel,
}: Selection): (record: Placed) => boolean {
  const models = new Set(history.map(({ task }) => task.model));
  return (record) =>
    allows({ project: record.project, project_path: record.project_path, agent: record.agent, source: record.file }) &&
    sessionFits({ ...record, agent: record.agent ?? '' }, filters) &&
    (!(filters.model || onlyModel) || models.has(record.model));
}

/** Every copy of a task is looked at, since a shorter copy can hold a response's final count. */
export function billedIn({ sessions, window, onlyModel, scope: { filters } }: Selection): BilledTokens {
  const copies = filtered(ofModel(sessions.flatMap(tasksOf), { model: onlyModel }), filters).filter(({ time }) =>
    isInWindow(time, window),
  );
  const withOverhead = sessions.filter(
    (session) =>
      !(filters.model || onlyModel) &&
      sessionFits(session, filters) &&
      isInWindow(Date.parse(session.started_at), window),
  );
  return billedTotal([
    ...copies.map(({ task }) => task.responses),
    ...withOverhead.map((session) => session.overhead_responses),
  ]);
}
