import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { causeOf } from '../base/errors.ts';
import { holdsWorktrees } from '../session/project.ts';
import { inHome, pathsIn } from '../sources/folders.ts';
import type { Environment } from '../sources/format.ts';
import { type FolderNote, FolderNotes } from './folder-notes.ts';
import { dataFolder, projectSettingsFile, SETTINGS_FILE, userSettingsFile } from './locations.ts';
import { mainCheckout, originOf, realPathOf, repositoryRoot } from './repository.ts';
import type { SettingsLayer } from './schema.ts';
import { fileLayer } from './settings.ts';

/** The settings of a project that go with its sessions, wherever obs is run. */
export const SESSION_KEYS = [
  'weights',
  'baselines',
  'antipatterns',
  'custom_rules',
  'exemplars',
  'assertions',
  'project_aliases',
] as const;

export interface FolderFacts extends Pick<FolderNote, 'root' | 'isRoot' | 'origin'> {
  settings: SettingsLayer;
}

export interface SessionPlace {
  project_path: string | null;
  /** The transcript. */
  source?: string | null;
}

/** Merely looking at a Windows network path would contact its host. */
export function isLocalPath(path: string | null | undefined): path is string {
  return typeof path === 'string' && isAbsolute(path) && !/^[\\/]{2}/.test(path);
}

/**
 * Finds the repository and the settings of each folder once. Checkouts are moved and deleted, and a settings file can be
 * broken for a while, so the last good answer is kept in the data folder.
 */
export class ProjectFolders {
  private readonly env: Environment;
  private readonly remembers: boolean;
  private readonly warn: (message: string) => void;
  private readonly notes: FolderNotes;
  private readonly known: Map<string | null, FolderFacts> = new Map();
  private readonly layers: Map<string, SettingsLayer | null> = new Map();

  constructor(env: Environment, remembers: boolean, warn: (message: string) => void) {
    this.env = env;
    this.notes = new FolderNotes(dataFolder(env));
    this.remembers = remembers;
    this.warn = warn;
  }

  /** Where the log names no folder of this machine, a transcript that is kept in a repository belongs to that. */
  of({ project_path, source }: SessionPlace): FolderFacts {
    const own = this.at(isLocalPath(project_path) ? project_path : null);
    if (own.root !== null || !isLocalPath(source) || own.settings !== this.at(null).settings) return own;
    const beside = this.at(dirname(source));
    return beside.root === null ? own : { ...beside, isRoot: true };
  }

  forget({ project_path, source }: SessionPlace): void {
    for (const folder of [project_path, source && dirname(source)]) if (folder) this.notes.remove(folder);
  }

  private at(folder: string | null): FolderFacts {
    const facts = this.known.get(folder) ?? (folder === null ? this.anywhere() : this.lookedUp(folder));
    this.known.set(folder, facts);
    return facts;
  }

  /** A settings file in the home folder is the user's own, and so reaches the folders outside it too. */
  private anywhere(): FolderFacts {
    return { root: null, isRoot: false, origin: null, settings: this.layerIn(inHome(this.env, SETTINGS_FILE)) ?? {} };
  }

  private lookedUp(folder: string): FolderFacts {
    const earlier = this.notes.read(folder);
    const note = existsSync(folder) || !earlier ? this.noteOn(folder, earlier) : this.noteOnGone(earlier);
    if (this.remembers && (earlier ?? note.root ?? note.settings)) this.notes.write(folder, note);
    return { ...note, settings: note.settings ?? this.at(null).settings };
  }

  /** A subfolder or a worktree that is gone follows its repository, for as long as that is there. */
  private noteOnGone(earlier: FolderNote): FolderNote {
    const { root, isRoot } = earlier;
    return root !== null && existsSync(join(root, '.git')) ? { ...this.noteOn(root, earlier), isRoot } : earlier;
  }

  private noteOn(folder: string, earlier: FolderNote | null): FolderNote {
    const { real, checkout, file } = this.placeOf(folder);
    const root = checkout && realPathOf(mainCheckout(checkout));
    const settings = file === null ? null : (this.layerIn(file) ?? earlier?.settings ?? null);
    return { root, isRoot: root === real, origin: root && originOf(root), settings };
  }

  private placeOf(folder: string): { real: string; checkout: string | null; file: string | null } {
    try {
      const real = realPathOf(folder);
      const worktree = holdsWorktrees(folder)
        ? pathsIn(real).find((path) => existsSync(join(path, '.git')))
        : undefined;
      const checkout = repositoryRoot(worktree ?? real, this.env);
      const file = projectSettingsFile(worktree && checkout ? mainCheckout(checkout) : real);
      const owner = file && repositoryRoot(dirname(file), this.env);
      const isOuterRepositorys = owner && checkout && mainCheckout(owner) !== mainCheckout(checkout);
      return { real, checkout, file: isOuterRepositorys ? null : file };
    } catch {
      // A log can name any text as its folder.
      return { real: folder, checkout: null, file: null };
    }
  }

  /** Null for a file that cannot be used. That stops commands in its own project, and no others. */
  private layerIn(file: string): SettingsLayer | null {
    if (file === userSettingsFile(this.env)) return {};
    try {
      if (!this.layers.has(file)) {
        const layer = fileLayer(file);
        this.layers.set(
          file,
          Object.fromEntries(SESSION_KEYS.flatMap((key) => (layer[key] ? [[key, layer[key]]] : []))),
        );
      }
    } catch (error) {
      this.layers.set(file, null);
      this.warn(`${causeOf(error)}; that project's sessions keep the settings that it last had`);
    }
    return this.layers.get(file) ?? null;
  }
}
