import type { Scorer, SessionSummary } from '../metrics/schema.ts';
import { meanFitness, scoreTask } from '../scoring/score-task.ts';
import { aliasedName } from '../session/project.ts';

/** Signals, similarities and token counts of another profile or embedder are different measurements altogether. */
export function isComparable(session: SessionSummary, current: Scorer): boolean {
  return session.scorer.profile === current.profile && session.scorer.embedder === current.embedder;
}

/** A stored session as it scores under today's weights, baselines and aliases. */
export function rescored<Session extends SessionSummary>(
  session: Session,
  current: Scorer,
  aliases: Record<string, string>,
): Session {
  const tasks = session.task_metrics.map((task) => ({ ...task, ...scoreTask(task, current) }));
  return {
    ...session,
    project: session.project && aliasedName({ name: session.project, path: session.project_path }, aliases),
    scorer: { ...session.scorer, weights: current.weights, baselines: current.baselines },
    session_average_fitness: meanFitness(tasks),
    task_metrics: tasks,
  };
}
