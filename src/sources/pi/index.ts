import { join } from 'node:path';
import { asObject, type JsonObject } from '../../base/json.ts';
import { inHome, logFolderAt } from '../folders.ts';
import type { Environment, Format, LogFolder } from '../format.ts';
import { firstValueOf } from '../input/records.ts';
import { readPi } from './read.ts';

function defaultFolders(environment: Environment): LogFolder[] {
  const home = environment.PI_CODING_AGENT_DIR || inHome(environment, '.pi', 'agent');
  return [
    logFolderAt('pi', environment.PI_CODING_AGENT_SESSION_DIR || join(home, 'sessions')),
    logFolderAt('openclaw', inHome(environment, '.openclaw', 'agents'), 'sessions'),
  ];
}

/** OpenClaw is built on pi, and writes its format. */
export const pi: Format = {
  id: 'pi',
  recognises: (record: JsonObject): boolean =>
    (record.type === 'session' && 'cwd' in record) || (record.type === 'message' && 'role' in asObject(record.message)),
  read: readPi,
  workingFolder: (path: string): string | null => firstValueOf('cwd', path),
  defaultFolders,
};
