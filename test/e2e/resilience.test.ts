import { spawnSync } from 'node:child_process';
import { chmodSync, cpSync, readFileSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { labelMessage } from '../../src/index.ts';
import { openCache } from '../../src/store/cache-database.ts';
import { cartFixSession } from '../sources/formats/session-script.ts';
import { LAYOUTS } from '../sources/formats/writers/index.ts';
import { mapInTurn } from '../support/in-turn.ts';
import { PROGRAM } from '../support/run.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession } from '../support/scoring.ts';

const LOGS = '.claude/projects/shop';
const SESSIONS = 12;
/**
 * Root ignores file permissions, unless Linux's `setpriv` takes that privilege away. Windows has different permissions.
 */
const isRoot = process.getuid?.() === 0;
const SETPRIV_FLAGS = ['--inh-caps=-all', '--bounding-set=-dac_override,-dac_read_search'];
const canObeyPermissions = isRoot
  ? spawnSync('setpriv', [...SETPRIV_FLAGS, 'true']).status === 0
  : process.platform !== 'win32';

function obsObeyingPermissions(sandbox: Sandbox, args: string[]) {
  const [command, ...rest] = [...(isRoot ? ['setpriv', ...SETPRIV_FLAGS] : []), process.execPath, PROGRAM, ...args];
  return spawnSync(command, rest, { ...sandbox.options, encoding: 'utf8' });
}

function withLogs(sandbox = new Sandbox(), isGrown = false): Sandbox {
  for (let at = 0; at < SESSIONS; at++) {
    const log = goodSession(`s${at}`);
    sandbox.write(
      `${LOGS}/${at}.jsonl`,
      isGrown ? log.user('Next, write a guide to the checkout').say('Written.') : log,
    );
  }
  return sandbox;
}

async function grownSinceScored(): Promise<Sandbox> {
  const sandbox = withLogs();
  await sandbox.score([]);
  return withLogs(sandbox, true);
}

function storedFiles(sandbox: Sandbox): Record<string, string> {
  const names = sandbox.list().filter((name) => name.endsWith('.json'));
  return Object.fromEntries(names.map((name) => [name, readFileSync(sandbox.path(`data/metrics/${name}`), 'utf8')]));
}

const preloading = (script: string) => ({
  NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}`,
});

describe('threads', () => {
  it('give identical output and stored metrics for any thread count', async () => {
    const sandbox = withLogs();
    const layouts = LAYOUTS.filter((each) => each.isInDefaultFolder);
    for (const layout of layouts) layout.write(sandbox, cartFixSession(layout.name));
    sandbox.write(
      `${LOGS}/deep.jsonl`,
      String(goodSession('deep')).replace('"npm test"', `${'['.repeat(900)}${']'.repeat(900)}`),
    );
    const [one, ...others] = await mapInTurn(['1', '2', '5'], async (threads) => {
      rmSync(sandbox.path('data'), { recursive: true, force: true });
      return { ...(await sandbox.obs(['score', '--json', '--threads', threads])), files: storedFiles(sandbox) };
    });
    expect(JSON.parse(one.stdout)).toMatchObject({
      sessions: { length: SESSIONS + layouts.length },
      errors: [{ message: expect.stringMatching(/nested/) }],
    });
    expect(others).toEqual([one, one]);
  });
});

describe('a second run', () => {
  it('reads only the transcripts that changed', async () => {
    const sandbox = withLogs();
    const path = sandbox.path(`${LOGS}/0.jsonl`);
    utimesSync(path, 1000, 1000);
    const first = await sandbox.score([]);
    // Same size and mtime, so only a run that reads the file would see the change.
    sandbox.write(`${LOGS}/0.jsonl`, readFileSync(path, 'utf8').replaceAll('cart', 'dart'));
    utimesSync(path, 1000, 1000);
    expect(await sandbox.score([])).toEqual(first);
    utimesSync(path, 2000, 2000);
    expect((await sandbox.score([])).sessions[0].task_metrics[0].user_intent).toContain('dart');
  });

  it('recreates a deleted metrics file', async () => {
    const sandbox = withLogs();
    await sandbox.report();
    const whole = storedFiles(sandbox);
    rmSync(sandbox.path(`data/metrics/${sandbox.list()[3]}`));
    expect((await sandbox.report()).total_sessions).toBe(SESSIONS);
    expect(storedFiles(sandbox)).toEqual(whole);
  });
});

it('eight concurrent processes store the same metrics as one, and lose no labels', async () => {
  const sandbox = await grownSinceScored();
  const report = ['health-report', '--until', '2026-03-31', '--json'];
  const label = (text: string) => ['signals', 'label', '--text', text, 'correction'];
  const commands = [
    ['score'],
    ['score'],
    ['score'],
    report,
    report,
    label('not so'),
    label('other way'),
    label('undo it'),
  ];
  const results = await Promise.all(commands.map((args) => sandbox.obsProcess(args)));
  expect(results.map(({ status, stderr }) => [status, stderr])).toEqual(commands.map(() => [0, '']));
  for (const { stdout } of results.slice(3, 5)) expect(JSON.parse(stdout).total_tasks).toBe(2 * SESSIONS);
  expect(new Sqlite(sandbox.path('data/user.db')).prepare('SELECT text FROM labels').all()).toHaveLength(3);
  const together = storedFiles(sandbox);
  rmSync(sandbox.path('data'), { recursive: true });
  await sandbox.score([]);
  expect(together).toEqual(storedFiles(sandbox));
});

it.each([
  ['halfway through a write', 'writeFileSync', 'real(args[0], args[1].slice(0, 99))'],
  ['before a rename', 'renameSync', ''],
  ['before an outgrown file is removed', 'rmSync', ''],
  ['just after it', 'rmSync', 'real(...args)'],
])('kill -9 %s loses nothing, and the next run finishes the work', async (_, call, beforeKill) => {
  const sandbox = await grownSinceScored();
  const killScript = `import fs from 'node:fs'; import { syncBuiltinESMExports } from 'node:module';
    const real = fs.${call}; let calls = 0;
    fs.${call} = (...args) => { if (++calls < 4) return real(...args); ${beforeKill}; process.kill(process.pid, 'SIGKILL'); };
    syncBuiltinESMExports();`;
  expect((await sandbox.obsProcess(['score'], { env: preloading(killScript) })).status).not.toBe(0);
  expect(await sandbox.report({ scan: false })).toMatchObject({ total_sessions: SESSIONS, errors: [] });
  expect(await sandbox.report()).toMatchObject({ total_sessions: SESSIONS, total_tasks: 2 * SESSIONS, errors: [] });
  expect(Object.keys(storedFiles(sandbox))).toHaveLength(SESSIONS);
});

it.skipIf(process.platform === 'win32')('reports a full disk, and leaves stored data intact', async () => {
  const sandbox = await grownSinceScored();
  await labelMessage({ text: 'not so' }, 'correction', sandbox.options);
  const before = [storedFiles(sandbox), readFileSync(sandbox.path('data/user.db'))];
  // A file size limit makes writes fail the way a full disk does.
  const limited = (...args: string[]) =>
    spawnSync('/bin/sh', ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, PROGRAM, ...args], {
      cwd: sandbox.folder,
      env: sandbox.env,
      encoding: 'utf8',
    });
  expect(limited('score')).toMatchObject({ status: 2, stderr: expect.stringMatching(/^obs: cannot write .*\n$/) });
  expect(limited('signals', 'label', '--text', 'undo it', 'correction')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^obs: .*user\.db: .*\n$/),
  });
  expect([storedFiles(sandbox), readFileSync(sandbox.path('data/user.db'))]).toEqual(before);
  expect(await sandbox.report()).toMatchObject({ total_tasks: 2 * SESSIONS, errors: [] });
});

describe('while the index is rebuilt', () => {
  const report = ['health-report', '--until', '2026-03-31', '--json'];
  async function withoutIndex() {
    const sandbox = withLogs();
    const expected = JSON.parse((await sandbox.obs(report)).stdout);
    rmSync(sandbox.path(LOGS), { recursive: true });
    rmSync(sandbox.path('data/cache.db'));
    return { sandbox, expected };
  }

  it('kill -9 in the middle of a transaction loses nothing', async () => {
    const { sandbox, expected } = await withoutIndex();
    const killScript = `import { createRequire } from 'node:module';
      const Sqlite = createRequire(${JSON.stringify(PROGRAM)})('better-sqlite3');
      const statement = Object.getPrototypeOf(new Sqlite(':memory:').prepare('SELECT 1'));
      const run = statement.run; let steps = 0;
      statement.run = function (...args) {
        if (this.source.startsWith('INSERT INTO steps') && ++steps === 20) process.kill(process.pid, 'SIGKILL');
        return run.apply(this, args);
      };`;
    expect((await sandbox.obsProcess(report, { env: preloading(killScript) })).status).toBe(null);
    expect(JSON.parse((await sandbox.obs(report)).stdout)).toEqual(expected);
  });

  it('eight processes at once all give the whole report', async () => {
    const { sandbox, expected } = await withoutIndex();
    const results = await Promise.all(Array.from({ length: 8 }, () => sandbox.obsProcess(report)));
    expect(results.map(({ stdout }) => JSON.parse(stdout))).toEqual(results.map(() => expected));
  });

  it.skipIf(process.platform === 'win32').each([
    ['the cache cannot be created', false],
    ['the cache cannot grow', true],
  ])('a full disk gives the whole report if %s', async (_, hasCache) => {
    const { sandbox, expected } = await withoutIndex();
    if (hasCache) openCache(sandbox.path('data'), true).use((database) => database.close());
    const { stdout } = spawnSync(
      '/bin/sh',
      ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, PROGRAM, ...report],
      {
        cwd: sandbox.folder,
        env: sandbox.env,
        encoding: 'utf8',
      },
    );
    expect(JSON.parse(stdout)).toEqual(expected);
  });
});

describe('file system problems', () => {
  it.runIf(canObeyPermissions)('a read-only session folder gives a warning, and the metrics are still stored', () => {
    const sandbox = new Sandbox();
    sandbox.write('run/conversation.jsonl', goodSession('a'));
    chmodSync(sandbox.path('run'), 0o555);
    const result = obsObeyingPermissions(sandbox, ['score', 'run']);
    chmodSync(sandbox.path('run'), 0o755);
    expect(result).toMatchObject({ status: 0, stderr: expect.stringMatching(/warning: .*permission denied/) });
    expect(sandbox.list()).toHaveLength(1);
  });

  it.runIf(canObeyPermissions)('an unreadable file or folder is reported, and retried on the next run', async () => {
    const sandbox = withLogs();
    sandbox.write('.claude/projects/other/a.jsonl', goodSession('other'));
    const locked = ['.claude/projects/other', `${LOGS}/3.jsonl`].map((name) => sandbox.path(name));
    for (const path of locked) chmodSync(path, 0);
    const { stdout } = obsObeyingPermissions(sandbox, ['health-report', '--until', '2026-03-31', '--json']);
    for (const path of locked) chmodSync(path, 0o755);
    expect(JSON.parse(stdout)).toMatchObject({
      total_sessions: SESSIONS - 1,
      errors: locked.map((path) => ({ path, message: 'permission denied' })),
    });
    expect((await sandbox.report()).total_sessions).toBe(SESSIONS + 1);
  });

  it('symlink loops and dangling symlinks do not stop a scan', async () => {
    const sandbox = withLogs();
    for (const [name, target] of [
      ['up', '..'],
      ['a.jsonl', 'b.jsonl'],
      ['b.jsonl', 'a.jsonl'],
      ['gone.jsonl', 'nowhere'],
    ])
      symlinkSync(target, sandbox.path(`${LOGS}/${name}`));
    expect((await sandbox.report()).total_sessions).toBe(SESSIONS);
  });
});

describe('databases', () => {
  it('the cache is rebuilt after damage to any page', async () => {
    const sandbox = withLogs();
    const clean = await sandbox.report();
    const intact = readFileSync(sandbox.path('data/cache.db'));
    for (let page = 0; page < intact.length; page += 4096) {
      sandbox.write('data/cache.db', Buffer.from(intact).fill(0x5a, page, page + 4096));
      expect(await sandbox.report()).toEqual(clean);
    }
    sandbox.write('data/cache.db', intact.subarray(0, 10_000));
    expect(await sandbox.report()).toEqual(clean);
  });

  it('a damaged user database is reported and not modified', async () => {
    const sandbox = withLogs();
    await labelMessage({ text: 'not so' }, 'correction', sandbox.options);
    const path = sandbox.path('data/user.db');
    const intact = readFileSync(path);
    for (const damaged of [Buffer.from(intact).fill(0x5a, 0, 100), Buffer.from(intact).fill(0x5a, 4096)]) {
      sandbox.write('data/user.db', damaged);
      await expect(sandbox.score([])).rejects.toThrow(`${path}: the database is damaged, and was left as it is`);
      expect(readFileSync(path)).toEqual(damaged);
    }
  });

  it.each(['cache.db', 'user.db'])('a %s from a newer version is rejected and not modified', async (name) => {
    const sandbox = await grownSinceScored();
    new Sqlite(sandbox.path(`data/${name}`)).exec('PRAGMA user_version = 99').close();
    cpSync(sandbox.path('data'), sandbox.path('before'), { recursive: true });
    await expect(sandbox.report()).rejects.toThrow(`${name}: written by a newer obs`);
    expect(readFileSync(sandbox.path(`data/${name}`))).toEqual(readFileSync(sandbox.path(`before/${name}`)));
    expect(sandbox.list()).toEqual(sandbox.list('before/metrics'));
  });

  it('SQLite built for another Node version gives a one-line error with the fix', async () => {
    const failingDlopenScript = `process.dlopen = () => {
      throw Object.assign(new Error('compiled against\\nNODE_MODULE_VERSION 1'), { code: 'ERR_DLOPEN_FAILED' });
    }`;
    expect(await withLogs().obsProcess(['score'], { env: preloading(failingDlopenScript) })).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/^obs: .*run "npm rebuild better-sqlite3.*\n$/),
    });
  });
});
