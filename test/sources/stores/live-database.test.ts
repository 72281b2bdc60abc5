import { spawnSync } from 'node:child_process';
import { chmodSync, copyFileSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, onTestFinished } from 'vitest';
import { PROGRAM } from '../../support/run.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession } from '../formats/session-script.ts';
import { LAYOUTS } from '../formats/writers/index.ts';

/** Root ignores file permissions, unless Linux's `setpriv` takes that privilege away. */
const WITHOUT_PRIVILEGES =
  process.getuid?.() === 0 ? ['setpriv', '--inh-caps=-all', '--bounding-set=-dac_override,-dac_read_search'] : [];
const obeyingPermissions = (args: string[], options = {}) => {
  const [command, ...rest] = [...WITHOUT_PRIVILEGES, process.execPath, ...args];
  return spawnSync(command, rest, { ...options, encoding: 'utf8' });
};
const canObeyPermissions = process.platform !== 'win32' && obeyingPermissions(['--version']).status === 0;

describe.each(LAYOUTS.filter(({ format }) => format.endsWith('-database')))('$name while the agent runs', (layout) => {
  function startAgent() {
    const sandbox = new Sandbox();
    const path = layout.write(sandbox, cartFixSession('a'));
    const writer = new Sqlite(path, { timeout: 0 });
    onTestFinished(() => void writer.close());
    writer.pragma('journal_mode = WAL');
    // The first read makes this connection hold the write-ahead log open.
    const tables = writer.prepare("SELECT name FROM sqlite_master WHERE type = 'table'").pluck().all();
    return { sandbox, path, writer, tables };
  }

  it('notices rows that are only in the write-ahead log, and changes nothing', async () => {
    const { sandbox, path } = startAgent();
    const before = readFileSync(path);
    expect((await sandbox.report()).total_tasks).toBe(1);
    layout.write(sandbox, cartFixSession('a').ask('Next, add a page that lists all orders').say('Which route?'));
    const log = readFileSync(`${path}-wal`);
    expect((await sandbox.report()).total_tasks).toBe(2);
    expect([readFileSync(path).equals(before), readFileSync(`${path}-wal`).equals(log)]).toEqual([true, true]);
  });

  it('reads what was committed while a transaction is open', async () => {
    const { sandbox, writer, tables } = startAgent();
    writer.exec(`BEGIN IMMEDIATE; ${tables.map((table) => `DELETE FROM ${table};`).join('')}`);
    expect(await sandbox.report()).toMatchObject({ errors: [], total_tasks: 1 });
    writer.exec('COMMIT');
  });

  it.skipIf(!canObeyPermissions).each([[['']], [['', '-wal']]])(
    'reads the files %j in a read-only folder',
    (suffixes) => {
      const { sandbox, path } = startAgent();
      layout.write(sandbox, cartFixSession('b'));
      const copy = sandbox.path(`backup/${basename(path)}`);
      for (const folder of ['backup', 'tmp']) mkdirSync(sandbox.path(folder));
      for (const suffix of suffixes) {
        copyFileSync(path + suffix, copy + suffix);
        chmodSync(copy + suffix, 0o444);
      }
      chmodSync(dirname(copy), 0o555);
      const env = { ...sandbox.env, TMPDIR: sandbox.path('tmp'), PATH: process.env.PATH };
      const { stdout } = obeyingPermissions([PROGRAM, 'score', copy, '--json'], { env, cwd: sandbox.folder });
      chmodSync(dirname(copy), 0o755);
      expect(JSON.parse(stdout)).toMatchObject({ errors: [], sessions: { length: suffixes.length } });
      expect(readdirSync(dirname(copy))).toHaveLength(suffixes.length);
      expect(sandbox.list('tmp').filter((name) => name.startsWith('obs-'))).toEqual([]);
    },
  );
});

it('reports a locked database with its version, and reads it once it is free', async () => {
  const sandbox = new Sandbox();
  const writer = new Sqlite(LAYOUTS.find(({ name }) => name === 'openClawDatabase').write(sandbox, cartFixSession()));
  writer.exec('PRAGMA user_version = 23; BEGIN EXCLUSIVE');
  expect((await sandbox.report()).errors).toMatchObject([
    { message: expect.stringContaining('openclaw store (schema version 23): another program has locked') },
  ]);
  writer.close();
  expect(await sandbox.report()).toMatchObject({ errors: [], total_tasks: 1 });
});
