import { join } from 'node:path';
import { asObject, type JsonObject } from '../../base/json.ts';
import { createLogFolder, pathInHome } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder } from '../format.ts';
import { readFirstFieldValue } from '../input/records.ts';
import { findSubAgentLogs, isAuxiliaryFile } from './layout.ts';
import { readPi } from './read.ts';

function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const home = environment.PI_CODING_AGENT_DIR || pathInHome(environment, '.pi', 'agent');
  return [createLogFolder('pi', environment.PI_CODING_AGENT_SESSION_DIR || join(home, 'sessions'))];
}

/** OpenClaw is built on pi, and writes its format. */
export const pi: Format = {
  id: 'pi',
  recognises: (record: JsonObject): boolean =>
    (record.type === 'session' && 'cwd' in record) || (record.type === 'message' && 'role' in asObject(record.message)),
  read: readPi,
  workingFolder: (path: string): string | null => readFirstFieldValue('cwd', path),
  defaultFolders,
  relatedFileFinder: () => findSubAgentLogs,
  isAuxiliaryFile,
};
