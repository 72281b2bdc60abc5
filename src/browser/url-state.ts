import type { Filters } from '../analysis/window.ts';

/** The current filters and selection. They are kept in the URL so that links and the Back button work. */
export interface UrlState extends Filters {
  session?: string;
  task?: string;
}

export function currentUrlState(): UrlState {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** A link to the current filters with `changes` applied. The `?` stops an empty fragment scrolling to the top. */
export function hashLinkWith(changes: UrlState): string {
  const entries = Object.entries({ ...currentUrlState(), session: '', task: '', ...changes }).filter(
    ([, value]) => value,
  );
  return `#?${new URLSearchParams(entries)}`;
}
