import { withFields } from '../base/with-fields.ts';
import { meanFitness, type ScoringSettings, scoreTask } from '../scoring/score-task.ts';
import type { SessionSummary } from './schema.ts';

export function withRecomputedScores<Session extends SessionSummary>(
  session: Session,
  scoringSettings: ScoringSettings,
): Session {
  const tasks = session.task_metrics.map((task) => withFields(task, scoreTask(task, scoringSettings)));
  return withFields(session, { session_average_fitness: meanFitness(tasks), task_metrics: tasks });
}
