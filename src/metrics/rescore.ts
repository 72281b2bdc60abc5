import { meanFitness, scoreTask, type Yardstick } from '../scoring/score-task.ts';
import type { SessionSummary } from './schema.ts';

/** The session with the scores that its facts get. */
export function withScores<Session extends SessionSummary>(session: Session, yardstick: Yardstick): Session {
  const tasks = session.task_metrics.map((task) => ({ ...task, ...scoreTask(task, yardstick) }));
  return { ...session, session_average_fitness: meanFitness(tasks), task_metrics: tasks };
}
