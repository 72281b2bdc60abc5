import { argMax, countOf } from '../base/numbers.ts';
import { getOrCompute } from '../base/once.ts';
import type { Fate } from './evidence.ts';
import type { Commit, History } from './history.ts';
import { hasLine, linesOf, oppositeOf, type PatchLine, type Side } from './patch.ts';

/** The clocks of a laptop and a server differ a little. */
export const CLOCK_SLACK_SECONDS = 120;

/** A commit holds another's change if it has this share of its lines. Review and conflicts alter the rest. */
const MIN_SHARE_HELD = 0.6;
/** With this share in one commit of the default branch, it is unclear whether the change was merged. */
const MIN_SHARE_UNCLEAR = 0.3;
const MIN_SHARE_REVERTED = 0.8;
const MAX_DESCENDANTS = 100;

export interface CommitFate {
  fate: Fate;
  mergedAs?: Commit;
  revertedBy?: Commit;
}

export function isOnDefaultBranch({ place }: Commit): boolean {
  return place === 'default branch';
}

function isLaterOnDefaultBranch(other: Commit, commit: Commit): boolean {
  if (!isOnDefaultBranch(other)) return false;
  return isOnDefaultBranch(commit)
    ? other.order > commit.order
    : other.commitTime >= commit.authorTime - CLOCK_SLACK_SECONDS;
}

function sharesFile(commit: Commit, other: Commit | undefined): boolean {
  return commit.files.some((file) => other?.files.includes(file));
}

/** Works out what became of commits. */
export class CommitFates {
  private readonly history: History;
  private readonly fates: Map<Commit, CommitFate> = new Map();
  private readonly reverts: Map<Commit, Commit | undefined> = new Map();
  private readonly lines: Record<Side, Map<Commit, PatchLine[]>> = { added: new Map(), removed: new Map() };

  constructor(history: History) {
    this.history = history;
  }

  private linesOf(commit: Commit, side: Side): PatchLine[] {
    return getOrCompute(this.lines[side], commit, () => (commit.patch ? linesOf(commit.patch, side) : []));
  }

  /** A change is known by the lines that it adds, or else by those that it removes. */
  private mainSideOf(commit: Commit): Side {
    return this.linesOf(commit, 'added').length > 0 ? 'added' : 'removed';
  }

  private shareHeld(commit: Commit, other: Commit): number {
    const side = this.mainSideOf(commit);
    const lines = this.linesOf(commit, side);
    return countOf(lines, (line) => hasLine(other.patch, side, line)) / (lines.length || 1);
  }

  /** The later commits of the default branch that have some of this one's change, oldest first. */
  private laterWithSameLines(commit: Commit): Commit[] {
    const side = this.mainSideOf(commit);
    return this.history
      .withAnyLine(side, this.linesOf(commit, side))
      .filter((other) => isLaterOnDefaultBranch(other, commit));
  }

  /** Whether `other` does the opposite of `commit`, and little else. */
  private undoes(other: Commit, commit: Commit): boolean {
    const isMirrored = (from: Commit, to: Commit): boolean => {
      const count = (side: Side): number =>
        countOf(this.linesOf(from, side), (line) => hasLine(to.patch, oppositeOf(side), line));
      const all = this.linesOf(from, 'added').length + this.linesOf(from, 'removed').length;
      return all > 0 && count('added') + count('removed') >= MIN_SHARE_REVERTED * all;
    };
    const touchesMostFiles =
      countOf(commit.files, (file) => other.files.includes(file)) >= MIN_SHARE_REVERTED * commit.files.length;
    return (
      touchesMostFiles && isMirrored(commit, other) && (/^revert/i.test(other.message) || isMirrored(other, commit))
    );
  }

  /** The revert of a commit of the default branch, unless that was reverted in turn. */
  private findRevert(commit: Commit): Commit | undefined {
    return getOrCompute(this.reverts, commit, () => {
      const side = this.mainSideOf(commit);
      const named = this.history.revertsOf(commit);
      return [...named, ...this.history.withAnyLine(oppositeOf(side), this.linesOf(commit, side))].find(
        (other) =>
          isLaterOnDefaultBranch(other, commit) &&
          (named.includes(other) || this.undoes(other, commit)) &&
          !this.findRevert(other),
      );
    });
  }

  /** The commit and its rebased, amended, reworded or cherry-picked versions. They all keep its author time. */
  private versionsOf(commit: Commit): Commit[] {
    const hasLines = this.linesOf(commit, this.mainSideOf(commit)).length > 0;
    return this.history.authoredAt(commit.authorTime).filter((other) => {
      if (other === commit) return true;
      const share = this.shareHeld(commit, other);
      return share >= MIN_SHARE_HELD || (other.subject === commit.subject && (share > 0 || !hasLines));
    });
  }

  /** A later commit of the same branch that replaced most of this one's lines, as after a review. */
  private findReplacement(commit: Commit): Commit | undefined {
    const side = this.mainSideOf(commit);
    const lines = this.linesOf(commit, side);
    const later = new Set(this.history.childrenOf(commit));
    for (const each of later)
      if (later.size < MAX_DESCENDANTS) for (const child of this.history.childrenOf(each)) later.add(child);
    const replaces = (other: Commit, line: PatchLine): boolean => hasLine(other.patch, oppositeOf(side), line);
    const replaced = countOf(lines, (line) => [...later].some((other) => replaces(other, line)));
    if (replaced <= (1 - MIN_SHARE_HELD) * lines.length) return undefined;
    return argMax([...later], (other) => countOf(lines, (line) => replaces(other, line)));
  }

  /** The fate of a change that is in these commits of the default branch. Null if there are none. */
  fateOfMergedCommits(commits: Commit[]): CommitFate | null {
    const [first] = commits;
    if (!first) return null;
    const kept = commits.find((each) => !this.findRevert(each));
    if (kept) return { fate: 'merged', mergedAs: kept };
    const again = this.laterWithSameLines(first).find(
      (other) => this.shareHeld(first, other) >= MIN_SHARE_HELD && !this.findRevert(other),
    );
    return again
      ? { fate: 'merged', mergedAs: again }
      : { fate: 'reverted', mergedAs: first, revertedBy: this.findRevert(first) };
  }

  private findFate(commit: Commit): CommitFate {
    const { history } = this;
    const versions = this.versionsOf(commit);
    const direct = this.fateOfMergedCommits(isOnDefaultBranch(commit) ? [commit] : versions.filter(isOnDefaultBranch));
    if (direct) return direct;

    const later = this.laterWithSameLines(commit);
    const mentioning = history
      .mentioningSubject(commit.subject)
      .filter((other) => isLaterOnDefaultBranch(other, commit) && sharesFile(commit, other));
    const byContent = this.fateOfMergedCommits(
      later.filter(
        (other) => this.shareHeld(commit, other) >= (mentioning.includes(other) ? MIN_SHARE_UNCLEAR : MIN_SHARE_HELD),
      ),
    );
    if (byContent) return byContent;

    // Its branch may have been squashed after later commits had changed its lines.
    const replacement = versions.map((each) => this.findReplacement(each)).find(Boolean);
    const inherited = replacement && this.of(replacement);
    const byBranch =
      this.fateOfMergedCommits(
        versions.flatMap((each) => [history.squashOf(each) ?? [], history.mentioningHash(each.hash)].flat()),
      ) ??
      (inherited?.mergedAs ? inherited : null) ??
      (replacement ? this.fateOfMergedCommits(mentioning) : null);
    if (byBranch) {
      const [revert] = versions.flatMap((each) => history.revertsOf(each));
      const revertedBy = revert ?? (replacement && this.undoes(replacement, commit) ? replacement : undefined);
      if (revertedBy) return { fate: 'reverted', revertedBy };
      // If the squash has none of its files, the branch dropped this change before it was merged.
      return sharesFile(commit, byBranch.mergedAs) ? byBranch : { fate: 'unknown' };
    }
    const isUnclear =
      mentioning.length > 0 ||
      later.some((other) => this.shareHeld(commit, other) >= MIN_SHARE_UNCLEAR) ||
      commit.files.some((file) => history.unreadTouching(file).some((other) => isLaterOnDefaultBranch(other, commit)));
    const isOnBranch = versions.some(({ place }) => place === 'other branch');
    return { fate: isOnBranch && history.isComplete && !isUnclear ? 'unmerged' : 'unknown' };
  }

  of(commit: Commit): CommitFate {
    if (!this.fates.has(commit)) {
      // Two versions of a branch can each replace the other's lines, so a commit may be asked about while it is judged.
      this.fates.set(commit, { fate: 'unknown' });
      this.fates.set(commit, this.findFate(commit));
    }
    return this.fates.get(commit) as CommitFate;
  }
}
