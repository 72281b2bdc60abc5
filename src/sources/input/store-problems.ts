import type { FileProblem } from '../../base/errors.ts';

const UNREADABLE_STORE_REGEX = /^cannot read this (\S+ store \([^)]*\)): /;

export function unknownLayoutText(detail: string): string {
  return `obs does not know its layout (${detail}); a newer obs may`;
}

export function unreadableStoreText(agent: string, version: string, cause: string): string {
  return `cannot read this ${agent} store (${version}): ${cause}`;
}

/** One store can hold all of an agent's sessions, so a report says this itself, and not only in its errors. */
export function unreadableStoreNotes(problems: FileProblem[]): string[] {
  const stores = new Set(problems.flatMap(({ message }) => UNREADABLE_STORE_REGEX.exec(message)?.[1] ?? []));
  return [...stores].map((store) => `Left out what could not be read in the ${store}. To see why: obs doctor`);
}
