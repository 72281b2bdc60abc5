import { concatMap } from '../base/concat-map.ts';
import { redactSecrets } from '../redaction/patterns.ts';
import type { BranchChange } from '../session/metadata.ts';
import { hashEdits } from '../shipping/edit-hashes.ts';
import { findCommitsIn } from '../shipping/logged-commits.ts';
import type { Turn } from '../tasks/task.ts';
import type { TurnMetrics } from './schema.ts';

export type GitFacts = Pick<TurnMetrics, 'branch' | 'commits' | 'edit_hashes'>;

/** What git allows in a name. A log could hold any text here, and the name is stored even in files without text. */
const BRANCH_NAME_REGEX = /^[^\s\p{Cc}~^:?*[\\]{1,200}$/u;

/** The branch that the log gives at the turn's last edit, or else at its end. */
export function findLoggedBranch({ events, steps }: Turn, branches: BranchChange[]): string | null {
  if (branches.length === 0) return null;
  const last = steps.findLast(({ changes, log }) => changes.length > 0 && log === null);
  const line = (last ?? events.findLast(({ log, kind }) => log === null && kind === 'response'))?.line ?? 0;
  return (branches.findLast((each) => each.line <= line) ?? branches[0])?.name ?? null;
}

function withoutEmptyLists({ branch, commits, edit_hashes }: GitFacts): GitFacts {
  return {
    ...(branch && { branch }),
    ...(commits?.length && { commits }),
    ...(edit_hashes?.length && { edit_hashes }),
  };
}

/** A commit's own branch comes first, because the agent may have made one since the log last gave it. */
export function extractGitFacts({ steps }: Turn, loggedBranch: string | null, workingFolder: string | null): GitFacts {
  const commits = concatMap(steps, (step) => findCommitsIn(step, workingFolder));
  const name = commits.findLast(({ branch }) => branch !== null)?.branch ?? loggedBranch ?? '';
  return withoutEmptyLists({
    branch: BRANCH_NAME_REGEX.test(name) && name !== 'HEAD' ? redactSecrets(name) : undefined,
    commits: commits.map(({ branch: _, ...commit }) => commit),
    edit_hashes: hashEdits(steps),
  });
}

/** A task belongs to the branch of its last commit, or else of its last edit. */
export function joinGitFacts(turns: GitFacts[]): GitFacts {
  const named = turns.filter(({ branch }) => branch);
  const main = named.findLast((turn) => turn.commits) ?? named.findLast((turn) => turn.edit_hashes) ?? named.at(-1);
  return withoutEmptyLists({
    branch: main?.branch,
    commits: concatMap(turns, (turn) => turn.commits ?? []),
    edit_hashes: concatMap(turns, (turn) => turn.edit_hashes ?? []),
  });
}
