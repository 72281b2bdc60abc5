/** Unlike `basename`, this accepts both separators, because a log may come from another operating system. */
export function lastPathSegment(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

/** The file name without its extension. */
export function stemOf(path: string): string {
  return lastPathSegment(path).replace(/(?<=.)\.\w+$/, '');
}

/** A bare name is tried as a session id first, so a folder called `demo` does not hide the session `demo`. */
export function looksLikePath(reference: string): boolean {
  return /[\\/]|\.jsonl?$|^\.+$|^-$/.test(reference);
}
