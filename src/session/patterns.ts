import { matchesWildcard } from '../base/wildcard.ts';
import { commandLineOf, type Invocation } from './invocation.ts';
import { normaliseFolder } from './project.ts';

/** `git push` also matches `git push origin main`. */
export function matchesCommand(pattern: string, invocation: Invocation): boolean {
  if (invocation.unparsed) return false;
  const { program, path, args, launchers, outerLaunchers, windowsLine, isCmdlet } = invocation;
  const lines = [commandLineOf(invocation), [program, ...args].join(' ')];
  if (outerLaunchers) lines.push(outerLaunchers + commandLineOf(invocation));
  // This lets `./gradlew test` match `.\gradlew.bat test`.
  if (windowsLine) lines.push(launchers + [path.replace(/\.(?:exe|cmd|bat|ps1)$/i, ''), ...args].join(' '));
  const matches = (glob: string, line: string): boolean =>
    matchesWildcard(glob, line) || matchesWildcard(`${glob} *`, line);
  return (
    lines.some((line) => matches(pattern, line)) ||
    (isCmdlet === true && matches(pattern.toLowerCase(), commandLineOf(invocation).toLowerCase()))
  );
}

/** A pre-check on raw text: no program in the command can match unless every literal word of the pattern is present. */
export function mayMatchCommand(pattern: string, command: string): boolean {
  // Escapes in `$'…'` can spell any word.
  if (/\$'[^']{0,1000}\\[0-7xuU]/.test(command)) return true;
  const text = command.replace(/\\\n|['"\\`^]/g, '').toLowerCase();
  const words = pattern.replace(/[{[].*[}\]]/s, '*').match(/\w+/g) ?? [];
  return words.every((word) => text.includes(word.toLowerCase()));
}

/** `dist/*` matches at any depth, because logs have absolute paths. `/dist/*` also matches the relative `dist/a.js`. */
export function matchesPath(pattern: string, path: string): boolean {
  return [pattern, `*/${pattern}`, pattern.replace(/^\//, '')].some((each) =>
    matchesWildcard(each, normaliseFolder(path)),
  );
}
