import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../base/group.ts';
import { asText, type JsonObject } from '../../base/json.ts';
import { getOrCompute } from '../../base/once.ts';
import { DAY_MS } from '../../base/time.ts';
import { isFile, listedFolders, listFolderPaths, pathInHome } from '../folders.ts';
import type { EnvironmentVariables, LogFolder } from '../format.ts';
import { findInFirstRecords } from '../input/records.ts';
import { createSubAgentLogFinder, type SessionAndParentIds } from '../sub-agent-files.ts';
import { extractSessionMeta, findParentThreadId } from './items.ts';

const DAY_FOLDER_REGEX = /[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/;
const ROLLOUT_NAME_REGEX = /\.jsonl(?:\.zst|\.gz)?$/;
/** The file that a revert starts is named after the thread and then after itself. */
const REVERTED_NAME_REGEX = /([0-9a-f-]{36})_([0-9a-f-]{36})\.jsonl(?:\.zst|\.gz)?$/;

export function codexHomeFolders(environment: EnvironmentVariables): string[] {
  return listedFolders(environment, 'CODEX_HOME') ?? [pathInHome(environment, '.codex')];
}

export function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  return codexHomeFolders(environment).map((path) => ({
    agent: 'codex',
    path,
    logPaths: () => listFolderPaths(path, /^(?:archived_)?sessions$/),
  }));
}

/** Whether this is a compressed copy of a plain log. When both exist, Codex reads the plain one. */
export function isAuxiliaryFile(path: string): boolean {
  return path.endsWith('.jsonl.zst') && isFile(path.replace(/\.zst$/, ''));
}

/** The id by which a later file's `history_base` names this one, or null for a thread's first file. */
export function rolloutIdOf(path: string): string | null {
  return REVERTED_NAME_REGEX.exec(basename(path))?.[2] ?? null;
}

export function readSessionMeta(path: string): JsonObject | null {
  return findInFirstRecords(path, extractSessionMeta);
}

function readSessionAndParentIds(path: string): SessionAndParentIds | null {
  const meta = isAuxiliaryFile(path) ? null : readSessionMeta(path);
  return meta && { id: asText(meta.id), parentId: findParentThreadId(meta) };
}

/** Finds a thread's later files, which reverts started, and then its sub-agents' logs. */
export function relatedFileFinder(): (path: string) => string[] {
  const foldersOfRoot = new Map<string, string[]>();
  const revertsOfRoot = new Map<string, Map<string | undefined, string[]>>();
  const numberedEntries = (folder: string): string[] => listFolderPaths(folder, /^\d+$/);
  const rootOf = (path: string): string => dirname(path).replace(DAY_FOLDER_REGEX, '');
  const foldersUnder = (root: string): string[] =>
    getOrCompute(foldersOfRoot, root, () => [
      root,
      ...numberedEntries(root).flatMap(numberedEntries).flatMap(numberedEntries),
    ]);
  const findLaterFiles = (path: string): string[] => {
    const root = rootOf(path);
    const reverts = getOrCompute(revertsOfRoot, root, () =>
      groupBy(
        foldersUnder(root).flatMap((folder) => listFolderPaths(folder, REVERTED_NAME_REGEX)),
        (file) => REVERTED_NAME_REGEX.exec(file)?.[1],
      ),
    );
    const all = reverts.size === 0 ? [] : (reverts.get(asText(readSessionMeta(path)?.id)) ?? []);
    // File names have the local time, which can go backwards. Rollout ids start with the time in UTC.
    const order = (file: string): string => rolloutIdOf(file) ?? '';
    return all
      .filter((file) => order(file) > order(path) && !isAuxiliaryFile(file))
      .sort((a, b) => (order(a) < order(b) ? -1 : 1));
  };
  // A sub-agent log is in the folder of the day it started, which can be any day on which its parent was active.
  const findSubAgentLogs = createSubAgentLogFinder(ROLLOUT_NAME_REGEX, readSessionAndParentIds, (path) => {
    const [folder, root] = [dirname(path), rootOf(path)];
    if (root === folder) return [folder];
    const written = statSync(findLaterFiles(path).at(-1) ?? path).mtimeMs;
    const last = join(root, ...new Date(written + DAY_MS).toISOString().slice(0, 10).split('-'));
    return foldersUnder(root).filter((day) => day === folder || (day > folder && day <= last));
  });
  return (path) => [...findLaterFiles(path), ...findSubAgentLogs(path)];
}
