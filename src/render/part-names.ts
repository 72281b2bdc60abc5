import { FILTER_NAMES, type Filters } from '../analysis/window.ts';

// A part's name is also its URL on the server, under `page/`.

/** Leaves out filters with only one value, since they would change nothing. */
export function offeredFilters(combinations: Filters[]): (keyof Filters)[] {
  return FILTER_NAMES.filter((name) => new Set(combinations.map((each) => each[name])).size > 1);
}

export function viewPartName({ project, agent, model }: Filters): string {
  const named = Object.entries({ project, agent, model }).filter(([, value]) => value) as [string, string][];
  return `view?${new URLSearchParams(named)}`;
}

export function sessionPartName(id: string): string {
  return `session?${new URLSearchParams({ id })}`;
}
