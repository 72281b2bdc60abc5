import { distinctSessions, type TaskInSession, tasksInSession } from '../analysis/distinct-tasks.ts';
import { createSessionIdLookup } from '../analysis/rows.ts';
import type { SpendAndShipping } from '../analysis/shipped.ts';
import { filterTasks } from '../analysis/window.ts';
import { listExchangesByTask } from '../metrics/exchanges.ts';
import type { SessionMetrics } from '../metrics/schema.ts';
import { loadTurnsWithWork, withTurns } from '../metrics/stored-turns.ts';
import { rewriteTaskText, withoutTurnText } from '../metrics/transcript-text.ts';
import { allowedTimeRange } from '../workspace/session-access.ts';
import { withWorkspace } from '../workspace/workspace.ts';
import { collectSessions } from './collect.ts';
import { matchSessions } from './find.ts';
import type { ReportOptions } from './report.ts';
import { loadSpendAndShipping } from './shipping.ts';
import { withTranscriptText } from './transcript-text.ts';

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
  if (numbers.size === session.task_metrics.length) return session;
  if (!session.turns) {
    const task_metrics = session.task_metrics.map((task, at) =>
      numbers.has(at + 1) ? task : rewriteTaskText(task, () => ''),
    );
    return { ...session, task_metrics };
  }
  const shown = new Set(
    listExchangesByTask(session).flatMap((own, at) => (numbers.has(at + 1) ? own.map(({ id }) => id) : [])),
  );
  const turns = loadTurnsWithWork(session).map((turn, at, all) => {
    if (!shown.has(turn.id)) return withoutTurnText(turn);
    // A message quotes the end of the reply before it.
    const followsHidden = !shown.has(all[at - 1]?.id ?? turn.id);
    return followsHidden ? { ...turn, message: withoutTurnText(turn).message } : turn;
  });
  return withTurns(session, turns);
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
    const [ids, { target }] = [matching.map(idOf), workspace.settings];
    if (!only || other) return { ids, session: null, target };
    const stored = loadMetrics(only);
    const whole = forReceipt && options.text !== false ? await withTranscriptText(stored, workspace) : stored;
    const own = served.filter(({ session }) => session === only);
    return {
      ...{ ids, target },
      session: blankTextOfOtherTasks(whole, own),
      spendAndShipping: forReceipt ? loadSpendAndShipping(only, options.repo, workspace) : undefined,
    };
  });
}
