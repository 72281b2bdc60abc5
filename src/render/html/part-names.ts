import type { Filters } from '../../analysis/window.ts';

// A part's name is also its address on a server, below `page/`.

export function viewPart({ project, agent, model }: Filters): string {
  const named = Object.entries({ project, agent, model }).filter(([, value]) => value) as [string, string][];
  return `view?${new URLSearchParams(named)}`;
}

export function sessionPart(id: string): string {
  return `session?${new URLSearchParams({ id })}`;
}
