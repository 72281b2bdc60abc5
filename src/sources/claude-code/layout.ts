import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../base/group.ts';
import { asNumber } from '../../base/json.ts';
import { inHome, isFile, logFolderAt, pathsIn, readAgentSettings, sessionNameOf } from '../folders.ts';
import type { Environment, LogFolder } from '../format.ts';
import { firstValueOf } from '../input/records.ts';

const DEFAULT_RETENTION_DAYS = 30;
const AGENT_LOG = /^agent-.*\.jsonl(?:\.gz|\.zst)?$/;
/** As deep as `subagents/workflows/<id>/`, with room to spare. */
const MAX_SUB_AGENT_DEPTH = 5;

export function claudeFolder(environment: Environment): string {
  return environment.CLAUDE_CONFIG_DIR || inHome(environment, '.claude');
}

export function defaultFolders(environment: Environment): LogFolder[] {
  const home = claudeFolder(environment);
  const file = join(home, 'settings.json');
  const retention: LogFolder['retention'] = () => ({
    days: asNumber(readAgentSettings(file).cleanupPeriodDays) ?? DEFAULT_RETENTION_DAYS,
    setting: `"cleanupPeriodDays" in ${file}`,
  });
  return [{ ...logFolderAt('claude-code', join(home, 'projects')), retention }];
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

function sessionIdIn(path: string): string | null {
  try {
    return firstValueOf('sessionId', path);
  } catch {
    // Ignore an unreadable log here. `discover` reports it separately.
    return null;
  }
}

function agentLogsUnder(folder: string, depth: number): string[] {
  if (depth === 0 || !existsSync(folder)) return [];
  return pathsIn(folder, /^[^.]+$|\.jsonl/).flatMap((path) =>
    AGENT_LOG.test(basename(path)) ? [path] : agentLogsUnder(path, depth - 1),
  );
}

/** Sub-agent logs are in a folder named after the session or, in version 2.0, directly in the project's folder. */
export function relatedFileFinder(): (path: string) => string[] {
  const looseLogs = new Map<string, Map<string | null, string[]>>();
  return (path: string): string[] => {
    const [dir, name] = [dirname(path), sessionNameOf(path)];
    if (name.startsWith('agent-')) return [];
    const loose = looseLogs.get(dir) ?? groupBy(pathsIn(dir, AGENT_LOG), sessionIdIn);
    looseLogs.set(dir, loose);
    return [...new Set([name, sessionIdIn(path) ?? name])]
      .filter((id) => /^[^/\\.][^/\\]*$/.test(id))
      .flatMap((id) => [...agentLogsUnder(join(dir, id), MAX_SUB_AGENT_DEPTH), ...(loose.get(id) ?? [])]);
  };
}
