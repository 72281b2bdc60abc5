import { distinctSessions, type TaskInSession, tasksInSession } from '../analysis/distinct-tasks.ts';
import { createSessionIdLookup } from '../analysis/rows.ts';
import { filterByModel } from '../analysis/window.ts';
import { matchesIdOrPrefix } from '../base/digest.ts';
import type { SessionMetrics, SessionSummary } from '../metrics/schema.ts';
import { rewriteTaskText } from '../metrics/transcript-text.ts';
import { allowedTimeRange } from '../workspace/session-access.ts';
import { withWorkspace } from '../workspace/workspace.ts';
import { collectSessions } from './collect.ts';
import type { CollectOptions } from './collect-options.ts';
import type { ReportOptions } from './report.ts';

export interface SessionLookupResult {
  /** The row ids of all matching sessions. */
  ids: string[];
  /** Null unless exactly one session matches. */
  session: SessionMetrics | null;
  target: number;
}

/** A row id starts with its session key, so only that session has to be loaded. */
function optionsToLoadOneSession(reference: string, { scan = true }: ReportOptions): CollectOptions {
  const [key] = /^[0-9a-f]{16}(?=$|-)/.exec(reference) ?? [];
  const only: CollectOptions['only'] = (outlines) =>
    outlines.some((each) => each.key === key) ? outlines.filter((each) => each.key === key) : outlines;
  return key ? { scan, only } : {};
}

/** Blanks the text of tasks outside the server's limits, since a session can be only partly within them. */
function blankTextOfOtherTasks(session: SessionMetrics, served: TaskInSession[]): SessionMetrics {
  const numbers = new Set(served.map(({ number }) => number));
  return {
    ...session,
    task_metrics: session.task_metrics.map((task, at) =>
      numbers.has(at + 1) ? task : rewriteTaskText(task, () => ''),
    ),
  };
}

/** Searches the sessions that a report would cover. Unlike in the CLI, the reference is never treated as a path. */
export function findSessionById(reference: string, options: ReportOptions): Promise<SessionLookupResult> {
  return withWorkspace(options, 'read', async (workspace) => {
    const { sessions: all, loadMetrics } = await collectSessions(
      options.paths ?? [],
      { ...options, ...optionsToLoadOneSession(reference, options) },
      workspace,
    );
    const idOf = createSessionIdLookup(all);
    const { start, end } = allowedTimeRange(options.limits);
    const served = filterByModel(all.flatMap(tasksInSession), options.limits ?? {}).filter(
      ({ time }) => time >= start && time < end,
    );
    const sessions =
      options.limits?.model || Number.isFinite(start) || Number.isFinite(end) ? distinctSessions(served) : all;
    const namesOf = (session: SessionSummary): string[] => [idOf(session), session.session_id];
    const exact = sessions.filter((session) => namesOf(session).includes(reference));
    const matching =
      exact.length > 0
        ? exact
        : sessions.filter((session) => namesOf(session).some((id) => matchesIdOrPrefix(id, reference)));
    const [only, other] = matching;
    return {
      ids: matching.map(idOf),
      session:
        only && !other
          ? blankTextOfOtherTasks(
              loadMetrics(only),
              served.filter(({ session }) => session === only),
            )
          : null,
      target: workspace.settings.target,
    };
  });
}
