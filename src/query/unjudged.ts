import { distinctSessions, tasksInSession } from '../analysis/distinct-tasks.ts';
import type { LocatedExplanation } from '../analysis/explanation.ts';
import { type UnscoredInputs, unansweredLastPrompts } from '../analysis/gate.ts';
import { filterTasks, formatLocalDate, isInWindow } from '../analysis/window.ts';
import { isInside } from '../config/repository.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { ReportOptions, ReportSelection } from './report.ts';

function hasTaskInSelection({ window, scope, knownModels }: ReportSelection, sessions: SessionSummary[]): boolean {
  return filterTasks(sessions.flatMap(tasksInSession), scope.filters, knownModels).some(({ time }) =>
    isInWindow(time, window),
  );
}

/** The given paths that contain sessions, but none within the window and filters. */
export function filteredOutPaths(selection: ReportSelection): string[] {
  return [...selection.named].flatMap(([path, sessions]) =>
    sessions.length > 0 && !hasTaskInSelection(selection, sessions) ? path : [],
  );
}

/** Lists what a gate cannot judge. Sessions excluded by the user's own flags are not included. */
export function findUnjudgedInputs(selection: ReportSelection, { days, until }: ReportOptions): UnscoredInputs {
  const { current, everything, window, scope, named, incomparable, errors, sessionAccess, knownModels } = selection;
  const unanswered = [
    ...selection.unanswered(scope.filters, (time) => isInWindow(time, window), sessionAccess.allows),
    ...unansweredLastPrompts(distinctSessions(current)),
  ];
  const explain =
    (why: string) =>
    (source: string): LocatedExplanation => ({ source, line: null, why });
  const explained = [...unanswered.map(({ source }) => source), ...errors.map(({ path }) => path)];
  const empty = [...named].flatMap(([path, sessions]) =>
    sessions.length === 0 && !explained.some((each) => isInside(each, path)) ? path : [],
  );
  const fitsFilters = (path: string): boolean =>
    filterTasks((named.get(path) ?? []).flatMap(tasksInSession), scope.filters, knownModels).length > 0;
  const tooOld =
    (days ?? until) === undefined && current.length > 0 ? filteredOutPaths(selection).filter(fitsFilters) : [];
  const inFuture =
    until === undefined
      ? filterTasks(everything, scope.filters, knownModels).filter(({ time }) => time >= window.end)
      : [];
  const unjudged = [
    ...empty.map(explain('It holds no session to judge.')),
    ...tooOld.map(explain(`It has no session since ${scope.window.from}; --days sets how far back to judge.`)),
    ...inFuture.map(({ session, task, time }) => ({
      source: session.source,
      line: task.line,
      why: `Its task is dated ${formatLocalDate(time)}, which is in the future.`,
    })),
    ...incomparable
      .filter((each) => hasTaskInSelection(selection, [each]))
      .map(({ source }) => explain('It was scored with another profile or embedder.')(source)),
  ];
  return { unanswered, unjudged };
}
