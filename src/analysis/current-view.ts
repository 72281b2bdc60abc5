import { withScores } from '../metrics/rescore.ts';
import type { Scorer, SessionSummary, SignalMetrics } from '../metrics/schema.ts';
import { scoresAlike } from '../metrics/scorer.ts';

import type { Labels } from '../signals/labels.ts';

export function relabelled(message: SignalMetrics, labels: Labels): SignalMetrics {
  const taught = labels.verdictOn(message.text, message.id);
  // A file written with --out carries its owner's labels, and a person's word on a message yields only to another.
  return !taught || (message.labelled_by === 'person' && taught.labelled_by !== 'person')
    ? message
    : { ...message, ...taught };
}

/** A stored session as it scores under today's weights, baselines and labels, with its project's name. */
export function rescored<Session extends SessionSummary>(
  session: Session,
  current: Scorer,
  project: string | null,
  labels: Labels,
): Session {
  const isAlike = scoresAlike(session.scorer, current);
  if (labels.isEmpty && isAlike) return project === session.project ? session : { ...session, project };
  const task_metrics = session.task_metrics.map((task) => ({
    ...task,
    user_signals: task.user_signals.map((message) => relabelled(message, labels)),
  }));
  const scorer = isAlike
    ? session.scorer
    : { ...session.scorer, weights: current.weights, baselines: current.baselines };
  return withScores({ ...session, project, scorer, task_metrics }, current);
}
