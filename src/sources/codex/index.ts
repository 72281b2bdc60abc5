import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import { DAY_MS } from '../../base/time.ts';
import { isFile, listFolderPaths, pathInHome } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder } from '../format.ts';
import { findInFirstRecords } from '../input/records.ts';
import { createReaderWithSubAgents, createSubAgentLogFinder, type SessionAndParentIds } from '../sub-agent-files.ts';
import { extractSessionMeta } from './items.ts';
import { findParentThreadId, readRollout } from './read.ts';

const DAY_FOLDER_REGEX = /[\\/]\d{4}[\\/]\d\d[\\/]\d\d$/;

function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const path = environment.CODEX_HOME || pathInHome(environment, '.codex');
  return [{ agent: 'codex', path, logPaths: () => listFolderPaths(path, /^(?:archived_)?sessions$/) }];
}

/** Whether this is a compressed copy of a plain log. When both exist, Codex reads the plain one. */
function isAuxiliaryFile(path: string): boolean {
  return path.endsWith('.jsonl.zst') && isFile(path.replace(/\.zst$/, ''));
}

function readSessionAndParentIds(path: string): SessionAndParentIds | null {
  const meta = isAuxiliaryFile(path) ? null : findInFirstRecords(path, extractSessionMeta);
  return meta && { id: asText(meta.id), parentId: findParentThreadId(meta) };
}

function relatedFileFinder(): (path: string) => string[] {
  const daysOfRoot = new Map<string, string[]>();
  const numberedEntries = (folder: string): string[] => listFolderPaths(folder, /^\d+$/);
  // A sub-agent log is in the folder of the day it started, which can be any day on which its parent was active.
  return createSubAgentLogFinder(/\.jsonl(?:\.zst|\.gz)?$/, readSessionAndParentIds, (path) => {
    const folder = dirname(path);
    const root = folder.replace(DAY_FOLDER_REGEX, '');
    if (root === folder) return [folder];
    const days = daysOfRoot.get(root) ?? numberedEntries(root).flatMap(numberedEntries).flatMap(numberedEntries);
    daysOfRoot.set(root, days);
    const last = join(root, ...new Date(statSync(path).mtimeMs + DAY_MS).toISOString().slice(0, 10).split('-'));
    return days.filter((day) => day === folder || (day > folder && day <= last));
  });
}

export const codex: Format = {
  id: 'codex',
  markerRegex: /"type":\s*"(?:session_meta|response_item)"/,
  recognises: (record: JsonObject): boolean =>
    extractSessionMeta(record) !== null ||
    (/^(?:response_item|event_msg)$/.test(asText(record.type)) && 'type' in asObject(record.payload)),
  read: createReaderWithSubAgents(readRollout),
  workingFolder: (path: string): string | null => asNonEmptyString(findInFirstRecords(path, extractSessionMeta)?.cwd),
  defaultFolders,
  relatedFileFinder,
  isAuxiliaryFile,
};
