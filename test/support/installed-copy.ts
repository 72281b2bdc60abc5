import { spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT, type Sandbox } from './sandbox.ts';

const SQLITE_ADDON = 'node_modules/better-sqlite3/build/Release/better_sqlite3.node';

const COPIED = [
  'package.json',
  'bin',
  'dist/bundle',
  'node_modules/better-sqlite3/package.json',
  'node_modules/better-sqlite3/lib',
  SQLITE_ADDON,
];

/** Copies the built program into a folder of the sandbox, with its own SQLite addon that a test may damage. */
export function installCopy(sandbox: Sandbox, name: string, node = process.execPath) {
  const folder = sandbox.path(name);
  mkdirSync(folder, { recursive: true });
  for (const path of COPIED) cpSync(join(ROOT, path), join(folder, path), { recursive: true });
  const packages = readdirSync(join(ROOT, 'node_modules')).filter((each) => !/^\.|^better-sqlite3$/.test(each));
  for (const path of ['src', ...packages.map((each) => `node_modules/${each}`)])
    symlinkSync(join(ROOT, path), join(folder, path), 'junction');
  const obs = (args: string[], env: Record<string, string> = {}) =>
    spawnSync(node, [join(folder, 'bin/obs.js'), ...args], {
      env: { ...sandbox.env, ...env },
      cwd: sandbox.folder,
      encoding: 'utf8',
    });
  return { folder, addon: join(folder, SQLITE_ADDON), obs };
}
