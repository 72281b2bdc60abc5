import { withScores } from '../../../metrics/rescore.ts';
import type { SessionMetrics, SignalMetrics } from '../../../metrics/schema.ts';
import type { Session } from '../../../session/session.ts';
import type { SignalsByPrompt } from '../../../tasks/messages.ts';
import type { Task } from '../../../tasks/task.ts';
import { referenceRisk } from './reference-risk.ts';
import { fittedRisk, type Risk } from './risk.ts';
import { turnsOf } from './turn.ts';

const ALERT_CONFIDENCE = 0.8;

/** A session as it stands while it runs. */
export interface Snapshot {
  metrics: SessionMetrics;
  risk: Risk;
  /** False from a prompt until the agent's first response to it. */
  isAnswered: boolean;
  /** The agent's last words may be a remark before a tool call that it is still writing. */
  isReplyOpen: boolean;
}

export function shouldAlert({ signal, confidence }: Pick<SignalMetrics, 'signal' | 'confidence'>): boolean {
  return signal === 'frustration' && confidence > ALERT_CONFIDENCE;
}

/** A log that ends mid-run is here one that is still being written, so its last task is not yet held under the pass mark. */
function rescoreAsRunning(metrics: SessionMetrics): SessionMetrics {
  const last = metrics.task_metrics.at(-1);
  if (last?.outcome_reason !== 'cut_off') return metrics;
  return withScores(
    { ...metrics, task_metrics: metrics.task_metrics.with(-1, { ...last, attended: true }) },
    metrics.scorer,
  );
}

/** Null until there is a task. */
export function snapshotOf(
  { session, signals, tasks }: { session: Session; signals: SignalsByPrompt; tasks: Task[] },
  loggedMetrics: SessionMetrics,
): Snapshot | null {
  const metrics = rescoreAsRunning(loggedMetrics);
  const [task, scored] = [tasks.at(-1), metrics.task_metrics.at(-1)];
  const turn = turnsOf(session.events, signals, tasks).at(-1);
  if (!task || !scored || !turn) return null;
  return {
    metrics,
    risk:
      metrics.scorer.profile === 'reference'
        ? referenceRisk(task, scored, metrics.task_metrics.slice(0, -1))
        : fittedRisk(turn),
    isAnswered: turn.events.some(({ kind }) => kind === 'response'),
    isReplyOpen: task.reply?.outputIsFinal === false,
  };
}
