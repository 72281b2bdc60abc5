import { dirname, join, relative, sep } from 'node:path';
import { isWithin, normaliseFolder } from '../../session/project.ts';
import { pathsIn } from '../folders.ts';
import type { Environment } from '../format.ts';
import { claudeFolder } from './layout.ts';

function toLogFolderName(name: string): string {
  return name.replace(/[^a-zA-Z0-9]/g, '-');
}

/** Whether the folder, or one below it, is what Claude Code would give this name. */
function hasFolderNamed(folder: string, name: string): boolean {
  if (toLogFolderName(folder) === name) return true;
  return name.startsWith(`${toLogFolderName(folder)}-`) && pathsIn(folder).some((inner) => hasFolderNamed(inner, name));
}

/**
 * For a log that cannot be read. Claude Code keeps each folder's logs together under that folder's name, so it is
 * known whether one is of these folders, or lies beside one of these transcripts. Null where that is not known.
 */
export function logBelongsTo(path: string, folders: string[], transcripts: string[], env: Environment): boolean | null {
  const logs = join(claudeFolder(env), 'projects');
  const groupOf = (file: string): string =>
    (isWithin(normaliseFolder(file), logs) && relative(logs, file).split(sep)[0]) || '';
  const group = groupOf(path);
  if (group === '') return null;
  const name = toLogFolderName(group);
  if (transcripts.some((each) => groupOf(each) === group) || folders.some((folder) => hasFolderNamed(folder, name)))
    return true;
  // It may be a subfolder that is gone, unless it is a neighbour with a longer name.
  const mayBeBelow = (folder: string): boolean =>
    name.startsWith(`${toLogFolderName(folder)}-`) && !hasFolderNamed(dirname(folder), name);
  return folders.some(mayBeBelow) ? null : false;
}
