import { existsSync, rmSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { digest } from '../base/digest.ts';
import { causeOf } from '../base/errors.ts';
import { asObject, asString, parseJson } from '../base/json.ts';
import { holdsWorktrees } from '../session/project.ts';
import { inHome, pathsIn } from '../sources/folders.ts';
import type { Environment } from '../sources/format.ts';
import { readTextFile } from '../sources/text-file.ts';
import { dataFolder, projectSettingsFile, SETTINGS_FILE, userSettingsFile } from './locations.ts';
import { mainCheckout, realPathOf, repositoryRoot } from './repository.ts';
import { type SettingsLayer, settingsSchema } from './schema.ts';
import { fileLayer } from './settings.ts';
import { writePrivate } from './write-file.ts';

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

/** What this machine knows of a folder in which sessions ran. */
export interface FolderFacts {
  /** The main checkout of the repository that it lies in. */
  root: string | null;
  /** Whether the folder is that checkout's top folder. */
  isRoot: boolean;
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
  private readonly known: Map<string | null, FolderFacts> = new Map();
  private readonly layers: Map<string, SettingsLayer | null> = new Map();

  constructor(env: Environment, remembers: boolean, warn: (message: string) => void) {
    this.env = env;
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
    for (const folder of [project_path, source && dirname(source)])
      if (folder) rmSync(this.noteOn(folder), { force: true });
  }

  private at(folder: string | null): FolderFacts {
    const facts = this.known.get(folder) ?? (folder === null ? this.anywhere() : this.lookedUp(folder));
    this.known.set(folder, facts);
    return facts;
  }

  /** A settings file in the home folder is the user's own, and so reaches the folders outside it too. */
  private anywhere(): FolderFacts {
    return { root: null, isRoot: false, settings: this.layerIn(inHome(this.env, SETTINGS_FILE)) ?? {} };
  }

  private lookedUp(folder: string): FolderFacts {
    const path = this.noteOn(folder);
    const noted = existsSync(path) ? readTextFile(path) : null;
    const remembered = (): FolderFacts | null => {
      const { root, isRoot, settings } = asObject(parseJson(noted ?? ''));
      const { data } = settingsSchema.safeParse(settings);
      return data ? { root: asString(root), isRoot: isRoot === true, settings: data } : null;
    };
    const earlier = existsSync(folder) ? null : remembered();
    // A subfolder or a worktree that is gone follows the settings of its repository, for as long as that is there.
    const root = earlier?.root && existsSync(join(earlier.root, '.git')) ? earlier.root : null;
    if (earlier && root === null) return earlier;

    const { file, ...place } = root === null ? this.placeOf(folder) : { ...this.placeOf(root), isRoot: false };
    const layer = file === null ? this.at(null).settings : this.layerIn(file);
    const facts = { ...place, settings: layer ?? remembered()?.settings ?? {} };
    const text = JSON.stringify(file === null ? { ...facts, settings: {} } : facts);
    const isWorthKeeping = noted !== null || file !== null || (place.root !== null && !place.isRoot);
    if (this.remembers && isWorthKeeping && text !== noted) writePrivate(path, text);
    return facts;
  }

  private placeOf(folder: string): Omit<FolderFacts, 'settings'> & { file: string | null } {
    try {
      const real = realPathOf(folder);
      const worktree = holdsWorktrees(folder)
        ? pathsIn(real).find((path) => existsSync(join(path, '.git')))
        : undefined;
      const checkout = repositoryRoot(worktree ?? real, this.env);
      const root = checkout && realPathOf(mainCheckout(checkout));
      return { root, isRoot: root === real, file: projectSettingsFile(worktree && root ? root : real) };
    } catch {
      // A log can name any text as its folder.
      return { root: null, isRoot: false, file: null };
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

  private noteOn(folder: string): string {
    return join(dataFolder(this.env), 'folders', `${digest(folder)}.json`);
  }
}
