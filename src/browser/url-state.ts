import type { Filters } from '../analysis/window.ts';

/** What is being looked at. It is kept in the address, so that it can be linked to and Back works. */
export interface UrlState extends Filters {
  session?: string;
  task?: string;
}

export function currentUrlState(): UrlState {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The question mark keeps the fragment from being empty, which would scroll to the top. */
export function linkTo(changes: UrlState): string {
  const entries = Object.entries({ ...currentUrlState(), session: '', task: '', ...changes }).filter(
    ([, value]) => value,
  );
  return `#?${new URLSearchParams(entries)}`;
}
