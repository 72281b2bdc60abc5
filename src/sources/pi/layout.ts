import { basename, dirname } from 'node:path';
import { isUuid } from '../../base/digest.ts';
import { groupBy } from '../../base/group.ts';
import { listFolderPaths } from '../folders.ts';

const LOG_EXTENSION_REGEX = /\.jsonl(?:\.gz|\.zst)?$/;
/** The sub-agent plugin keeps a second copy of each child's log in a folder of this name. */
const COPIES_FOLDER_NAME = 'subagent-artifacts';
/** As deep as a child's own child, `<run>/run-0/session/<run>/run-0/`, with room to spare. */
const MAX_FOLDER_DEPTH = 10;

/** The sub-agent plugin keeps a session's children below a folder that is named after the session's log. */
function childFolderOf(path: string): string {
  return path.replace(LOG_EXTENSION_REGEX, '');
}

export function isAuxiliaryFile(path: string): boolean {
  return basename(dirname(path)) === COPIES_FOLDER_NAME;
}

function findLogsUnder(folder: string, depth: number): string[] {
  if (depth === 0 || basename(folder) === COPIES_FOLDER_NAME) return [];
  return listFolderPaths(folder).flatMap((path) =>
    LOG_EXTENSION_REGEX.test(path) ? path : findLogsUnder(path, depth - 1),
  );
}

export function findSubAgentLogs(path: string): string[] {
  return findLogsUnder(childFolderOf(path), MAX_FOLDER_DEPTH);
}

/** A child can have children too, below a folder that is named after its own log. */
export function groupByParentLog(root: string, logs: string[]): Map<string, string[]> {
  const logOfFolder = new Map(logs.map((log) => [childFolderOf(log), log]));
  return groupBy(logs, (log) => {
    let folder = dirname(log);
    while (!logOfFolder.has(folder) && dirname(folder) !== folder) folder = dirname(folder);
    return logOfFolder.get(folder) ?? root;
  });
}

/** The id of the session whose folder this log is below, if any. Such a folder is named `<time>_<id>`. */
export function findParentId(path: string): string | null {
  const ids = dirname(path)
    .split(/[\\/]/)
    .map((name) => /^\d{4}-\d\d-\d\dT[\d-]+Z_(.+)$/.exec(name)?.[1] ?? '');
  return ids.findLast(isUuid) ?? null;
}
