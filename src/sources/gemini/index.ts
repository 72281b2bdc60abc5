import { basename, dirname, join } from 'node:path';
import { asNumber, asObject, asText, type JsonObject } from '../../base/json.ts';
import { createLogFolder, isFile, listFolderPaths, pathInHome, readAgentSettings } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder } from '../format.ts';
import { readFileStartText } from '../input/bytes.ts';
import { createReaderWithSubAgents } from '../sub-agent-files.ts';
import { readGemini, readProjectRoot } from './read.ts';

const DEFAULT_RETENTION_DAYS = 30;
const DAYS_PER_UNIT: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };

function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const home = join(environment.GEMINI_CLI_HOME || pathInHome(environment), '.gemini');
  const retention: LogFolder['retention'] = () => {
    const file = join(home, 'settings.json');
    const { enabled, maxAge } = asObject(asObject(readAgentSettings(file).general).sessionRetention);
    const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(asText(maxAge)) ?? [];
    const days = (asNumber(count) ?? DEFAULT_RETENTION_DAYS) * (DAYS_PER_UNIT[unit] ?? 1);
    return enabled === false ? null : { days, setting: `"general.sessionRetention.maxAge" in ${file}` };
  };
  return [{ ...createLogFolder('gemini', join(home, 'tmp'), 'chats'), retention }];
}

/** Resuming a `.json` session copies it to a `.jsonl` of the same name. */
function isAuxiliaryFile(path: string): boolean {
  return /^session-.*\.json$/.test(basename(path)) && isFile(`${path}l`);
}

/** Sub-agents are in a folder named after the session. */
function findSubAgentLogs(path: string): string[] {
  const id = /"sessionId":\s*"([\w-]+)"/.exec(readFileStartText(path))?.[1];
  return id ? listFolderPaths(join(dirname(path), id), /\.jsonl?$/) : [];
}

export const gemini: Format = {
  id: 'gemini',
  markerRegex: /"projectHash":|"type":\s*"gemini"/,
  recognises: (record: JsonObject): boolean =>
    ('sessionId' in record && 'projectHash' in record) || (record.type === 'gemini' && 'content' in record),
  read: createReaderWithSubAgents(readGemini),
  workingFolder: readProjectRoot,
  defaultFolders,
  relatedFileFinder: () => findSubAgentLogs,
  isAuxiliaryFile,
};
