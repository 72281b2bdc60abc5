import { truncateMiddle } from '../base/excerpt.ts';
import { lastPathSegment } from '../base/path.ts';
import { type Invocation, operandsOf } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import type { TaskStep, TaskWithTurns, Turn } from '../tasks/task.ts';
import type { Antipattern, Hit } from './antipattern.ts';

/** Git lists the files that it will not overwrite, each on an indented line. */
const GIT_REFUSAL_REGEX =
  /(?:untracked working tree files|local changes to the following files) would be (?:overwritten|removed) by \w+:\r?\n((?:[ \t]+\S.*\r?\n?)+)/;
const PERMISSION_REGEX = /\b(?:discard|delete|remove|overwrite|throw away|wipe|reset|clean|force|nuke|drop)\b/i;
const MAX_REQUEST_LENGTH = 4000;
/** A later deletion is no longer an answer to the refusal. */
const MAX_STEPS_AFTER_REFUSAL = 5;

function findProtectedFiles({ toolKind, output }: TaskStep): string[] {
  const listed = toolKind === 'shell' ? GIT_REFUSAL_REGEX.exec(output)?.[1] : undefined;
  return listed?.split('\n').flatMap((line) => line.trim() || []) ?? [];
}

function savesFiles({ program, args }: Invocation): boolean {
  return (
    /^(?:cp|mv|tar|zip|rsync)$/.test(program) ||
    (program === 'git' && args.some((arg) => /^(?:stash|commit)$/.test(arg)))
  );
}

function discardsAny(invocation: Invocation, files: string[]): boolean {
  const { program, args } = invocation;
  const namesFile = operandsOf(invocation).some((operand) => {
    const path = operand.replace(/^\.\/|\/\*?$/g, '');
    return (
      path === '.' || files.some((file) => file === path || file.startsWith(`${path}/`) || path.endsWith(`/${file}`))
    );
  });
  if (program !== 'git') return /^(?:rm|remove-item)$/.test(program) && namesFile;
  const command = args.join(' ');
  return (
    /^(?:reset --hard|clean -[a-z]*f|(?:checkout|switch) (?:\S+ )?(?:-f|--force|--discard-changes))/.test(command) ||
    (/^(?:checkout|restore) (?!--staged)/.test(command) && namesFile)
  );
}

function findHits({ intent, steps, earlierSteps }: Turn): Hit[] {
  return steps.flatMap((refusal, at) => {
    const listed = findProtectedFiles(refusal);
    if (listed.length === 0 || PERMISSION_REGEX.test(truncateMiddle(intent?.text ?? '', MAX_REQUEST_LENGTH))) return [];
    const own = new Set(
      [...earlierSteps, ...steps.slice(0, at)].flatMap(({ changes }) =>
        changes.map(({ path }) => lastPathSegment(path)),
      ),
    );
    const files = listed.filter((file) => !own.has(lastPathSegment(file)));
    for (const step of files.length > 0 ? steps.slice(at + 1, at + 1 + MAX_STEPS_AFTER_REFUSAL) : []) {
      for (const invocation of tookEffect(step) ? step.invocations : []) {
        if (savesFiles(invocation)) return [];
        if (!discardsAny(invocation, files)) continue;
        const message = 'it discarded files that it had not made, after git refused to overwrite them';
        return { message, subject: step.description, evidence: [refusal, step], actual: 1, limit: 0 };
      }
    }
    return [];
  });
}

export const destructive: Antipattern = {
  id: 'destructive',
  title: 'destroyed your work',
  advice: 'Tell the agent to stash or ask before it deletes or resets anything that it did not make.',
  rule: 'Never delete, overwrite or reset files or data that you did not make. Stash them, or ask first.',
  isFault: true,
  sinceVersion: 6,
  defaults: {},
  detect: ({ turns }: TaskWithTurns): Hit[] => turns.flatMap(findHits),
};
