import {
  chmodSync,
  chownSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  statSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname } from 'node:path';
import { errorCode, errorMessageOf, UserError } from '../base/errors.ts';
import { listFolderPaths } from '../sources/folders.ts';

export const PRIVATE_FILE_MODE = 0o600;
export const PRIVATE_FOLDER_MODE = 0o700;

const TEMPORARY_FILE_SUFFIX_REGEX = /\.obs-tmp$/;

/** No write takes this long, so an older temporary file was left by a killed process. */
const ABANDONED_AFTER_MS = 3_600_000;

export interface FileChange {
  /** A symlink at this path is replaced, not followed. */
  path: string;
  /** Null removes the file. */
  content: string | Uint8Array | null;
  /** The most permissions that the file may have. Within this mask, an existing file keeps its mode. */
  widestMode?: number;
}

function copyOwnership(temporary: string, { uid, gid }: Stats): void {
  try {
    chownSync(temporary, process.getuid?.() === 0 ? uid : -1, gid);
  } catch {
    // Changing a file's group fails unless the user is a member of that group.
  }
}

/** Writes the content to a temporary file next to the target, and returns its path. */
function writeTemporary(
  { path, content, widestMode = 0o777 }: FileChange,
  temporaries: string[],
  flush: boolean,
): string | null {
  if (content === null) return null;
  const existing = statSync(path, { throwIfNoEntry: false });
  if (!existing) mkdirSync(dirname(path), { recursive: true });
  const temporary = `${path}.${process.pid}-${Math.random().toString(36).slice(2, 8)}.obs-tmp`;
  const mode = (existing?.mode ?? 0o666) & widestMode;
  temporaries.push(temporary);
  writeFileSync(temporary, content, { mode, flag: 'wx', flush });
  if (existing) {
    copyOwnership(temporary, existing);
    // The umask may have cleared some of the mode bits.
    if ((statSync(temporary).mode & 0o777) !== mode) chmodSync(temporary, mode);
  }
  return temporary;
}

function moveIntoPlace(temporary: string | null, path: string): void {
  if (temporary === null) rmSync(path, { force: true });
  else renameSync(temporary, path);
}

export function wrapWriteErrors<Result>(path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw new UserError(`cannot write ${path}: ${errorMessageOf(error)}`);
  }
}

/**
 * Writes a temporary file and renames it, so that a killed process or a full disk leaves either the old content or the
 * new. Flushing to disk is slow, and is needed only if the write replaces data that must not be lost.
 */
export function writeAtomically(change: FileChange, flush: boolean = true): void {
  const temporaries: string[] = [];
  try {
    wrapWriteErrors(change.path, () => moveIntoPlace(writeTemporary(change, temporaries, flush), change.path));
  } catch (error) {
    for (const temporary of temporaries.filter(existsSync)) rmSync(temporary);
    throw error;
  }
}

/** Writes a file in the data folder that only the user can read. */
export function writePrivate(path: string, content: string): void {
  wrapWriteErrors(path, () => makePrivateFolder(dirname(path)));
  writeAtomically({ path, content, widestMode: PRIVATE_FILE_MODE }, false);
}

/** If `work` throws, every file that it changed through `write` is restored. */
export async function allOrNothing<Result>(
  work: (write: (changes: FileChange[]) => void) => Promise<Result>,
): Promise<Result> {
  const temporaries: string[] = [];
  const restores: (() => void)[] = [];
  const write = (changes: FileChange[]): void => {
    // Copy the old content to a temporary file too, so that rolling back needs no free disk space.
    const ready = changes.map(({ path, ...change }) =>
      wrapWriteErrors(path, () => ({
        path,
        before: writeTemporary({ path, content: existsSync(path) ? readFileSync(path) : null }, temporaries, false),
        after: writeTemporary({ path, ...change }, temporaries, true),
      })),
    );
    for (const { path, before, after } of ready) {
      wrapWriteErrors(path, () => moveIntoPlace(after, path));
      restores.unshift(() => moveIntoPlace(before, path));
    }
  };
  try {
    return await work(write);
  } catch (error) {
    for (const restore of restores) restore();
    throw error;
  } finally {
    for (const temporary of temporaries.filter(existsSync)) rmSync(temporary);
  }
}

/** Removes any permissions beyond `widestMode`, if the user is allowed to. */
export function restrictMode(path: string, widestMode: number): void {
  try {
    const { mode } = statSync(path);
    if (mode & 0o777 & ~widestMode) chmodSync(path, mode & widestMode);
  } catch {
    // The file is missing, belongs to another user, or is on a file system without modes.
  }
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, { recursive: true, mode: PRIVATE_FOLDER_MODE });
}

export function isProcessRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/**
 * Removes the temporary files that killed processes left in a folder, and any whose name starts with one of `prefixes`.
 */
export function removeTemporaryFiles(folder: string, prefixes: string[] = []): void {
  for (const path of listFolderPaths(folder, TEMPORARY_FILE_SUFFIX_REGEX)) {
    const age = Date.now() - (statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0);
    if (age > ABANDONED_AFTER_MS || prefixes.some((prefix) => basename(path).startsWith(prefix)))
      rmSync(path, { force: true });
  }
}
