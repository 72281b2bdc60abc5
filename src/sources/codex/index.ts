import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import { DAY } from '../../base/time.ts';
import { inHome, isFile, pathsIn } from '../folders.ts';
import type { Environment, Format, LogFolder } from '../format.ts';
import { findInStart } from '../input/records.ts';
import { descendantFinder, readerWithSubAgents, type SessionIds } from '../sub-agent-files.ts';
import { metaIn } from './items.ts';
import { parentOf, readRollout } from './read.ts';

const DAY_FOLDER = /[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/;

function defaultFolders(environment: Environment): LogFolder[] {
  const path = environment.CODEX_HOME || inHome(environment, '.codex');
  return [{ agent: 'codex', path, logPaths: () => pathsIn(path, /^(?:archived_)?sessions$/) }];
}

/** When both exist, Codex reads the plain file. */
function isAuxiliaryFile(path: string): boolean {
  return path.endsWith('.jsonl.zst') && isFile(path.replace(/\.zst$/, ''));
}

function readIds(path: string): SessionIds | null {
  const meta = isAuxiliaryFile(path) ? null : findInStart(path, metaIn);
  return meta && { id: asText(meta.id), parentId: parentOf(meta) };
}

function relatedFileFinder(): (path: string) => string[] {
  const daysOfRoot = new Map<string, string[]>();
  const numberedEntries = (folder: string): string[] => pathsIn(folder, /^\d+$/);
  // A sub-agent log is in the folder of the day it started, which can be any day on which its parent was active.
  return descendantFinder(/\.jsonl(?:\.zst|\.gz)?$/, readIds, (path) => {
    const folder = dirname(path);
    const root = folder.replace(DAY_FOLDER, '');
    if (root === folder) return [folder];
    const days = daysOfRoot.get(root) ?? numberedEntries(root).flatMap(numberedEntries).flatMap(numberedEntries);
    daysOfRoot.set(root, days);
    const last = join(root, ...new Date(statSync(path).mtimeMs + DAY).toISOString().slice(0, 10).split('-'));
    return days.filter((day) => day === folder || (day > folder && day <= last));
  });
}

export const codex: Format = {
  id: 'codex',
  recognises: (record: JsonObject): boolean =>
    metaIn(record) !== null ||
    (/^(?:response_item|event_msg)$/.test(asText(record.type)) && 'type' in asObject(record.payload)),
  read: readerWithSubAgents(readRollout),
  workingFolder: (path: string): string | null => asString(findInStart(path, metaIn)?.cwd),
  defaultFolders,
  relatedFileFinder,
  isAuxiliaryFile,
};
