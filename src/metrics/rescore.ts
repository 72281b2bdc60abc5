import { meanFitness, type ScoringSettings, scoreTask } from '../scoring/score-task.ts';
import type { SessionSummary } from './schema.ts';

export function withRecomputedScores<Session extends SessionSummary>(
  session: Session,
  scoringSettings: ScoringSettings,
): Session {
  const tasks = session.task_metrics.map((task) => ({ ...task, ...scoreTask(task, scoringSettings) }));
  return { ...session, session_average_fitness: meanFitness(tasks), task_metrics: tasks };
}
