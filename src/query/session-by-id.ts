import { distinctSessions, type TaskInSession, tasksInSession } from '../analysis/distinct-tasks.ts';
import { createSessionIdLookup } from '../analysis/rows.ts';
import type { SpendAndShipping } from '../analysis/shipped.ts';
import { filterTasks } from '../analysis/window.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { rewriteTaskText } from '../metrics/transcript-text.ts';
import { allowedTimeRange } from '../workspace/session-access.ts';
import { withWorkspace } from '../workspace/workspace.ts';
import { collectSessions } from './collect.ts';
import { matchSessions } from './find.ts';
import type { ReportOptions } from './report.ts';
import { loadSpendAndShipping } from './shipping.ts';

export interface SessionLookupResult {
  /** The row ids of all matching sessions. */
  ids: string[];
  /** Null unless exactly one session matches. */
  session: SessionMetrics | null;
  target: number;
  /** Loaded only for a receipt, because it may run git. */
  spendAndShipping?: SpendAndShipping;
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
export function findSessionById(
  reference: string,
  options: ReportOptions,
  forReceipt: boolean,
): Promise<SessionLookupResult> {
  return withWorkspace(options, 'read', async (workspace) => {
    const {
      sessions: all,
      loadMetrics,
      knownModels,
    } = await collectSessions(
      options.paths ?? [],
      { ...options, scan: options.scan ?? true, only: { reference } },
      workspace,
    );
    const idOf = createSessionIdLookup(all);
    const { start, end } = allowedTimeRange(options.limits);
    const served = filterTasks(all.flatMap(tasksInSession), { model: options.limits?.model }, knownModels).filter(
      ({ time }) => time >= start && time < end,
    );
    const sessions =
      options.limits?.model || Number.isFinite(start) || Number.isFinite(end) ? distinctSessions(served) : all;
    const matching = matchSessions(reference, sessions);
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
      spendAndShipping: forReceipt && only && !other ? loadSpendAndShipping(only, options.repo, workspace) : undefined,
    };
  });
}
