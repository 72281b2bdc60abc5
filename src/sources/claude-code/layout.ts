import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../base/group.ts';
import { asNumber } from '../../base/json.ts';
import { createLogFolder, isFile, listFolderPaths, pathInHome, readAgentSettings, sessionNameOf } from '../folders.ts';
import type { EnvironmentVariables, LogFolder } from '../format.ts';
import { readFirstFieldValue } from '../input/records.ts';

const DEFAULT_RETENTION_DAYS = 30;
const SUB_AGENT_LOG_NAME_REGEX = /^agent-.*\.jsonl(?:\.gz|\.zst)?$/;
/** As deep as `subagents/workflows/<id>/`, with room to spare. */
const MAX_SUB_AGENT_FOLDER_DEPTH = 5;

export function claudeConfigFolder(environment: EnvironmentVariables): string {
  return environment.CLAUDE_CONFIG_DIR || pathInHome(environment, '.claude');
}

export function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const home = claudeConfigFolder(environment);
  const file = join(home, 'settings.json');
  const retention: LogFolder['retention'] = () => ({
    days: asNumber(readAgentSettings(file).cleanupPeriodDays) ?? DEFAULT_RETENTION_DAYS,
    setting: `"cleanupPeriodDays" in ${file}`,
  });
  return [{ ...createLogFolder('claude-code', join(home, 'projects')), retention }];
}

export function transcriptForFolder(folder: string): string | null {
  return (
    [folder, ...(basename(folder) === 'subagents' ? [dirname(folder)] : [])]
      .map((candidate) => `${candidate}.jsonl`)
      .find(isFile) ?? null
  );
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

/** Sub-agent logs are in a folder named after the session or, in version 2.0, directly in the project's folder. */
export function relatedFileFinder(): (path: string) => string[] {
  const looseLogs = new Map<string, Map<string | null, string[]>>();
  return (path: string): string[] => {
    const [dir, name] = [dirname(path), sessionNameOf(path)];
    if (name.startsWith('agent-')) return [];
    const loose = looseLogs.get(dir) ?? groupBy(listFolderPaths(dir, SUB_AGENT_LOG_NAME_REGEX), readSessionId);
    looseLogs.set(dir, loose);
    return [...new Set([name, readSessionId(path) ?? name])]
      .filter((id) => /^[^/\\.][^/\\]*$/.test(id))
      .flatMap((id) => [...findSubAgentLogsUnder(join(dir, id), MAX_SUB_AGENT_FOLDER_DEPTH), ...(loose.get(id) ?? [])]);
  };
}
