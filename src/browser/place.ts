import type { Filters } from '../analysis/window.ts';

/** What is being looked at. It is kept in the address, so that it can be linked to and Back works. */
export interface Place extends Filters {
  session?: string;
  task?: string;
}

export function currentPlace(): Place {
  return Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
}

/** The question mark keeps the fragment from being empty, which would scroll to the top. */
export function linkTo(changes: Place): string {
  const named = Object.entries({ ...currentPlace(), session: '', task: '', ...changes }).filter(([, value]) => value);
  return `#?${new URLSearchParams(named)}`;
}
