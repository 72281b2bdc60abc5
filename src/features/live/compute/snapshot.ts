import { withScores } from '../../../metrics/rescore.ts';
import type { SessionMetrics, SignalMetrics } from '../../../metrics/schema.ts';
import type { Session } from '../../../session/session.ts';
import type { SignalsByPrompt } from '../../../tasks/messages.ts';
import type { Task } from '../../../tasks/task.ts';
import { referenceRisk } from './reference-risk.ts';
import { fittedRisk, type Risk } from './risk.ts';
import { turnsOf } from './turn.ts';

const ALERT_CONFIDENCE = 0.8;

/** The current state of a running session. */
export interface Snapshot {
  metrics: SessionMetrics;
  risk: Risk;
  /** False between a prompt and the agent's first response to it. */
  isAnswered: boolean;
  /** True if the agent's last text may be followed by a tool call that is not in the log yet. */
  isReplyOpen: boolean;
}

export function shouldAlert({ signal, confidence }: Pick<SignalMetrics, 'signal' | 'confidence'>): boolean {
  return signal === 'frustration' && confidence > ALERT_CONFIDENCE;
}

/** A live log that ends mid-run is still being written, so do not cap its last task below the pass mark. */
function rescoreAsRunning(metrics: SessionMetrics): SessionMetrics {
  const last = metrics.task_metrics.at(-1);
  if (last?.outcome_reason !== 'cut_off') return metrics;
  return withScores(
    { ...metrics, task_metrics: metrics.task_metrics.with(-1, { ...last, attended: true }) },
    metrics.scorer,
  );
}

/** Returns null until the session has a task. */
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
