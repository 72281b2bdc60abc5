/** A commit that a step made. Times are seconds since the epoch. */
export interface LoggedCommit {
  line: number;
  log?: string;
  /** As git printed it. A quiet commit has none. */
  hash?: string;
  /** A hash of the message's first line. */
  subject?: string;
  /** The files, insertions and deletions that git reported. */
  stat?: [number, number, number];
  /** When the step began and ended. */
  from?: number;
  until?: number;
  /** It replaced the commit before it. */
  amends?: true;
}

/** `write` set the whole file, so some of its lines may have been there before. */
export const EDIT_MODES = ['add', 'write', 'remove', 'delete'] as const;

/** A sample of what one turn did to one file. */
export interface EditHashes {
  file: string;
  mode: (typeof EDIT_MODES)[number];
  /** The hashes of some lines, in hexadecimal with spaces between them. */
  lines: string;
  at?: number;
}

/** What links a task to commits. */
export interface GitEvidence {
  commits: LoggedCommit[];
  edits: EditHashes[];
  /** When the task began, in seconds. It stands in for the times that a log lacks. */
  began: number;
}

/** `unknown` means that there is no trace of the work, or no repository to look in. */
export const FATES = ['merged', 'reverted', 'unmerged', 'unknown'] as const;
export type Fate = (typeof FATES)[number];

export interface LinkedCommit {
  /** Null if neither the log nor the repository gives it. */
  commit: string | null;
  /** Whether the task made the commit, or its edits show in it. */
  link: 'commit' | 'edits';
  fate: Fate;
  /** The commit on the default branch that holds the change, if that is another one. */
  merged_as?: string;
  reverted_by?: string;
  /** The same for a commit and its rebased or amended versions, so that they count once. */
  key: string | null;
}

export interface TaskShipping {
  fate: Fate;
  commits: LinkedCommit[];
}

/** Leaves out each commit that was amended. The amended commit keeps the author time, and by default the subject. */
export function withoutAmended(commits: LoggedCommit[]): LoggedCommit[] {
  const kept: LoggedCommit[] = [];
  for (const commit of commits) {
    const replaced = commit.amends ? kept.pop() : undefined;
    kept.push(replaced ? { ...commit, subject: commit.subject ?? replaced.subject, from: replaced.from } : commit);
  }
  return kept;
}

export function unknownCommit({ hash }: Pick<LoggedCommit, 'hash'>): LinkedCommit {
  return { commit: hash ?? null, link: 'commit', fate: 'unknown', key: hash ?? null };
}
