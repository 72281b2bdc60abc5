import type { Filters } from '../analysis/window.ts';

// A part's name is also its URL on the server, under `page/`.

export function viewPartName({ project, agent, model }: Filters): string {
  const named = Object.entries({ project, agent, model }).filter(([, value]) => value) as [string, string][];
  return `view?${new URLSearchParams(named)}`;
}

export function sessionPartName(id: string): string {
  return `session?${new URLSearchParams({ id })}`;
}
