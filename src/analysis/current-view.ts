import type { Scorer, SessionSummary, SignalMetrics } from '../metrics/schema.ts';
import { meanFitness, scoreTask } from '../scoring/score-task.ts';
import { aliasedName } from '../session/project.ts';
import type { Labels } from '../signals/labels.ts';

export function relabelled(message: SignalMetrics, labels: Labels): SignalMetrics {
  const taught = labels.verdictOn(message.text, message.id);
  // A file written with --out carries its owner's labels, and a person's word on a message yields only to another.
  return !taught || (message.labelled_by === 'person' && taught.labelled_by !== 'person')
    ? message
    : { ...message, ...taught };
}

/** A stored session as it scores under today's weights, baselines, aliases and labels. */
export function rescored<Session extends SessionSummary>(
  session: Session,
  current: Scorer,
  aliases: Record<string, string>,
  labels: Labels,
): Session {
  const tasks = session.task_metrics.map((stored) => {
    const task = { ...stored, user_signals: stored.user_signals.map((message) => relabelled(message, labels)) };
    return { ...task, ...scoreTask(task, current) };
  });
  return {
    ...session,
    project: session.project && aliasedName({ name: session.project, path: session.project_path }, aliases),
    scorer: { ...session.scorer, weights: current.weights, baselines: current.baselines },
    session_average_fitness: meanFitness(tasks),
    task_metrics: tasks,
  };
}
