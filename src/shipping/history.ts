import { addToGroup, groupBy } from '../base/group.ts';
import { getOrCompute } from '../base/once.ts';
import { bareSubject, hashSubject } from './hashes.ts';
import type { Patch, PatchLine, Side } from './patch.ts';

/** Times are seconds since the epoch. */
export interface GitCommit {
  hash: string;
  parents: string[];
  authorTime: number;
  commitTime: number;
  message: string;
}

export interface Commit extends GitCommit {
  subject: string;
  /** Its position in the history. A commit comes after its parents. */
  order: number;
  /** `dangling` commits are in the repository, but no branch has them. */
  place: 'default branch' | 'other branch' | 'dangling';
  /** The hashes of the names of the files that it changed. */
  files: string[];
  /** Read only for the commits that touch a file of interest, if the repository has their content. */
  patch?: Patch;
}

/** What git gave for one repository. */
export interface HistoryInputs {
  /** The commits of all branches since the earliest work, children first. */
  reachable: GitCommit[];
  /** The commits that logs name by hash, whether or not a branch has them. */
  named: Map<string, GitCommit>;
  defaultTips: string[];
  /** By the number of the pull request, where the repository has such refs. */
  pullRequestTips: Map<string, string>;
}

/** A shorter line, such as "Fix tests", could be the subject of any commit. */
const MIN_MENTIONED_SUBJECT_LENGTH = 20;
const MENTIONED_HASH_REGEX = /(?:^commit |cherry picked from commit )([0-9a-f]{7})/gm;
const REVERTED_HASH_REGEX = /This reverts commit ([0-9a-f]{7})/g;

/** A repository's recent commits, with the lookups that find what became of one. */
export class History {
  /** Oldest first. */
  readonly commits: Commit[];
  /** False if some of the period's commits are missing, as in a shallow clone. */
  isComplete: boolean = true;
  private readonly byHash: Map<string, Commit>;
  private readonly byLoggedHash: Map<string, Commit | undefined>;
  private readonly byAuthorTime: Map<number, Commit[]>;
  private readonly bySubject: Map<string, Commit[]>;
  private readonly byFile: Map<string, Commit[]> = new Map();
  private readonly byLine: Map<string, Map<number, Commit[]>> = new Map();
  private readonly unreadByFile: Map<string, Commit[]> = new Map();
  private readonly children: Map<string, Commit[]> = new Map();
  /** The commits of the default branch that mention a subject, or the start of a hash. */
  private readonly mentions: Map<string, Commit[]> = new Map();
  private readonly reverts: Map<string, Commit[]> = new Map();
  private readonly squashes: Map<Commit, Commit> = new Map();

  constructor({ reachable, named, defaultTips, pullRequestTips }: HistoryInputs) {
    const listed = new Set(reachable.map(({ hash }) => hash));
    const dangling = new Map([...named.values()].flatMap((each) => (listed.has(each.hash) ? [] : [[each.hash, each]])));
    this.commits = [...reachable, ...dangling.values()].reverse().map((commit, order) => ({
      ...commit,
      subject: hashSubject(commit.message.split('\n', 1)[0] ?? ''),
      order,
      place: listed.has(commit.hash) ? 'other branch' : 'dangling',
      files: [],
    }));
    this.byHash = new Map(this.commits.map((commit) => [commit.hash, commit]));
    this.byLoggedHash = new Map(Array.from(named, ([logged, { hash }]) => [logged, this.byHash.get(hash)]));
    this.byAuthorTime = groupBy(this.commits, ({ authorTime }) => authorTime);
    this.bySubject = groupBy(this.commits, ({ subject }) => subject);
    for (const commit of this.ancestorsOf(defaultTips)) commit.place = 'default branch';
    for (const commit of this.commits) this.addLookups(commit, pullRequestTips);
    for (const merge of this.commits.filter((each) => each.parents.length > 1 && this.revertsOf(each).length > 0)) {
      const before = this.ancestorsOf(merge.parents.slice(0, 1));
      for (const { hash } of this.ancestorsOf(merge.parents.slice(1), (each) => !before.has(each)))
        for (const revert of this.revertsOf(merge)) addToGroup(this.reverts, hash.slice(0, 7), revert);
    }
  }

  private addLookups(commit: Commit, pullRequestTips: Map<string, string>): void {
    const { message, parents } = commit;
    for (const parent of parents) addToGroup(this.children, parent, commit);
    for (const [, hash = ''] of message.matchAll(REVERTED_HASH_REGEX)) addToGroup(this.reverts, hash, commit);
    if (commit.place !== 'default branch' || parents.length > 1) return;
    for (const [, hash] of message.matchAll(MENTIONED_HASH_REGEX)) addToGroup(this.mentions, `hash ${hash}`, commit);
    for (const line of message.split('\n'))
      if (bareSubject(line).length >= MIN_MENTIONED_SUBJECT_LENGTH)
        addToGroup(this.mentions, hashSubject(line), commit);
    const tip = pullRequestTips.get(/^.* \(#(\d+)\)(?:\n|$)/.exec(message)?.[1] ?? '');
    for (const each of this.ancestorsOf(tip ? [tip] : [], ({ place }) => place !== 'default branch'))
      getOrCompute(this.squashes, each, () => commit);
  }

  /** Includes the commits themselves. The search stops at those that fail `isWanted`. */
  private ancestorsOf(hashes: string[], isWanted: (commit: Commit) => boolean = () => true): Set<Commit> {
    const lookUp = (names: string[]): Commit[] => names.flatMap((hash) => this.byHash.get(hash) ?? []).filter(isWanted);
    const found = new Set(lookUp(hashes));
    for (const { parents } of found) for (const parent of lookUp(parents)) found.add(parent);
    return found;
  }

  /** Call this for each commit in order. */
  setFiles(commit: Commit, files: string[]): void {
    commit.files = [...new Set(files)];
    for (const file of commit.files) addToGroup(this.byFile, file, commit);
  }

  named(loggedHash: string | undefined): Commit | undefined {
    return this.byLoggedHash.get(loggedHash ?? '');
  }

  authoredAt(time: number): Commit[] {
    return this.byAuthorTime.get(time) ?? [];
  }

  withSubject(subject: string | undefined): Commit[] {
    return this.bySubject.get(subject ?? '') ?? [];
  }

  touching(file: string): Commit[] {
    return this.byFile.get(file) ?? [];
  }

  /** The commits that add or remove any of these lines, oldest first. Call it only after all patches are read. */
  withAnyLine(side: Side, lines: PatchLine[]): Commit[] {
    const indexOf = (file: string): Map<number, Commit[]> =>
      getOrCompute(this.byLine, `${side} ${file}`, () => {
        const index = new Map<number, Commit[]>();
        for (const commit of this.touching(file))
          for (const hash of commit.patch?.files.get(file)?.[side] ?? []) addToGroup(index, hash, commit);
        return index;
      });
    return [...new Set(lines.flatMap(([file, hash]) => indexOf(file).get(hash) ?? []))].sort(
      (a, b) => a.order - b.order,
    );
  }

  /** The commits that touch this file, and whose content could not be read. */
  unreadTouching(file: string): Commit[] {
    return getOrCompute(this.unreadByFile, file, () => this.touching(file).filter(({ patch }) => !patch));
  }

  childrenOf({ hash }: Commit): Commit[] {
    return this.children.get(hash) ?? [];
  }

  mentioningHash(hash: string | undefined): Commit[] {
    return this.mentions.get(`hash ${hash?.slice(0, 7)}`) ?? [];
  }

  mentioningSubject(subject: string | undefined): Commit[] {
    return this.mentions.get(subject ?? '') ?? [];
  }

  /** The commits whose message says that they revert this one, or the merge that brought it in. */
  revertsOf({ hash }: Pick<Commit, 'hash'>): Commit[] {
    return this.reverts.get(hash.slice(0, 7)) ?? [];
  }

  /** The commit that a pull request with this commit was squashed into. */
  squashOf(commit: Commit): Commit | undefined {
    return this.squashes.get(commit);
  }
}
