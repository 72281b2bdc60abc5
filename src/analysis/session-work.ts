import { compareNatural } from '../base/order.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import type { HasSession, SessionAndTask, TaskInSession } from './distinct-tasks.ts';
import { FILTER_NAMES, type Filters } from './window.ts';

/** The tasks of one session that a report counts. */
export interface SessionTasks {
  session: SessionSummary;
  tasks: TaskSummary[];
  /** When the first of these tasks started. */
  time: number;
}

/** Preserves the order of the entries. */
export function groupTasksBySession(entries: TaskInSession[]): SessionTasks[] {
  const bySession = new Map<SessionSummary, SessionTasks>();
  for (const { session, task, time } of entries) {
    const work = bySession.get(session);
    if (work) work.tasks.push(task);
    else bySession.set(session, { session, tasks: [task], time });
  }
  return [...bySession.values()];
}

/**
 * Returns a `groupTasksBySession` for parts of these entries. Where a part has all of a session's tasks, it gives the
 * same object each time, so that many groups take little more memory than one.
 */
export function createSessionGrouper(entries: TaskInSession[]): typeof groupTasksBySession {
  const all = groupTasksBySession(entries);
  const bySession = new Map<SessionSummary, SessionTasks>();
  for (const work of all) bySession.set(work.session, work);
  const reuse = (work: SessionTasks): SessionTasks => {
    const whole = bySession.get(work.session);
    return whole?.tasks.length === work.tasks.length ? whole : work;
  };
  return (part) => (part.length === entries.length ? all : groupTasksBySession(part).map(reuse));
}

/** The ways to group tasks. Each returns null if the log does not record the value. */
export const GROUP_NAME_GETTERS = {
  project: ({ session }: HasSession): string | null => session.project,
  agent: ({ session }: HasSession): string | null => session.agent,
  model: ({ task }: SessionAndTask): string | null => task.model,
  // Include the agent's name, because two agents can have the same version number.
  version: ({ session }: HasSession): string | null =>
    session.agent_version && `${session.agent} ${session.agent_version}`,
};

export type Grouping = keyof typeof GROUP_NAME_GETTERS;

export function distinctGroupNames(entries: TaskInSession[], by: Grouping): string[] {
  return [...new Set(entries.map(GROUP_NAME_GETTERS[by]))].filter((name) => name !== null).sort(compareNatural);
}

/** The combinations of project, agent and model in these tasks. Names that a log lacks are left out. */
export function listFilterCombinations(entries: TaskInSession[]): Filters[] {
  const toJson = (entry: TaskInSession): string =>
    JSON.stringify(
      Object.fromEntries(FILTER_NAMES.map((name) => [name, GROUP_NAME_GETTERS[name](entry) || undefined])),
    );
  return Array.from(new Set(entries.map(toJson)), (json) => JSON.parse(json));
}
