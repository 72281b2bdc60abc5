import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { asObject, asString, asText, isObject, type JsonObject } from '../../base/json.ts';
import { inHome, pathsIn } from '../folders.ts';
import type { Environment, Format, LogFolder } from '../format.ts';
import { findInStart } from '../input/records.ts';
import { readCopilot } from './read.ts';

function defaultFolders(environment: Environment): LogFolder[] {
  const path = join(environment.COPILOT_HOME || inHome(environment, '.copilot'), 'session-state');
  // A session's folder also contains the agent's own working files.
  const logOf = (entry: string): string => (entry.endsWith('.jsonl') ? entry : join(entry, 'events.jsonl'));
  return [{ agent: 'copilot', path, logPaths: () => pathsIn(path).map(logOf).filter(existsSync) }];
}

export const copilot: Format = {
  id: 'copilot',
  recognises: (record: JsonObject): boolean =>
    /^(?:session\.start|(?:user|assistant)\.message)$/.test(asText(record.type)) && isObject(record.data),
  read: readCopilot,
  workingFolder: (path: string): string | null =>
    findInStart(path, (record) => asString(asObject(asObject(record.data).context).cwd)),
  defaultFolders,
};
