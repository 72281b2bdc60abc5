import { groupBy } from '../base/group.ts';
import { argMax, countOf, sumOf } from '../base/numbers.ts';
import { DAY_SECONDS } from '../base/time.ts';
import { CLOCK_SLACK_SECONDS, type CommitFate, type CommitFates, isOnDefaultBranch } from './commit-fate.ts';
import {
  type EditHashes,
  type Fate,
  type GitEvidence,
  type LinkedCommit,
  type LoggedCommit,
  type TaskShipping,
  unknownCommit,
  withoutAmended,
} from './evidence.ts';
import { isDistinctive } from './hashes.ts';
import type { Commit, History } from './history.ts';
import type { PatchLine, Side } from './patch.ts';

const MAX_STEP_SECONDS = 600;
/** This many lines of one edit link a commit, even if no commit has the task's other files. */
const MIN_CONVINCING_LINES = 3;
const SHOWN_HASH_LENGTH = 12;

function countFiles(edits: EditHashes[]): number {
  return new Set(edits.map(({ file }) => file)).size;
}

/** A log without times is dated by its file, which was last written when the work ended. */
function earliestTimeOf(time: number | undefined, { began }: GitEvidence): number {
  return time === undefined ? began - DAY_SECONDS : time - CLOCK_SLACK_SECONDS;
}

/** No commit that was made before this can hold the task's work. */
export function startOfEvidence(evidence: GitEvidence): number {
  return [...evidence.commits.map(({ from }) => from), ...evidence.edits.map(({ at }) => at)].reduce<number>(
    (start, time) => Math.min(start, earliestTimeOf(time, evidence)),
    evidence.began,
  );
}

/** The commits that were authored while the step ran. That alone proves nothing. */
function authoredDuring({ from, until }: LoggedCommit, history: History): Commit[] {
  if (from === undefined) return [];
  const length = Math.min(MAX_STEP_SECONDS, (until ?? from) - from);
  const during = (start: number): Commit[] =>
    Array.from({ length: length + 3 }, (_, at) => history.authoredAt(start - 1 + at)).flat();
  // A step that waited long for permission made its commit at its end.
  return [...new Set([...during(from), ...during((until ?? from) - length)])];
}

function sideOf({ mode }: EditHashes): Side {
  return mode === 'remove' ? 'removed' : 'added';
}

/** Only the distinctive lines, if there are any. */
function sampleOf({ lines }: EditHashes): number[] {
  const all = lines.split(' ').map((hex) => Number.parseInt(hex, 16));
  return all.some(isDistinctive) ? all.filter(isDistinctive) : all;
}

/** How many of the sampled lines a commit has. Zero unless that is enough to say that it holds the edit. */
function countShownLines(edit: EditHashes, commit: Commit): number {
  const patch = commit.patch?.files.get(edit.file);
  if (!patch || edit.mode === 'delete') return patch?.isDeleted ? 1 : 0;
  const [side, sample] = [patch[sideOf(edit)], sampleOf(edit)];
  const shown = countOf(sample, (hash) => side.has(hash));
  // Writing a file again adds only the lines that differ.
  const possible = edit.mode === 'write' && !patch.isNew ? Math.min(sample.length, side.size) : sample.length;
  return shown >= (sample.some(isDistinctive) ? possible / 2 : possible) ? shown : 0;
}

/** The commits that may be the one that a step made, before their content is known. */
export function candidatesFor(logged: LoggedCommit, evidence: GitEvidence, history: History): Commit[] {
  const named = history.named(logged.hash);
  if (named) return [named];
  const [start, end] = [earliestTimeOf(logged.from, evidence), (logged.until ?? Infinity) + CLOCK_SLACK_SECONDS];
  const sameSubject = history
    .withSubject(logged.subject)
    .filter(({ authorTime }) => authorTime >= start && authorTime <= end);
  return sameSubject.length > 0 ? sameSubject : authoredDuring(logged, history);
}

/** Finds the commit by its hash. Failing that, by what a rebase keeps: the author time, with the subject or the patch. */
export function findOwnCommit(logged: LoggedCommit, evidence: GitEvidence, history: History): Commit | undefined {
  const candidates = candidatesFor(logged, evidence, history);
  const distance = ({ authorTime }: Commit): number => Math.abs(authorTime - (logged.until ?? evidence.began));
  return (
    history.named(logged.hash) ??
    candidates.sort((a, b) => distance(a) - distance(b)).find(({ subject }) => subject === logged.subject) ??
    candidates.find(({ patch }) => patch && String(patch.stat) === String(logged.stat)) ??
    candidates.find((commit) => evidence.edits.some((edit) => countShownLines(edit, commit) > 0))
  );
}

function toLink(
  link: LinkedCommit['link'],
  hash: string | undefined,
  commit: Commit | undefined,
  found: CommitFate,
): LinkedCommit {
  const { fate, mergedAs, revertedBy } = found;
  const short = (full: string): string => full.slice(0, SHOWN_HASH_LENGTH);
  // A rebased commit is known by its version on the default branch.
  const isRebased = commit && !isOnDefaultBranch(commit) && mergedAs?.authorTime === commit.authorTime;
  const version = isRebased ? mergedAs : commit;
  const shown = hash ?? (commit ?? mergedAs)?.hash;
  return {
    commit: shown === undefined ? null : short(shown),
    link,
    fate,
    ...(mergedAs && !mergedAs.hash.startsWith(shown ?? '') && { merged_as: short(mergedAs.hash) }),
    ...(revertedBy && { reverted_by: short(revertedBy.hash) }),
    key: version ? short(version.hash) : (hash ?? null),
  };
}

/** A commit that is gone from the repository may be named in the message of a squash. */
function linkLostCommit(
  logged: LoggedCommit,
  evidence: GitEvidence,
  history: History,
  fates: CommitFates,
): LinkedCommit {
  const { edits } = evidence;
  const bySubject = history
    .mentioningSubject(logged.subject)
    .filter(({ commitTime }) => commitTime >= earliestTimeOf(logged.from, evidence))
    .filter(({ files }) => edits.length === 0 || edits.some(({ file }) => files.includes(file)));
  const found = fates.fateOfMergedCommits([...history.mentioningHash(logged.hash), ...bySubject]);
  return found ? toLink('commit', logged.hash, undefined, found) : unknownCommit(logged);
}

/** The commits that show the edits which are in none of the task's own commits, each with those edits. */
function findCommitsShowingEdits(evidence: GitEvidence, own: Commit[], history: History): [Commit, EditHashes[]][] {
  const shown = evidence.edits.flatMap((edit) => {
    const start = earliestTimeOf(edit.at, evidence);
    const lines = sampleOf(edit).map((hash): PatchLine => [edit.file, hash]);
    const showing = (edit.mode === 'delete' ? history.touching(edit.file) : history.withAnyLine(sideOf(edit), lines))
      .filter((commit) => own.includes(commit) || (commit.commitTime >= start && commit.place !== 'dangling'))
      .filter((commit) => countShownLines(edit, commit) > 0);
    const commit = showing.find((each) => own.includes(each)) ?? showing.find(isOnDefaultBranch) ?? showing[0];
    return commit ? { edit, commit } : [];
  });
  const others = [...groupBy(shown, ({ commit }) => commit)]
    .filter(([commit]) => !own.includes(commit))
    .map(([commit, found]): [Commit, EditHashes[]] => [commit, found.map(({ edit }) => edit)]);
  const convincing = others.filter(([commit, edits]) =>
    edits.some((edit) => countShownLines(edit, commit) >= MIN_CONVINCING_LINES),
  );
  if (own.length > 0 || 2 * countFiles(shown.map(({ edit }) => edit)) < countFiles(evidence.edits)) return convincing;
  // Beside a clear link, a line or a deleted file that turns up days later is more likely to be someone else's.
  const isSoon = ([{ authorTime }, [edit]]: [Commit, EditHashes[]]): boolean =>
    authorTime < (edit?.at ?? evidence.began) + DAY_SECONDS;
  return others.filter((each) => convincing.length === 0 || convincing.includes(each) || isSoon(each));
}

/** A commit can hold other work too, so undoing most of it need not undo these edits. */
function fateOfEdits(edits: EditHashes[], found: CommitFate): CommitFate {
  const { revertedBy, mergedAs } = found;
  const undone = revertedBy?.files ?? [];
  return mergedAs && undone.length > 0 && !edits.some(({ file }) => undone.includes(file))
    ? { fate: 'merged', mergedAs }
    : found;
}

/** The task's own commits decide, and it shipped if any of them did. Otherwise most of its edited files decide. */
function decideFate(own: LinkedCommit[], byEdits: { link: LinkedCommit; files: number }[]): Fate {
  // Taking back its own commit is not shipping.
  const work = own.filter(({ key }) => !own.some(({ reverted_by }) => reverted_by === key));
  const fate = (['merged', 'reverted', 'unmerged'] as const).find((each) => work.some((link) => link.fate === each));
  if (fate) return fate;
  const known = [...groupBy(byEdits, ({ link }) => link.fate)].filter(([each]) => each !== 'unknown');
  return known.length === 0 ? 'unknown' : argMax(known, ([, links]) => sumOf(links, ({ files }) => files))[0];
}

/** Links a task to commits by the log's own evidence, and says what became of them. */
export function linkTask(evidence: GitEvidence, history: History, fates: CommitFates): TaskShipping {
  const made = withoutAmended(evidence.commits).map((logged) => {
    const commit = findOwnCommit(logged, evidence, history);
    const link = commit
      ? toLink('commit', logged.hash, commit, fates.of(commit))
      : linkLostCommit(logged, evidence, history, fates);
    return { commit, link };
  });
  const ownAndMerged = made.flatMap(({ commit }) => (commit ? [commit, fates.of(commit).mergedAs ?? commit] : []));
  const known = new Set(made.flatMap(({ link }) => [link.merged_as, link.commit]));
  const byEdits = findCommitsShowingEdits(evidence, ownAndMerged, history)
    .map(([commit, edits]) => ({
      link: toLink('edits', undefined, commit, fateOfEdits(edits, fates.of(commit))),
      files: countFiles(edits),
    }))
    .filter(({ link }) => !known.has(link.commit));
  // If a logged commit is gone but another commit has the task's edits, that is taken to be the same work.
  const own = made
    .filter(({ commit, link }) => commit || link.fate !== 'unknown' || byEdits.length === 0)
    .map(({ link }) => link);
  const distinct = own.filter(({ key }, at) => key === null || own.findLastIndex((each) => each.key === key) === at);
  return { fate: decideFate(distinct, byEdits), commits: [...distinct, ...byEdits.map(({ link }) => link)] };
}
