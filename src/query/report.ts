import { statSync } from 'node:fs';
import type { TaskInSession } from '../analysis/distinct-tasks.ts';
import { type Selection, selectTasks } from '../analysis/selection.ts';
import { type TaskWithSteps, withOwnSteps } from '../analysis/task-steps.ts';
import {
  addDays,
  buildWindow,
  DEFAULT_WINDOW_DAYS,
  daysBetween,
  type Filters,
  type Window,
} from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { formatNames } from '../base/excerpt.ts';
import { getOrCompute } from '../base/once.ts';
import { lastPathSegment } from '../base/path.ts';
import { DAY_MS } from '../base/time.ts';
import type { SessionSummary, StepMetrics } from '../metrics/schema.ts';
import { startTimeOf } from '../metrics/summary.ts';
import { allowedTimeRange } from '../workspace/session-access.ts';
import { type CommonOptions, type Workspace, withWorkspace } from '../workspace/workspace.ts';
import { collectSessions, type SessionCollection } from './collect.ts';
import type { CollectOptions } from './collect-options.ts';
import { filteredOutPaths } from './unjudged.ts';

/** The options shared by all reports over many sessions. */
export interface ReportOptions extends CommonOptions, Filters {
  /** Transcripts, metrics files or folders. If omitted, the report covers the stored metrics. */
  paths?: string[];
  days?: number;
  /** The window's last local day, as YYYY-MM-DD; today by default. */
  until?: string;
  /** False skips looking for new sessions in the default log folders. */
  scan?: boolean;
  /** False does not store new metrics. */
  store?: boolean;
  /** False strips transcript text from the result. */
  text?: boolean;
  /** The git repository to look for commits in, instead of each session's own folder. */
  repo?: string;
  /** In a repository, a gate judges only that repository's sessions unless this is set. */
  allProjects?: boolean;
  /** @internal */
  keepsPaths?: CollectOptions['keepsPaths'];
  /** @internal */
  onlyHere?: CollectOptions['onlyHere'];
  /** @internal */
  limits?: CollectOptions['limits'];
}

/** The fields at the end of every report. */
export interface ReportCompleteness {
  notes: string[];
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
}

export type ReportSelection = Selection & SessionCollection;

/** Adds a day if a task seems to be from tomorrow, as happens east of UTC when a log's times have no zone. */
function extendToTomorrow(window: Window, sessions: SessionSummary[]): Window {
  const isAhead = (time: number): boolean => time >= window.end && time < Date.now() + DAY_MS;
  const hasAny = sessions.some(({ task_metrics }) => task_metrics.some((task) => isAhead(startTimeOf(task))));
  return hasAny ? { ...window, end: addDays(window.end, 1) } : window;
}

function clampWindowToLimits(window: Window, limits: CollectOptions['limits']): Window {
  const { start, end } = allowedTimeRange(limits);
  if (start <= window.start && end >= window.end) return window;
  const last = Math.min(window.end, end);
  const first = Math.min(last, Math.max(window.start, start));
  return { days: daysBetween(first, last), start: first, end: last };
}

function isEachPathOneSession({ named }: SessionCollection): boolean {
  return (
    named.size > 0 &&
    [...named].every(
      ([path, [first, second]]) =>
        second === undefined && first !== undefined && !statSync(path, { throwIfNoEntry: false })?.isDirectory(),
    )
  );
}

export function buildReportSelection(
  collection: SessionCollection,
  window: Window,
  filters: Filters,
  { engine, store, prices }: Workspace,
  limits?: CollectOptions['limits'],
): ReportSelection {
  const { sessions, engineOf, knownModels, sessionAccess } = collection;
  const context = {
    scorer: engine.scorer,
    scorerOf: (session: SessionSummary) => engineOf(session).scorer,
    repository: sessionAccess.project?.name ?? null,
    allows: sessionAccess.allows,
    knownModels,
    prices,
    onlyModel: limits?.model,
    span: allowedTimeRange(limits),
  };
  const clamped = clampWindowToLimits(window, limits);
  return { ...collection, ...store.cache.whileReading(() => selectTasks(sessions, clamped, filters, context)) };
}

/** Calls `use` with the selected sessions. Without `days`, `recent` is the last 30 days and `all history` has no start. */
export function withSelection<Result>(
  options: ReportOptions & Pick<CollectOptions, 'jobResults' | 'isGate' | 'pick'> & { useLocalSettings?: boolean },
  defaultRange: 'recent' | 'all history',
  use: (selection: ReportSelection, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { paths = [], days, until, project, agent, model, isGate, limits } = options;
  const requested = buildWindow(days ?? DEFAULT_WINDOW_DAYS, until, Date.now());
  if (days === undefined && defaultRange === 'all history') requested.start = Number.NEGATIVE_INFINITY;
  const access = paths.length === 0 && options.store !== false ? 'record' : 'read';
  return withWorkspace(options, access, async (workspace) => {
    const { projects } = workspace;
    const filters = projects.resolveFilters({ project, agent, model });
    const onlyHere = isGate || options.onlyHere;
    const localSettingsFrom = options.useLocalSettings
      ? paths.length > 0
        ? Number.NEGATIVE_INFINITY
        : requested.start
      : undefined;
    const collection = await collectSessions(
      paths,
      projects.resolveFilters({
        ...options,
        onlyHere,
        localSettingsFrom,
        writtenFrom: isGate ? requested.start : undefined,
      }),
      workspace,
    );
    // A gate judges explicitly named sessions regardless of their age.
    if (isGate && (days ?? until) === undefined && isEachPathOneSession(collection))
      requested.start = Number.NEGATIVE_INFINITY;
    const window = until === undefined ? extendToTomorrow(requested, collection.sessions) : requested;
    const selection = buildReportSelection(collection, window, filters, workspace, limits);
    const leftOut = selection.current.length > 0 ? filteredOutPaths(selection) : [];
    if (leftOut.length > 0)
      selection.notes.push(`Nothing in the window fits the filters in ${formatNames(leftOut.map(lastPathSegment))}.`);
    return use(selection, workspace);
  });
}

/** Overrides --no-text, for commands that need the text as input and remove it from their result themselves. */
export function withTextEnabled<Options extends ReportOptions>(options: Options): Options {
  return { ...options, text: true, ...(options.text === false && { limits: { project: options.project } }) };
}

export function reportCompleteness({ notes, errors, complete }: SessionCollection, own: string[]): ReportCompleteness {
  return { notes: [...notes, ...own], errors, complete };
}

/**
 * Returns a function that adds whole steps to a task, loading each session's file only once. The steps keep their text
 * even with --no-text, so use them for counting and never for display.
 */
export function createTaskStepsLoader({
  loadWithText,
}: SessionCollection): (entry: TaskInSession) => TaskWithSteps<StepMetrics> {
  const traces = new Map<SessionSummary, StepMetrics[][]>();
  return (entry) => {
    const own = getOrCompute(traces, entry.session, () =>
      loadWithText(entry.session).task_metrics.map((task) => task.execution_trace),
    );
    return withOwnSteps(entry, own[entry.number - 1] ?? []);
  };
}
