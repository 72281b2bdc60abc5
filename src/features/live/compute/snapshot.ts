import type { SessionMetrics, SignalMetrics } from '../../../metrics/schema.ts';
import { meanFitness, scoreTask } from '../../../scoring/score-task.ts';
import type { Task, Turn } from '../../../tasks/task.ts';
import { computeReferenceRisk } from './reference-risk.ts';
import { computeFittedRisk, type Risk } from './risk.ts';
import { describeCurrentTurn } from './turn.ts';

const FRUSTRATION_ALERT_CONFIDENCE = 0.8;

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
  return signal === 'frustration' && confidence > FRUSTRATION_ALERT_CONFIDENCE;
}

/** A live log that ends mid-run is still being written, so do not cap its last task below the pass mark. */
function rescoreAsRunning(metrics: SessionMetrics): SessionMetrics {
  const last = metrics.task_metrics.at(-1);
  if (last?.outcome_reason !== 'cut_off') return metrics;
  const running = { ...last, attended: true };
  const task_metrics = metrics.task_metrics.with(-1, { ...running, ...scoreTask(running, metrics.scorer) });
  return { ...metrics, session_average_fitness: meanFitness(task_metrics), task_metrics };
}

/** Combines a running session's scores with its current risk. Returns null until the session has a task. */
export function buildSnapshot(
  { turns, tasks }: { turns: Turn[]; tasks: Task[] },
  loggedMetrics: SessionMetrics,
): Snapshot | null {
  const metrics = rescoreAsRunning(loggedMetrics);
  const [task, scored] = [tasks.at(-1), metrics.task_metrics.at(-1)];
  if (!task || !scored) return null;
  const turn = describeCurrentTurn(turns);
  return {
    metrics,
    risk:
      metrics.scorer.profile === 'reference'
        ? computeReferenceRisk(task, scored, metrics.task_metrics.slice(0, -1))
        : computeFittedRisk(turn),
    isAnswered: turn.events.some(({ kind }) => kind === 'response'),
    isReplyOpen: task.reply?.outputIsFinal === false,
  };
}
