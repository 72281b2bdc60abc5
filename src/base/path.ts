/** The last part of a path. `basename` would not do: a log may come from a system with the other separator. */
export function lastPathSegment(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** A file's name without its ending. */
export function stemOf(path: string): string {
  return lastPathSegment(path).replace(/(?<=.)\.\w+$/, '');
}

/** A name with no separator is a session id first, so that a folder called `demo` does not hide the session `demo`. */
export function looksLikePath(reference: string): boolean {
  return /[\\/]|\.jsonl?$|^\.+$|^-$/.test(reference);
}
