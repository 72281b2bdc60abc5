import { digest } from '../base/digest.ts';
import { addToGroup, groupBy } from '../base/group.ts';
import { folderKey, folderKeyOnWindows, isWindowsFolder } from '../session/folder-spelling.ts';
import {
  hashRemote,
  isHashedRemote,
  isNameOfRemote,
  isSameRemote,
  namesOfRemote,
  type Remote,
  splitRemote,
} from '../session/remote.ts';

/** What is known about a session's project before it is compared with the others. */
export interface ProjectEvidence {
  name: string;
  /** The user chose the name, so it is never changed. */
  isAlias: boolean;
  folder: string | null;
  remote: Remote | null;
}

/** The parts of a name that had to be made longer, such as `town/api`. */
export interface QualifiedName {
  shortName: string;
  remote: Remote;
}

function hashedParts(remote: Remote): ReturnType<typeof splitRemote> {
  return splitRemote(hashRemote(remote));
}

/** Prefers a spelling that other sessions have too, then mixed case, which a shell or editor is least likely to make. */
function pickSpelling(spellings: string[], usedElsewhere: Set<string>): string {
  const rank = (name: string): number =>
    (usedElsewhere.has(name) ? 0 : 3) + (name === name.toLowerCase() ? 1 : name === name.toUpperCase() ? 2 : 0);
  return [...new Set(spellings)].sort().sort((a, b) => rank(a) - rank(b))[0] as string;
}

/**
 * Gives each project one name. Spellings of a Windows folder or of a remote share a name, and repositories that share a
 * name are told apart by their remotes. The result does not depend on the order or the number of the sessions.
 */
export class ProjectNames {
  private readonly remotesByPath: Map<string, Remote[]>;
  private readonly remotesByQualifiedName: Map<string, Remote[]> = new Map();
  private readonly windowsFolders: Set<string>;
  private readonly windowsSpellings: Map<string, string>;
  private readonly remoteSpellings: Map<string, string>;
  private readonly remotesByName: Map<string, Remote[]> = new Map();
  private readonly qualified: Map<string, QualifiedName> = new Map();
  private readonly known: string[];

  constructor(all: ProjectEvidence[]) {
    const own = all.filter(({ isAlias }) => !isAlias);
    // Readable remotes come first, so that one of them stands for its hashed form.
    const remotes = [...new Set(all.flatMap(({ remote }) => remote ?? []))]
      .sort()
      .sort((a, b) => Number(isHashedRemote(a)) - Number(isHashedRemote(b)));
    this.remotesByPath = groupBy(remotes, (remote) => hashedParts(remote).path);
    for (const remote of new Set(remotes.map((each) => this.mainForm(each))))
      for (const name of namesOfRemote(remote)) addToGroup(this.remotesByQualifiedName, name, remote);

    const folders = own.flatMap(({ folder }) => folder ?? []);
    this.windowsFolders = new Set(folders.filter(isWindowsFolder).map(folderKey));
    this.windowsSpellings = this.pickSpellings(
      own,
      (each) => this.windowsKey(each),
      ({ name }) => name,
    );
    this.remoteSpellings = this.pickSpellings(
      own,
      (each) => this.remoteKey(each),
      (each) => this.windowsSpelling(each),
    );
    for (const [name, group] of groupBy(own, (each) => this.spelling(each)))
      this.remotesByName.set(name, [...new Set(group.flatMap(({ remote }) => (remote ? this.mainForm(remote) : [])))]);
    this.known = [...new Set(all.map((each) => this.nameOf(each)))].sort();
  }

  nameOf(evidence: ProjectEvidence): string {
    if (evidence.isAlias) return evidence.name;
    const shortName = this.spelling(evidence);
    const remotes = this.remotesByName.get(shortName) ?? [];
    const remote = evidence.remote ? this.mainForm(evidence.remote) : this.remoteNamedByFolder(evidence, remotes);
    if (remote === null || remotes.every((each) => each === remote)) return shortName;
    const name = this.qualify(shortName, remote);
    if (!this.qualified.has(name)) this.qualified.set(name, { shortName, remote });
    return name;
  }

  partsOf(name: string): QualifiedName | undefined {
    return this.qualified.get(name);
  }

  /** Whether a user who types `wanted` means this project: by its name, its short name or its remote. */
  isCalled(name: string, wanted: string): boolean {
    const parts = this.qualified.get(name);
    if ([name, parts?.shortName].some((each) => each?.toLowerCase() === wanted.toLowerCase())) return true;
    const [remote, other] = parts ? [parts.remote] : (this.remotesByName.get(name) ?? []);
    return remote !== undefined && other === undefined && isNameOfRemote(wanted, remote);
  }

  /** The names of all the projects that were given to the constructor. */
  list(): string[] {
    return this.known;
  }

  /** The one form that stands for a remote with and without its host, readable or hashed. */
  private mainForm(remote: Remote): Remote {
    const { host, path } = hashedParts(remote);
    const same = this.remotesByPath.get(path) ?? [];
    const hosted = same.filter((each) => splitRemote(each).host !== null);
    const onHost = (wanted: string | null): Remote | undefined =>
      same.find((each) => hashedParts(each).host === wanted);
    if (host !== null) return (hosted.length > 0 ? onHost(host) : same[0]) ?? remote;
    const [first] = hosted;
    if (first && hosted.every((each) => isSameRemote(each, first))) return first;
    // Copilot logs `owner/name` without a host, for repositories on GitHub.
    return onHost(hashedParts('github.com:').host) ?? onHost(null) ?? remote;
  }

  private windowsKey({ name, folder }: ProjectEvidence): string | null {
    const isOnWindows = folder && (isWindowsFolder(folder) || this.windowsFolders.has(folderKeyOnWindows(folder)));
    return isOnWindows ? name.toLowerCase() : null;
  }

  private remoteKey({ name, remote }: ProjectEvidence): string | null {
    return remote && `${this.mainForm(remote)} ${name.toLowerCase()}`;
  }

  private pickSpellings(
    all: ProjectEvidence[],
    keyOf: (each: ProjectEvidence) => string | null,
    nameOf: (each: ProjectEvidence) => string,
  ): Map<string, string> {
    const groups = groupBy(all, keyOf);
    const usedElsewhere = new Set(groups.get(null)?.map(nameOf));
    return new Map(
      [...groups].flatMap(([key, group]) => (key ? [[key, pickSpelling(group.map(nameOf), usedElsewhere)]] : [])),
    );
  }

  private windowsSpelling(evidence: ProjectEvidence): string {
    return this.windowsSpellings.get(this.windowsKey(evidence) ?? '') ?? evidence.name;
  }

  private spelling(evidence: ProjectEvidence): string {
    return this.remoteSpellings.get(this.remoteKey(evidence) ?? '') ?? this.windowsSpelling(evidence);
  }

  /** Clones are often kept under their owner's name, as in `~/code/town/api`. */
  private remoteNamedByFolder({ folder }: ProjectEvidence, remotes: Remote[]): Remote | null {
    const path = folderKey(folder ?? '').toLowerCase();
    const [only, other] = remotes.filter((remote) => namesOfRemote(remote).some((name) => path.endsWith(`/${name}`)));
    return other === undefined ? (only ?? null) : null;
  }

  /** The shortest of the remote's names that no other remote has. */
  private qualify(shortName: string, remote: Remote): string {
    const names = namesOfRemote(remote);
    if (isHashedRemote(remote) || names.length === 0) return `${digest(hashRemote(remote)).slice(0, 6)}/${shortName}`;
    const isOwn = (name: string): boolean =>
      (this.remotesByQualifiedName.get(name) ?? []).every((each) => each === remote);
    return names.find(isOwn) ?? (names.at(-1) as string);
  }
}
