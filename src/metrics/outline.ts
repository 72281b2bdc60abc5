import type { SessionSummary } from './schema.ts';

/** Fields that many sessions share. The index stores each combination once. */
export interface SessionTraits
  extends Pick<SessionSummary, 'project' | 'project_path' | 'project_remote' | 'agent' | 'scorer'> {
  models: (string | null)[];
  isSubAgent: boolean;
}

/** Just enough about a session to decide whether a report needs to load it. */
export interface SessionOutline {
  key: string;
  traits: SessionTraits;
  /** All the session's tasks started between `start` and `end`. */
  start: number;
  end: number;
  /** The stored fitness. Null if the session has no tasks. */
  fitness: number | null;
}

export function buildSessionOutline(session: SessionSummary): SessionOutline {
  const { project, project_path, project_remote, agent, scorer, task_metrics: tasks } = session;
  const times = [session.started_at, session.ended_at, ...tasks.map((task) => task.started_at)].map(Date.parse);
  const models = [...new Set(tasks.map((task) => task.model))].sort();
  return {
    key: session.session_key,
    traits: {
      project,
      project_path,
      project_remote,
      agent,
      scorer,
      models,
      isSubAgent: session.parent_session_id !== null,
    },
    start: times.reduce((a, b) => Math.min(a, b)),
    end: times.reduce((a, b) => Math.max(a, b)),
    fitness: session.session_average_fitness,
  };
}
