import { existsSync } from 'node:fs';
import { dirname, isAbsolute, join } from 'node:path';
import { errorMessageOf } from '../base/errors.ts';
import { isWorktreeParent } from '../session/project.ts';
import { listFolderPaths, pathInHome } from '../sources/folders.ts';
import type { EnvironmentVariables } from '../sources/format.ts';
import { FolderCache, type FolderCacheEntry } from './folder-cache.ts';
import { dataFolder, findProjectSettingsFile, SETTINGS_FILE_NAME, userSettingsFile } from './locations.ts';
import { isInside, mainCheckout, readRemotes, realPathOf, repositoryRoot } from './repository.ts';
import type { SettingsLayer } from './schema.ts';
import { readSettingsLayer } from './settings.ts';

/** The project settings that apply to the project's sessions, wherever obs is run. */
export const PER_PROJECT_SETTING_KEYS = [
  'weights',
  'baselines',
  'antipatterns',
  'custom_rules',
  'exemplars',
  'assertions',
  'project_aliases',
] as const;

export interface FolderInfo extends Omit<InspectedFolder, 'settings'> {
  settings: SettingsLayer;
}

interface InspectedFolder extends FolderCacheEntry {
  settingsFile: string | null;
}

export interface SessionLocation {
  project_path: string | null;
  /** The transcript's path. */
  source?: string | null;
}

/** True for an absolute path, except a Windows network path: even checking that one exists contacts its host. */
export function isLocalPath(path: string | null | undefined): path is string {
  return typeof path === 'string' && isAbsolute(path) && !/^[\\/]{2}/.test(path);
}

/** A removed worktree can leave its folder behind, with ignored files in it. */
function isGone(folder: string, { root, isRoot }: FolderCacheEntry, env: EnvironmentVariables): boolean {
  if (!existsSync(folder)) return true;
  const real = realPathOf(folder);
  return root !== null && !isRoot && !isInside(real, root) && repositoryRoot(real, env) === null;
}

/**
 * Looks up each folder's repository and settings once. The last good result is cached in the data folder, because
 * checkouts get moved or deleted and a settings file can be temporarily broken.
 */
export class ProjectFolders {
  private readonly env: EnvironmentVariables;
  private readonly savesToDisk: boolean;
  private readonly warn: (message: string) => void;
  private readonly cache: FolderCache;
  private readonly infoByFolder: Map<string | null, FolderInfo> = new Map();
  private readonly layers: Map<string, SettingsLayer | null> = new Map();
  /** The warnings that are not yet given, by settings file. */
  private readonly pendingWarnings: Map<string, string> = new Map();
  private isQuiet: boolean = false;

  constructor(env: EnvironmentVariables, savesToDisk: boolean, warn: (message: string) => void) {
    this.env = env;
    this.cache = new FolderCache(dataFolder(env));
    this.savesToDisk = savesToDisk;
    this.warn = warn;
  }

  /**
   * If the log's folder has no repository or settings on this machine, falls back to the repository that contains the
   * transcript.
   */
  forSession({ project_path, source }: SessionLocation): FolderInfo {
    const logFolder = this.forFolder(isLocalPath(project_path) ? project_path : null);
    if (logFolder.root !== null || !isLocalPath(source) || logFolder.settings !== this.forFolder(null).settings)
      return logFolder;
    const transcriptFolder = this.forFolder(dirname(source));
    return transcriptFolder.root === null ? logFolder : { ...transcriptFolder, isRoot: true };
  }

  /** For looking at projects that the command is not about. Their warnings wait until they are looked up again. */
  withoutWarnings<Result>(look: () => Result): Result {
    const wasQuiet = this.isQuiet;
    this.isQuiet = true;
    try {
      return look();
    } finally {
      this.isQuiet = wasQuiet;
    }
  }

  forget({ project_path, source }: SessionLocation): void {
    for (const folder of [project_path, source && dirname(source)]) if (folder) this.cache.remove(folder);
  }

  private forFolder(folder: string | null): FolderInfo {
    const info = this.infoByFolder.get(folder) ?? (folder === null ? this.defaultInfo() : this.inspectAndCache(folder));
    this.infoByFolder.set(folder, info);
    const file = info.settingsFile ?? '';
    const warning = this.isQuiet ? undefined : this.pendingWarnings.get(file);
    if (warning && this.pendingWarnings.delete(file)) this.warn(warning);
    return info;
  }

  /** A settings file in the home folder is the user's own, so it also applies to folders outside the home folder. */
  private defaultInfo(): FolderInfo {
    const settingsFile = pathInHome(this.env, SETTINGS_FILE_NAME);
    return {
      root: null,
      isRoot: false,
      origin: null,
      settings: this.readProjectSettings(settingsFile) ?? {},
      settingsFile,
    };
  }

  private inspectAndCache(folder: string): FolderInfo {
    const cached = this.cache.read(folder);
    const { settingsFile, ...entry } =
      cached && isGone(folder, cached, this.env)
        ? this.inspectDeletedFolder(cached)
        : this.inspectFolder(folder, cached);
    if (this.savesToDisk && (cached ?? entry.root ?? entry.settings)) this.cache.write(folder, entry);
    const fallback = entry.settings ? null : this.forFolder(null);
    return {
      ...entry,
      settings: entry.settings ?? fallback?.settings ?? {},
      settingsFile: settingsFile ?? fallback?.settingsFile ?? null,
    };
  }

  /** A deleted subfolder or worktree uses its repository's current settings, as long as the repository exists. */
  private inspectDeletedFolder(cached: FolderCacheEntry): InspectedFolder {
    const { root, isRoot } = cached;
    return root !== null && existsSync(join(root, '.git'))
      ? { ...this.inspectFolder(root, cached), isRoot }
      : { ...cached, settingsFile: null };
  }

  private inspectFolder(folder: string, cached: FolderCacheEntry | null): InspectedFolder {
    const { real, checkout, file } = this.findCheckoutAndSettings(folder);
    const root = checkout && realPathOf(mainCheckout(checkout));
    const settings = file === null ? null : (this.readProjectSettings(file) ?? cached?.settings ?? null);
    const origin = root === null ? null : (readRemotes(root).get('origin') ?? null);
    return { root, isRoot: root === real, origin, settings, settingsFile: file };
  }

  private findCheckoutAndSettings(folder: string): { real: string; checkout: string | null; file: string | null } {
    try {
      const real = realPathOf(folder);
      const worktree = isWorktreeParent(folder)
        ? listFolderPaths(real).find((path) => existsSync(join(path, '.git')))
        : undefined;
      const checkout = repositoryRoot(worktree ?? real, this.env);
      const file = findProjectSettingsFile(worktree && checkout ? mainCheckout(checkout) : real);
      const owner = file && repositoryRoot(dirname(file), this.env);
      const belongsToOuterRepository = owner && checkout && mainCheckout(owner) !== mainCheckout(checkout);
      return { real, checkout, file: belongsToOuterRepository ? null : file };
    } catch {
      // The folder comes from a log, so it may not be a valid path.
      return { real: folder, checkout: null, file: null };
    }
  }

  /** Null if the file is invalid. An invalid file stops only the commands that run in its own project. */
  private readProjectSettings(file: string): SettingsLayer | null {
    if (file === userSettingsFile(this.env)) return {};
    try {
      if (!this.layers.has(file)) {
        const layer = readSettingsLayer(file);
        this.layers.set(
          file,
          Object.fromEntries(PER_PROJECT_SETTING_KEYS.flatMap((key) => (layer[key] ? [[key, layer[key]]] : []))),
        );
      }
    } catch (error) {
      this.layers.set(file, null);
      this.pendingWarnings.set(file, `${errorMessageOf(error)}; that project's sessions keep its previous settings`);
    }
    return this.layers.get(file) ?? null;
  }
}
