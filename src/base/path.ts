/** The last part of a path. `basename` would not do: a log may come from a system with the other separator. */
export function lastPart(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}
