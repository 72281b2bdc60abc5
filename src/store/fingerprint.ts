import { existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { sep } from 'node:path';
import { digest } from '../base/digest.ts';
import { errorMessageOf } from '../base/errors.ts';

/** The files' sizes and modification times, for detecting changes. */
export function fileFingerprint(paths: string[]): string {
  return paths
    .map((path) => {
      const { size, mtimeMs } = statSync(path);
      return `${size} ${mtimeMs}`;
    })
    .join();
}

/** Takes apart the fingerprint of one file. */
export function parseFileFingerprint(fingerprint: string): [size: number, time: number] {
  const [size, time] = fingerprint.split(' ');
  return [Number(size), Number(time)];
}

/** Fingerprints each file at or under a path, without opening any of them. */
export function fingerprintsUnder(root: string): [path: string, fingerprint: string][] {
  const folders = new Set<string>();
  const fingerprints: [string, string][] = [];
  const visit = (path: string): void => {
    try {
      const stats = statSync(path, { throwIfNoEntry: false });
      if (!stats?.isDirectory()) fingerprints.push([path, `${stats?.size} ${stats?.mtimeMs}`]);
      else if (folders.size < folders.add(realpathSync.native(path)).size)
        for (const name of readdirSync(path)) visit(path + sep + name);
    } catch (error) {
      fingerprints.push([path, errorMessageOf(error)]);
    }
  };
  visit(root);
  // SQLite writes new rows to the write-ahead log without touching the database file.
  if (folders.size === 0 && existsSync(`${root}-wal`)) visit(`${root}-wal`);
  return fingerprints;
}

/** Changes whenever any file at or under the path changes. */
export function treeFingerprint(root: string): string {
  return digest(
    fingerprintsUnder(root)
      .map((entry) => entry.join(' '))
      .sort()
      .join(),
  );
}
