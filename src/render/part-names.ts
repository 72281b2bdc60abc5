import type { Filters } from '../analysis/window.ts';

// The names under which the one-file page holds its views and sessions.

export function viewPartName({ project, agent, model }: Filters): string {
  const named = Object.entries({ project, agent, model }).filter(([, value]) => value) as [string, string][];
  return `view?${new URLSearchParams(named)}`;
}

export function sessionPartName(id: string): string {
  return `session?${new URLSearchParams({ id })}`;
}
