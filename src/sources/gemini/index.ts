import { basename, dirname, join } from 'node:path';
import { asNumber, asObject, asText, type JsonObject } from '../../base/json.ts';
import { familyReader } from '../family.ts';
import { agentSettings, folderOfEntries, inHome, isFile, pathsIn } from '../folders.ts';
import type { Environment, Format, LogFolder } from '../format.ts';
import { readStart } from '../input/bytes.ts';
import { projectRootOf, readGemini } from './read.ts';

const DAYS_KEPT = 30;
const DAYS_IN: Record<string, number> = { h: 1 / 24, d: 1, w: 7, m: 30 };

function defaultFolders(environment: Environment): LogFolder[] {
  const home = join(environment.GEMINI_CLI_HOME || inHome(environment), '.gemini');
  const retention: LogFolder['retention'] = () => {
    const file = join(home, 'settings.json');
    const { enabled, maxAge } = asObject(asObject(agentSettings(file).general).sessionRetention);
    const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(asText(maxAge)) ?? [];
    const days = (asNumber(count) ?? DAYS_KEPT) * (DAYS_IN[unit] ?? 1);
    return enabled === false ? null : { days, setting: `"general.sessionRetention.maxAge" in ${file}` };
  };
  return [{ ...folderOfEntries('gemini', join(home, 'tmp'), 'chats'), retention }];
}

/** Resuming a `.json` session copies it to a `.jsonl` of the same name. */
function isSideData(path: string): boolean {
  return /^session-.*\.json$/.test(basename(path)) && isFile(`${path}l`);
}

/** Sub-agents are in a folder named after the session. */
function companionsOf(path: string): string[] {
  const id = /"sessionId":\s*"([\w-]+)"/.exec(readStart(path))?.[1];
  return id ? pathsIn(join(dirname(path), id), /\.jsonl?$/) : [];
}

export const gemini: Format = {
  id: 'gemini',
  recognises: (record: JsonObject): boolean =>
    ('sessionId' in record && 'projectHash' in record) || (record.type === 'gemini' && 'content' in record),
  read: familyReader(readGemini),
  workingFolder: projectRootOf,
  defaultFolders,
  companionFinder: () => companionsOf,
  isSideData,
};
