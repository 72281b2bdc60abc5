/** Unlike `basename`, this accepts both separators, because a log may come from another operating system. */
export function lastPathSegment(path: string): string {
  return path.slice(Math.max(path.lastIndexOf('/'), path.lastIndexOf('\\')) + 1);
}

export function nameWithoutExtension(path: string): string {
  return lastPathSegment(path).replace(/(?<=.)\.\w+$/, '');
}

/** Tells a path from a session id. A bare name is not a path, so a folder `demo` does not hide the session `demo`. */
export function looksLikePath(reference: string): boolean {
  return /[\\/]|\.jsonl?$|^\.+$|^-$/.test(reference);
}
