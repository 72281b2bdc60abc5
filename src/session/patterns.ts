import { matchesWildcard } from '../base/wildcard.ts';
import { asWritten, type Invocation } from './invocation.ts';
import { normaliseFolder } from './project.ts';

/** `git push` also fits `git push origin main`. */
export function fitsCommand(pattern: string, invocation: Invocation): boolean {
  return [asWritten(invocation), [invocation.program, ...invocation.args].join(' ')].some(
    (line) => matchesWildcard(pattern, line) || matchesWildcard(`${pattern} *`, line),
  );
}

/** `dist/*` fits at any depth, since logs hold absolute paths. */
export function fitsPath(pattern: string, path: string): boolean {
  return [pattern, `*/${pattern}`].some((each) => matchesWildcard(each, normaliseFolder(path)));
}
