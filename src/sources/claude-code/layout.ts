import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { groupBy } from '../../base/group.ts';
import { asNumber } from '../../base/json.ts';
import { agentSettings, folderOfEntries, inHome, isFile, nameOf, pathsIn } from '../folders.ts';
import type { Environment, LogFolder } from '../format.ts';
import { firstValueOf } from '../input/records.ts';

const DAYS_KEPT = 30;
const AGENT_LOG = /^agent-.*\.jsonl(?:\.gz|\.zst)?$/;
/** As deep as `subagents/workflows/<id>/`, with room to spare. */
const DEEPEST_SIDE_FOLDER = 5;

export function claudeFolder(environment: Environment): string {
  return environment.CLAUDE_CONFIG_DIR || inHome(environment, '.claude');
}

export function defaultFolders(environment: Environment): LogFolder[] {
  const home = claudeFolder(environment);
  const file = join(home, 'settings.json');
  const retention: LogFolder['retention'] = () => ({
    days: asNumber(agentSettings(file).cleanupPeriodDays) ?? DAYS_KEPT,
    setting: `"cleanupPeriodDays" in ${file}`,
  });
  return [{ ...folderOfEntries('claude-code', join(home, 'projects')), retention }];
}

export function transcriptBeside(folder: string): string | null {
  return (
    [folder, ...(basename(folder) === 'subagents' ? [dirname(folder)] : [])]
      .map((side) => `${side}.jsonl`)
      .find(isFile) ?? null
  );
}

export function isSideData(path: string): boolean {
  return basename(dirname(path)) === 'tool-results';
}

function sessionIdIn(path: string): string | null {
  try {
    return firstValueOf('sessionId', path);
  } catch {
    // An unreadable log belongs to no session here; the walk reports it as a file of its own.
    return null;
  }
}

function agentLogsUnder(folder: string, depth: number): string[] {
  if (depth === 0 || !existsSync(folder)) return [];
  return pathsIn(folder, /^[^.]+$|\.jsonl/).flatMap((path) =>
    AGENT_LOG.test(basename(path)) ? [path] : agentLogsUnder(path, depth - 1),
  );
}

/** Sub-agent logs are in the session's side folder or, in version 2.0, loose beside all the project's sessions. */
export function companionFinder(): (path: string) => string[] {
  const looseLogs = new Map<string, Map<string | null, string[]>>();
  return (path: string): string[] => {
    const [dir, name] = [dirname(path), nameOf(path)];
    if (name.startsWith('agent-')) return [];
    const loose = looseLogs.get(dir) ?? groupBy(pathsIn(dir, AGENT_LOG), sessionIdIn);
    looseLogs.set(dir, loose);
    return [...new Set([name, sessionIdIn(path) ?? name])]
      .filter((id) => /^[^/\\.][^/\\]*$/.test(id))
      .flatMap((id) => [...agentLogsUnder(join(dir, id), DEEPEST_SIDE_FOLDER), ...(loose.get(id) ?? [])]);
  };
}
