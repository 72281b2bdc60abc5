import { sessionsOf, type TaskInSession } from '../analysis/distinct-tasks.ts';
import { type UnansweredRun, unansweredIn } from '../analysis/gate.ts';
import { type Selection, select } from '../analysis/selection.ts';
import type { TaskWithSteps } from '../analysis/waste.ts';
import { DEFAULT_DAYS, type Filters, isInWindow, windowOf } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import type { SessionSummary, StepMetrics } from '../metrics/schema.ts';
import { type Collection, collectSessions } from './collect.ts';
import type { CollectOptions } from './found.ts';
import { type CommonOptions, type Workspace, withWorkspace } from './workspace.ts';

/** What every report over many sessions takes. */
export interface ReportOptions extends CommonOptions, Filters {
  /** Transcripts, metrics files or folders. With none, the report covers the store. */
  paths?: string[];
  days?: number;
  /** The window's last local day, as YYYY-MM-DD; today by default. */
  until?: string;
  /** False skips looking for new sessions in the default log folders. */
  scan?: boolean;
  /** False leaves the record alone. */
  store?: boolean;
  /** False strips transcript text from the result. */
  text?: boolean;
}

/** How every report's result ends. */
export interface Completeness {
  notes: string[];
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
}

export type Reported = Selection & Collection;

/** With no `days`, the window is the last 30 days, or has no start. `health` is `recent` with only the history that a health report needs. */
export function withSelection<Result>(
  options: ReportOptions & Pick<CollectOptions, 'jobResults'>,
  byDefault: 'health' | 'recent' | 'all history',
  use: (selection: Reported, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { paths = [], days, until, project, agent, model } = options;
  const window = windowOf(days ?? DEFAULT_DAYS, until, Date.now());
  if (days === undefined && byDefault === 'all history') window.start = Number.NEGATIVE_INFINITY;
  const access = paths.length === 0 && options.store !== false ? 'record' : 'read';
  return withWorkspace(options, access, async (workspace) => {
    const { scorer } = workspace.engine;
    const filters = { project, agent, model };
    const reach =
      byDefault === 'health' ? { window, filters, scorer, aliases: workspace.settings.project_aliases } : undefined;
    const collection = await collectSessions(paths, { ...options, reach }, workspace);
    const selection = select(collection.sessions, window, filters, scorer);
    return use({ ...collection, ...selection }, workspace);
  });
}

export function completenessOf({ notes, errors, complete }: Collection, own: string[]): Completeness {
  return { notes: [...notes, ...own], errors, complete };
}

/**
 * Each session's metrics are read once, however many of its tasks are asked for. The steps are as stored, text and all:
 * they are for counting, and not for showing.
 */
export function stepsReader({ originOf }: Collection): (entry: TaskInSession) => TaskWithSteps {
  const traces = new Map<SessionSummary, StepMetrics[][]>();
  return (entry) => {
    const own =
      traces.get(entry.session) ??
      originOf(entry.session)
        .load()
        .task_metrics.map((task) => task.execution_trace);
    traces.set(entry.session, own);
    return { ...entry, steps: own[entry.number - 1] ?? [] };
  };
}

/** The runs that a gate on this selection has to fail for, although they have no task in it. */
export function unansweredOf({ unanswered, current, window, scope }: Reported): UnansweredRun[] {
  return [...unanswered(scope.filters, (time) => isInWindow(time, window)), ...unansweredIn(sessionsOf(current))];
}
