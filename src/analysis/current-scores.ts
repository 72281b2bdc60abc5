import { withRecomputedScores } from '../metrics/rescore.ts';
import type { Scorer, SessionSummary, SignalMetrics } from '../metrics/schema.ts';
import { givesSameScores } from '../metrics/scorer.ts';
import type { LabelIndex } from '../signals/labels.ts';

export function applyLabel(message: SignalMetrics, labels: LabelIndex): SignalMetrics {
  const label = labels.verdictFor(message.text, message.id);
  // A file written with --out includes its author's labels, and only a human label overrides a human label.
  return !label || (message.labelled_by === 'person' && label.labelled_by !== 'person')
    ? message
    : { ...message, ...label };
}

/** Rescores a stored session with the current weights, baselines and labels. */
export function withCurrentScores<Session extends SessionSummary>(
  session: Session,
  current: Scorer,
  labels: LabelIndex,
): Session {
  const hasSameScores = givesSameScores(session.scorer, current);
  if (labels.isEmpty && hasSameScores) return session;
  const task_metrics = session.task_metrics.map((task) => ({
    ...task,
    user_signals: task.user_signals.map((message) => applyLabel(message, labels)),
  }));
  const scorer = hasSameScores
    ? session.scorer
    : { ...session.scorer, weights: current.weights, baselines: current.baselines };
  return withRecomputedScores({ ...session, scorer, task_metrics }, current);
}
