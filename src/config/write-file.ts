import { lstatSync, mkdirSync, readlinkSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { causeOf, UserError } from '../base/errors.ts';

export const TEMPORARY_ENDING = '.obs-tmp';

/** Where a link leads, which may be a file that is not there yet. Null for anything but a link. */
export function linkTarget(path: string): string | null {
  const isLink = lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink();
  return isLink ? resolve(dirname(path), readlinkSync(path)) : null;
}

function placeOfNewFile(path: string): string {
  const target = linkTarget(path);
  return target === null ? path : placeOfNewFile(target);
}

/**
 * Writes beside the target and renames, so that a killed run or a full disk leaves the old content or the new. A link
 * and the file's mode are kept. Waiting for the disk is slow, and matters only where something is given up for this.
 */
export function writeWhole(path: string, content: string | Uint8Array, waitsForDisk: boolean = true): void {
  let temporary: string | undefined;
  try {
    const earlier = statSync(path, { throwIfNoEntry: false });
    // A rename would put a file in the place of a pipe or a device, such as /dev/null.
    if (earlier && !earlier.isFile()) {
      writeFileSync(path, content);
      return;
    }
    const target = earlier ? realpathSync.native(path) : placeOfNewFile(path);
    if (!earlier) mkdirSync(dirname(target), { recursive: true });
    temporary = `${target}.${process.pid}-${Math.random().toString(36).slice(2, 8)}${TEMPORARY_ENDING}`;
    writeFileSync(temporary, content, { mode: earlier?.mode, flush: waitsForDisk });
    renameSync(temporary, target);
  } catch (error) {
    if (temporary) rmSync(temporary, { force: true });
    throw new UserError(`cannot write ${path}: ${causeOf(error)}`);
  }
}
