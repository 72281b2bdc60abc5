import { statSync } from 'node:fs';
import type { TaskInSession } from '../analysis/distinct-tasks.ts';
import { type Selection, select } from '../analysis/selection.ts';
import type { TaskWithSteps } from '../analysis/waste.ts';
import { addDays, DEFAULT_DAYS, daysBetween, type Filters, type Window, windowOf } from '../analysis/window.ts';
import type { FileProblem } from '../base/errors.ts';
import { listed } from '../base/excerpt.ts';
import { lastPart } from '../base/path.ts';
import { DAY } from '../base/time.ts';
import type { Traits } from '../metrics/outline.ts';
import type { SessionSummary, StepMetrics } from '../metrics/schema.ts';
import { spanOf } from './boundary.ts';
import { type Collection, collectSessions } from './collect.ts';
import type { CollectOptions } from './found.ts';
import { namedButLeftOut } from './unjudged.ts';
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
  /** In a repository a gate judges that repository's sessions, unless this is set. */
  allProjects?: boolean;
  /** @internal */
  keepsPaths?: CollectOptions['keepsPaths'];
  /** @internal */
  onlyHere?: CollectOptions['onlyHere'];
  /** @internal */
  limits?: CollectOptions['limits'];
}

/** How every report's result ends. */
export interface Completeness {
  notes: string[];
  errors: FileProblem[];
  /** Whether every path that was named could be used. */
  complete: boolean;
}

export type Reported = Selection & Collection;

/** A local time with no zone is read as UTC, and east of there a run that has just ended is then tomorrow's. */
function withTomorrow(window: Window, sessions: SessionSummary[]): Window {
  const isAhead = (time: number): boolean => time >= window.end && time < Date.now() + DAY;
  const hasAny = sessions.some(({ task_metrics }) =>
    task_metrics.some(({ started_at }) => isAhead(Date.parse(started_at))),
  );
  return hasAny ? { ...window, end: addDays(window.end, 1) } : window;
}

function withinLimits(window: Window, limits: CollectOptions['limits']): Window {
  const { start, end } = spanOf(limits);
  if (start <= window.start && end >= window.end) return window;
  const last = Math.min(window.end, end);
  const first = Math.min(last, Math.max(window.start, start));
  return { days: daysBetween(first, last), start: first, end: last };
}

function namesOnlySessions({ named }: Collection): boolean {
  return (
    named.size > 0 &&
    [...named].every(
      ([path, [first, second]]) =>
        second === undefined && first !== undefined && !statSync(path, { throwIfNoEntry: false })?.isDirectory(),
    )
  );
}

export function selectionOf(
  collection: Collection,
  window: Window,
  filters: Filters,
  { engine }: Workspace,
  limits?: CollectOptions['limits'],
): Reported {
  const { sessions, engineOf, boundary } = collection;
  const context = {
    scorer: engine.scorer,
    scorerOf: (session: SessionSummary) => engineOf(session).scorer,
    repository: boundary.project?.name ?? null,
    allows: boundary.allows,
    onlyModel: limits?.model,
    span: spanOf(limits),
  };
  return { ...collection, ...select(sessions, withinLimits(window, limits), filters, context) };
}

/** With no `days`, the window is the last 30 days, or has no start. `health` is `recent` with only the history that a health report needs. */
export function withSelection<Result>(
  options: ReportOptions & Pick<CollectOptions, 'jobResults' | 'isGate'> & { appliesSettingsHere?: boolean },
  byDefault: 'health' | 'recent' | 'all history',
  use: (selection: Reported, workspace: Workspace) => Promise<Result>,
): Promise<Result> {
  const { paths = [], days, until, project, agent, model, isGate, limits } = options;
  const asked = windowOf(days ?? DEFAULT_DAYS, until, Date.now());
  if (days === undefined && byDefault === 'all history') asked.start = Number.NEGATIVE_INFINITY;
  const access = paths.length === 0 && options.store !== false ? 'record' : 'read';
  return withWorkspace(options, access, async (workspace) => {
    const { engines, projects } = workspace;
    const filters = { project, agent, model };
    const onlyHere = isGate || options.onlyHere;
    const reach =
      byDefault === 'health' && !onlyHere && !limits
        ? {
            window: asked,
            filters,
            describe: (traits: Traits) => ({ project: projects.nameOf(traits), scorer: engines.of(traits).scorer }),
          }
        : undefined;
    const judgedFrom = options.appliesSettingsHere
      ? paths.length > 0
        ? Number.NEGATIVE_INFINITY
        : asked.start
      : undefined;
    const collection = await collectSessions(
      paths,
      { ...options, reach, onlyHere, judgedFrom, writtenFrom: isGate ? asked.start : undefined },
      workspace,
    );
    // A session that is named to a gate is judged however old it is.
    if (isGate && (days ?? until) === undefined && namesOnlySessions(collection))
      asked.start = Number.NEGATIVE_INFINITY;
    const window = until === undefined ? withTomorrow(asked, collection.sessions) : asked;
    const selection = selectionOf(collection, window, filters, workspace, limits);
    const leftOut = selection.current.length > 0 ? namedButLeftOut(selection, workspace) : [];
    if (leftOut.length > 0)
      selection.notes.push(`Nothing in the window fits the filters in ${listed(leftOut.map(lastPart))}.`);
    return use(selection, workspace);
  });
}

/** For a command that needs the text to do its work, and takes it out of its own result. */
export function readingText<Options extends ReportOptions>(options: Options): Options {
  return { ...options, text: true, ...(options.text === false && { limits: { project: options.project } }) };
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
