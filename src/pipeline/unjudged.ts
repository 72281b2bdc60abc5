import { sessionsOf, tasksOf } from '../analysis/distinct-tasks.ts';
import type { Explanation } from '../analysis/explanation.ts';
import { type LeftOut, unansweredIn } from '../analysis/gate.ts';
import { filtered, isInWindow, localDate } from '../analysis/window.ts';
import { isInside } from '../config/repository.ts';
import type { SessionSummary } from '../metrics/schema.ts';
import type { Reported, ReportOptions } from './report.ts';
import type { Workspace } from './workspace.ts';

function hasWorkIn({ window, scope }: Reported, sessions: SessionSummary[]): boolean {
  return filtered(sessions.flatMap(tasksOf), scope.filters).some(({ time }) => isInWindow(time, window));
}

/** The paths that hold sessions, but none that the window and the filters let in. */
export function namedButLeftOut(selection: Reported, { view }: Workspace): string[] {
  return [...selection.named].flatMap(([path, sessions]) =>
    sessions.length > 0 && !hasWorkIn(selection, sessions.map(view)) ? path : [],
  );
}

/** What a gate on this selection cannot judge. What the user's own flags leave out is no part of it. */
export function leftOutOf(selection: Reported, { days, until }: ReportOptions, workspace: Workspace): LeftOut {
  const { current, everything, window, scope, named, incomparable, errors, boundary } = selection;
  const unanswered = [
    ...selection.unanswered(scope.filters, (time) => isInWindow(time, window), boundary.allows),
    ...unansweredIn(sessionsOf(current)),
  ];
  const at =
    (why: string) =>
    (source: string): Explanation => ({ source, line: null, why });
  const explained = [...unanswered.map(({ source }) => source), ...errors.map(({ path }) => path)];
  const empty = [...named].flatMap(([path, sessions]) =>
    sessions.length === 0 && !explained.some((each) => isInside(each, path)) ? path : [],
  );
  const fitsFilters = (path: string): boolean =>
    filtered((named.get(path) ?? []).map(workspace.view).flatMap(tasksOf), scope.filters).length > 0;
  const tooOld =
    (days ?? until) === undefined && current.length > 0
      ? namedButLeftOut(selection, workspace).filter(fitsFilters)
      : [];
  const ahead = until === undefined ? filtered(everything, scope.filters).filter(({ time }) => time >= window.end) : [];
  const unjudged = [
    ...empty.map(at('It holds no session to judge.')),
    ...tooOld.map(at(`It has no session since ${scope.window.from}; --days sets how far back to judge.`)),
    ...ahead.map(({ session, task, time }) => ({
      source: session.source,
      line: task.line,
      why: `Its task is dated ${localDate(time)}, which has not come yet.`,
    })),
    ...incomparable
      .filter((each) => hasWorkIn(selection, [each]))
      .map(({ source }) => at('It was scored with another profile or embedder.')(source)),
  ];
  return { unanswered, unjudged };
}
