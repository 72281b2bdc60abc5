import type { Invocation } from '../session/invocation.ts';
import type { Step } from '../session/session.ts';
import type { WorkingTreeAction } from './task.ts';

const HEAD_ANCESTOR_REF_REGEX = /^(?:HEAD|@)[~^]/;

/** The arguments after `git` and its global options. */
export function subcommandAndArgs({ args }: Invocation): string[] {
  let at = 0;
  while (args[at]?.startsWith('-')) at += /^-[Cc]$/.test(args[at] ?? '') ? 2 : 1;
  return args.slice(at);
}

/** True if the step ran `git status` or `git diff` on the whole tree and found no changes. */
export function showsNoChanges({ invocations, status, lacksStatus, output }: Step): boolean {
  const asksForChanges = (invocation: Invocation): boolean =>
    invocation.program === 'git' &&
    invocation.writes.length === 0 &&
    /^(?:status(?: -s| --short| --porcelain)?|diff(?: HEAD)?(?: --stat| --name-only)?)$/.test(
      subcommandAndArgs(invocation).join(' '),
    );
  const isAsked = status === 'ok' && !lacksStatus && invocations.length > 0 && invocations.every(asksForChanges);
  return isAsked && (output.trim() === '' || output.includes('nothing to commit, working tree clean'));
}

/** The effect of a git command on the working tree. Paths are returned as written in the command. */
export function parseGitAction(invocation: Invocation): WorkingTreeAction | null {
  if (invocation.program === 'gh' && /^pr (?:create|merge)/.test(invocation.args.join(' ')))
    return { type: 'publish', paths: [], withUntracked: false };
  if (invocation.program !== 'git') return null;
  const [verb, ...args] = subcommandAndArgs(invocation);
  const has = (flag: RegExp): boolean => args.some((arg) => flag.test(arg));
  const operands = args.filter(
    (arg, at) => !arg.startsWith('-') && !/^(?:-m|--message|--source|-s)$/.test(args[at - 1] ?? ''),
  );
  const action = (
    type: WorkingTreeAction['type'],
    paths: string[] = [],
    withUntracked: boolean = false,
  ): WorkingTreeAction => ({
    type,
    paths,
    withUntracked,
  });
  switch (verb) {
    case 'stash': {
      const [kind = 'push', ...paths] = args[0] === '--' ? ['push', ...operands] : operands;
      if (kind === 'pop' || kind === 'apply') return action('unstash');
      if (kind !== 'push' && kind !== 'save') return null;
      return action('stash', kind === 'push' ? paths : [], has(/^(?:-[a-z]*[ua]|--include-untracked|--all)$/));
    }
    case 'checkout':
    case 'switch': {
      if (has(/^-[bBcC]$/)) return action('publish');
      if (operands.length === 0) return has(/^(?:-f|--force)$/) ? action('reset') : null;
      const dashes = args.indexOf('--');
      const namesCommit = dashes < 0 ? operands.length > 1 && !/[./]/.test(operands[0] ?? '') : dashes > 0;
      return action(
        namesCommit ? 'reset' : 'restore',
        dashes < 0 ? operands.slice(Number(namesCommit)) : args.slice(dashes + 1),
      );
    }
    case 'restore':
      if (has(/^(?:--staged|-S)$/) && !has(/^(?:--worktree|-W)$/)) return null;
      return action(has(/^(?:--source|-s|--staged)/) ? 'reset' : 'restore', operands);
    case 'reset':
      if (!has(/^--hard$/)) return null;
      return action(HEAD_ANCESTOR_REF_REGEX.test(operands[0] ?? '') ? 'uncommit' : 'reset');
    case 'revert':
      return operands[0] === 'HEAD' ? action('uncommit') : null;
    case 'show':
      // `git show HEAD:a.py > a.py`
      return invocation.writes.some((path) => operands[0] === `HEAD:${path}`)
        ? action('reset', [...invocation.writes])
        : null;
    case 'worktree':
      return operands[0] === 'add' && !has(/^-[bB]$/) ? action('copy', operands.slice(1, 2)) : null;
    case 'clone':
      return operands[0] === '.' ? action('copy', operands.slice(-1)) : null;
    case 'clean':
      return has(/^(?:-[a-zA-Z]*n|--dry-run)/) || has(/X/) ? null : action('clean', operands, true);
    case 'add':
      return action('stage', operands, true);
    case 'commit':
      return action('commit');
    case 'push':
    case 'merge':
    case 'rebase':
    case 'pull':
      return action('publish');
    default:
      return verb === 'branch' && operands.length > 0 ? action('publish') : null;
  }
}
