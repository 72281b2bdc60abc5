import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asNonEmptyString, asObject, asText, isObject, type JsonObject } from '../../base/json.ts';
import { listFolderPaths, pathInHome } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder } from '../format.ts';
import { findInFirstRecords } from '../input/records.ts';
import { readCopilot } from './read.ts';

function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const path = join(environment.COPILOT_HOME || pathInHome(environment, '.copilot'), 'session-state');
  // A session's folder also contains the agent's own working files.
  const logOf = (entry: string): string => (entry.endsWith('.jsonl') ? entry : join(entry, 'events.jsonl'));
  return [{ agent: 'copilot', path, logPaths: () => listFolderPaths(path).map(logOf).filter(existsSync) }];
}

export const copilot: Format = {
  id: 'copilot',
  markerRegex: /"type":\s*"user\.message"/,
  recognises: (record: JsonObject): boolean =>
    /^(?:session\.start|(?:user|assistant)\.message)$/.test(asText(record.type)) && isObject(record.data),
  read: readCopilot,
  workingFolder: (path: string): string | null =>
    findInFirstRecords(path, (record) => asNonEmptyString(asObject(asObject(record.data).context).cwd)),
  defaultFolders,
};
