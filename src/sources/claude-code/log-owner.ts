import { dirname, join, relative, sep } from 'node:path';
import { isWithin, normaliseFolder } from '../../session/project.ts';
import { listFolderPaths } from '../folders.ts';
import type { EnvironmentVariables } from '../format.ts';
import { claudeConfigFolders } from './layout.ts';

function toLogFolderName(name: string): string {
  return name.replace(/[^a-zA-Z0-9]/g, '-');
}

/** Whether Claude Code would give this log folder name to the folder or to one of its subfolders. */
function treeMatchesLogFolderName(folder: string, name: string): boolean {
  if (toLogFolderName(folder) === name) return true;
  return (
    name.startsWith(`${toLogFolderName(folder)}-`) &&
    listFolderPaths(folder).some((inner) => treeMatchesLogFolderName(inner, name))
  );
}

/**
 * Whether an unreadable log belongs to one of these working folders, or to the same project as one of these
 * transcripts; null if unknown. Claude Code names each log folder after its working folder, so the path is enough.
 */
export function logBelongsToProject(
  path: string,
  folders: string[],
  transcripts: string[],
  env: EnvironmentVariables,
): boolean | null {
  const logFolders = claudeConfigFolders(env).map((folder) => join(folder, 'projects'));
  const groupOf = (file: string): string => {
    const logs = logFolders.find((folder) => isWithin(normaliseFolder(file), folder));
    return (logs && relative(logs, file).split(sep)[0]) || '';
  };
  const group = groupOf(path);
  if (group === '') return null;
  const name = toLogFolderName(group);
  if (
    transcripts.some((each) => groupOf(each) === group) ||
    folders.some((folder) => treeMatchesLogFolderName(folder, name))
  )
    return true;
  // The log may be from a deleted subfolder, unless a sibling folder with a longer name matches.
  const mayBeBelow = (folder: string): boolean =>
    name.startsWith(`${toLogFolderName(folder)}-`) && !treeMatchesLogFolderName(dirname(folder), name);
  return folders.some(mayBeBelow) ? null : false;
}
