import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, parse, resolve } from 'node:path';
import { globSync } from 'tinyglobby';
import { groupBy } from '../../base/group.ts';
import type { Environment } from '../format.ts';
import { firstValueOf } from '../json-lines.ts';

export function defaultFolders(environment: Environment): string[] {
  return [join(environment.CLAUDE_CONFIG_DIR || join(environment.HOME || homedir(), '.claude'), 'projects')];
}

export function transcriptBeside(folder: string): string | null {
  return (
    [folder, ...(basename(folder) === 'subagents' ? [dirname(folder)] : [])]
      .map((side) => `${side}.jsonl`)
      .find(existsSync) ?? null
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

function agentLogs(folder: string, pattern: string): string[] {
  if (!existsSync(folder)) return [];
  return globSync(pattern, { cwd: folder, followSymbolicLinks: false })
    .sort()
    .map((path) => resolve(folder, path));
}

/** Sub-agent logs are in the session's side folder or, in version 2.0, loose beside all the project's sessions. */
export function companionFinder(): (path: string) => string[] {
  const looseLogs = new Map<string, Map<string | null, string[]>>();
  return (path: string): string[] => {
    const { dir, name } = parse(path);
    if (name.startsWith('agent-')) return [];
    const loose = looseLogs.get(dir) ?? groupBy(agentLogs(dir, 'agent-*.jsonl'), sessionIdIn);
    looseLogs.set(dir, loose);
    return [...new Set([name, sessionIdIn(path) ?? name])]
      .filter((id) => /^[^/\\.][^/\\]*$/.test(id))
      .flatMap((id) => [...agentLogs(join(dir, id), '**/agent-*.jsonl'), ...(loose.get(id) ?? [])]);
  };
}
