import type { SessionSummary } from './schema.ts';

/** What many sessions have in common, and the index keeps once. */
export interface SessionTraits extends Pick<SessionSummary, 'project' | 'project_path' | 'agent' | 'scorer'> {
  models: (string | null)[];
  isSubAgent: boolean;
}

/** Enough of a session to tell whether a report needs the rest. */
export interface SessionOutline {
  key: string;
  traits: SessionTraits;
  /** All its tasks began between these times. */
  start: number;
  end: number;
  /** As stored. Null for a session with no task. */
  fitness: number | null;
}

export function outlineOf(session: SessionSummary): SessionOutline {
  const { project, project_path, agent, scorer, task_metrics: tasks } = session;
  const times = [session.started_at, session.ended_at, ...tasks.map((task) => task.started_at)].map(Date.parse);
  const models = [...new Set(tasks.map((task) => task.model))].sort();
  return {
    key: session.session_key,
    traits: { project, project_path, agent, scorer, models, isSubAgent: session.parent_session_id !== null },
    start: times.reduce((a, b) => Math.min(a, b)),
    end: times.reduce((a, b) => Math.max(a, b)),
    fitness: session.session_average_fitness,
  };
}
