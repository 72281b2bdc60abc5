import { groupBy } from '../base/group.ts';
import { compareNatural } from '../base/order.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { TaskInSession } from './distinct-tasks.ts';

/** The tasks of one session that a report counts. */
export interface SessionTasks {
  session: SessionSummary;
  tasks: TaskSummary[];
  /** When the first of these tasks started. */
  time: number;
}

/** Preserves the order of the entries. */
export function groupTasksBySession(entries: TaskInSession[]): SessionTasks[] {
  return [...groupBy(entries, ({ session }) => session)].map(([session, sessionEntries]) => ({
    session,
    tasks: sessionEntries.map(({ task }) => task),
    time: sessionEntries[0]?.time ?? 0,
  }));
}

type SessionAndTask = Pick<TaskInSession, 'session' | 'task'>;

/** The ways to group tasks. Each returns null if the log does not record the value. */
export const GROUP_NAME_GETTERS = {
  project: ({ session }: SessionAndTask): string | null => session.project,
  agent: ({ session }: SessionAndTask): string | null => session.agent,
  model: ({ task }: SessionAndTask): string | null => task.model,
  // Include the agent's name, because two agents can have the same version number.
  version: ({ session }: SessionAndTask): string | null =>
    session.agent_version && `${session.agent} ${session.agent_version}`,
};

export type Grouping = keyof typeof GROUP_NAME_GETTERS;

export function distinctGroupNames(entries: TaskInSession[], by: Grouping): string[] {
  return [...new Set(entries.map(GROUP_NAME_GETTERS[by]))].filter((name) => name !== null).sort(compareNatural);
}
