import { appendFileSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { expect, it } from 'vitest';
import { installCopy } from '../support/installed-copy.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { badSession, readJson } from '../support/scoring.ts';

const REBUILD = 'run "npm rebuild better-sqlite3 --ignore-scripts=false" in';

function installed() {
  const sandbox = new Sandbox();
  sandbox.write('one.jsonl', badSession('one'));
  new Sqlite(sandbox.path('opencode.db')).exec('CREATE TABLE part (id)').close();
  return installCopy(sandbox, 'lib/node_modules/agent-obs');
}

function asNode(version: string) {
  const script = `Object.defineProperty(process.versions, 'node', { value: '${version}' })`;
  return { NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(script)}` };
}

it('pins the last better-sqlite3 that has a prebuilt addon for Node 20', () => {
  const { engines, dependencies } = readJson(join(ROOT, 'package.json'));
  expect([engines.node, dependencies['better-sqlite3']]).toEqual(['>=20.19', '12.9.0']);
});

it('has JSON, secure_delete and full-text search', () => {
  const database = new Sqlite(':memory:');
  database.exec(`CREATE VIRTUAL TABLE notes USING fts5 (text); INSERT INTO notes VALUES ('{"tool": "grep"}')`);
  expect(database.prepare("SELECT text ->> 'tool' FROM notes('grep')").pluck().all()).toEqual(['grep']);
  expect(database.pragma('secure_delete = ON', { simple: true })).toBe(1);
});

it.each(['score one.jsonl', 'score opencode.db', 'failures', 'score --last', 'watch opencode.db', 'doctor'])(
  'after an install that skipped scripts, "obs %s" says in one line how to build SQLite',
  (command) => {
    const { folder, addon, obs } = installed();
    rmSync(addon);
    expect(obs(command.split(' '))).toMatchObject({
      status: 2,
      stdout: '',
      stderr: `obs: SQLite is not built, as after an install that skips scripts; ${REBUILD} ${folder}\n`,
    });
  },
);

it('says in one line how to replace an addon that does not load', () => {
  const { folder, addon, obs } = installed();
  writeFileSync(addon, 'for another machine');
  expect(obs(['score', 'opencode.db'])).toMatchObject({
    status: 2,
    stderr: `obs: SQLite was built for another Node or machine; ${REBUILD} ${folder}\n`,
  });
});

it('says to update Node only where the addon would abort it', () => {
  const { addon, obs } = installed();
  const score = (version: string) => obs(['score', 'one.jsonl'], asNode(version));
  // An addon that was compiled on a recent Node has this name already.
  const hasCleanupHooks = readFileSync(addon).includes('RemoveEnvironmentCleanupHook');
  expect(score('24.21.0').status).toBe(hasCleanupHooks ? 2 : 0);
  appendFileSync(addon, 'RemoveEnvironmentCleanupHook');
  expect(score('24.21.0')).toMatchObject({
    status: 2,
    stderr: expect.stringMatching(/^obs: .*crashes Node 24\.21\.0; update Node to 24\.22 or later.*\n$/),
  });
  expect(['24.19.0', '24.22.0', '26.10.0'].map((version) => score(version).status)).toEqual([2, 0, 0]);
});
