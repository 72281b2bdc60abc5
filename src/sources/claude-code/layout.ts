import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../base/group.ts';
import { asNumber } from '../../base/json.ts';
import {
  createLogFolder,
  isFile,
  listedFolders,
  listFolderPaths,
  pathInHome,
  readAgentSettings,
  sessionNameOf,
} from '../folders.ts';
import type { EnvironmentVariables, LogFolder } from '../format.ts';
import { readFirstFieldValue } from '../input/records.ts';

const DEFAULT_RETENTION_DAYS = 30;
const SUB_AGENT_LOG_NAME_REGEX = /^agent-.*\.jsonl(?:\.gz|\.zst)?$/;
/** A working folder's path, with a dash for each separator. */
const PROJECT_FOLDER_NAME_REGEX = /^(?:[A-Za-z]-)?-/;
/** As deep as `subagents/workflows/<id>/`, with room to spare. */
const MAX_SUB_AGENT_FOLDER_DEPTH = 5;

export function claudeConfigFolders(environment: EnvironmentVariables): string[] {
  return listedFolders(environment, 'CLAUDE_CONFIG_DIR') ?? [pathInHome(environment, '.claude')];
}

/** The folder whose settings obs reads and changes: the first that exists, if several are listed. */
export function claudeConfigFolder(environment: EnvironmentVariables): string {
  const folders = claudeConfigFolders(environment);
  return folders.find(existsSync) ?? (folders[0] as string);
}

export function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  return claudeConfigFolders(environment).map(logFolderIn);
}

function logFolderIn(home: string): LogFolder {
  const file = join(home, 'settings.json');
  const retention: LogFolder['retention'] = () => ({
    days: asNumber(readAgentSettings(file).cleanupPeriodDays) ?? DEFAULT_RETENTION_DAYS,
    setting: `"cleanupPeriodDays" in ${file}`,
  });
  return { ...createLogFolder('claude-code', join(home, 'projects')), retention };
}

/** The session folders in a project's folder that have sub-agent logs but no transcript beside them. */
function listStraySessionFolders(project: string): string[] {
  return listFolderPaths(project, /^[^.]+$/).filter(
    (folder) => !existsSync(`${folder}.jsonl`) && existsSync(join(folder, 'subagents')),
  );
}

function listProjectFolders(projects: string): string[] {
  return listFolderPaths(projects, PROJECT_FOLDER_NAME_REGEX);
}

/** For a session's folder, its `subagents` folder, or the project folder of a worktree that sub-agents worked in. */
export function transcriptsForFolder(folder: string): string[] {
  const beside = [folder, ...(basename(folder) === 'subagents' ? [dirname(folder)] : [])].map(
    (each) => `${each}.jsonl`,
  );
  const strays = PROJECT_FOLDER_NAME_REGEX.test(basename(folder)) ? listStraySessionFolders(folder) : [];
  const projects = strays.length > 0 ? listProjectFolders(dirname(folder)) : [];
  const elsewhere = strays.flatMap(
    (stray) => projects.map((project) => join(project, `${basename(stray)}.jsonl`)).find(isFile) ?? [],
  );
  return [...beside.filter(isFile), ...elsewhere];
}

export function isAuxiliaryFile(path: string): boolean {
  return basename(dirname(path)) === 'tool-results';
}

function readSessionId(path: string): string | null {
  try {
    return readFirstFieldValue('sessionId', path);
  } catch {
    // Ignore an unreadable log here. `discover` reports it separately.
    return null;
  }
}

function findSubAgentLogsUnder(folder: string, depth: number): string[] {
  if (depth === 0 || !existsSync(folder)) return [];
  return listFolderPaths(folder, /^[^.]+$|\.jsonl/).flatMap((path) =>
    SUB_AGENT_LOG_NAME_REGEX.test(basename(path)) ? [path] : findSubAgentLogsUnder(path, depth - 1),
  );
}

/**
 * Sub-agent logs are in a folder named after the session or, in version 2.0, directly in the project's folder. A
 * sub-agent that works in a worktree has such a folder in that worktree's project folder.
 */
export function relatedFileFinder(): (path: string) => string[] {
  const looseLogs = new Map<string, Map<string | null, string[]>>();
  const strayFolders = new Map<string, Map<string, string[]>>();
  const foldersOf = (dir: string, id: string): string[] => {
    if (!PROJECT_FOLDER_NAME_REGEX.test(basename(dir))) return [join(dir, id)];
    const strays =
      strayFolders.get(dirname(dir)) ??
      groupBy(listProjectFolders(dirname(dir)).flatMap(listStraySessionFolders), (folder) => basename(folder));
    strayFolders.set(dirname(dir), strays);
    return [...new Set([join(dir, id), ...(strays.get(id) ?? [])])];
  };
  return (path: string): string[] => {
    const [dir, name] = [dirname(path), sessionNameOf(path)];
    if (name.startsWith('agent-')) return [];
    const loose = looseLogs.get(dir) ?? groupBy(listFolderPaths(dir, SUB_AGENT_LOG_NAME_REGEX), readSessionId);
    looseLogs.set(dir, loose);
    return [...new Set([name, readSessionId(path) ?? name])]
      .filter((id) => /^[^/\\.][^/\\]*$/.test(id))
      .flatMap((id) => [
        ...foldersOf(dir, id).flatMap((folder) => findSubAgentLogsUnder(folder, MAX_SUB_AGENT_FOLDER_DEPTH)),
        ...(loose.get(id) ?? []),
      ]);
  };
}
