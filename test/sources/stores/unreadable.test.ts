import { readFileSync, utimesSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { readCase } from '../../support/cases.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession } from '../formats/session-script.ts';
import { claudeCode } from '../formats/writers/claude.ts';
import { writeLog } from '../formats/writers/index.ts';
import { OPENCLAW_DATABASE, OPENCODE_DATABASE, runSql } from './support.ts';

const NO_SESSIONS_REGEX = /no (?:agent )?sessions? (?:found|to score|of)|none found/i;
const NEW_RECORDS = toJsonLines([
  { kind: 'start', cli_version: '9.1.0' },
  { kind: 'said', body: 'Add paging' },
]);

const inSandbox = (sandbox: Sandbox, name: string) =>
  readCase(`formats/${name}`).replaceAll('/srv/app', sandbox.folder);
const openCode = (sandbox: Sandbox, sql: string) =>
  runSql(
    sandbox.path(OPENCODE_DATABASE),
    `${inSandbox(sandbox, 'opencode-2.sql')} UPDATE session_v2 SET version = '3.0.1'; ${sql}`,
  );
const openClaw = (sandbox: Sandbox, sql: string) =>
  runSql(sandbox.path(OPENCLAW_DATABASE), `${inSandbox(sandbox, 'openclaw.sql')} PRAGMA user_version = 31; ${sql}`);

const STORES: [name: string, says: string, write: (sandbox: Sandbox) => unknown][] = [
  [
    'a renamed table',
    'opencode store (version 3.0.1)',
    (sandbox) => openCode(sandbox, 'ALTER TABLE session_v2 RENAME TO session_v3'),
  ],
  [
    'a renamed column',
    'opencode store (version 3.0.1)',
    (sandbox) => openCode(sandbox, 'ALTER TABLE session_message RENAME data TO body'),
  ],
  [
    'new message types',
    'opencode store (version 3.0.1)',
    (sandbox) => openCode(sandbox, "UPDATE session_message SET type = 'turn' WHERE type = 'assistant'"),
  ],
  [
    'a file that is no database',
    'opencode store (version unknown): the database is damaged',
    (sandbox) => sandbox.write(OPENCODE_DATABASE, 'x'.repeat(500)),
  ],
  [
    'damaged pages',
    'openclaw store (schema version 31): the database is damaged',
    (sandbox) => writeFileSync(openClaw(sandbox, ''), readFileSync(sandbox.path(OPENCLAW_DATABASE)).fill(0xff, 4096)),
  ],
  [
    'a newer schema',
    'openclaw store (version 2027.1.2)',
    (sandbox) =>
      openClaw(
        sandbox,
        "ALTER TABLE transcript_events RENAME TO log; CREATE TABLE schema_meta (app_version); INSERT INTO schema_meta VALUES ('2027.1.2')",
      ),
  ],
  [
    'a new encoding',
    'openclaw store (schema version 31)',
    (sandbox) => openClaw(sandbox, 'UPDATE transcript_events SET event_json = NULL WHERE seq > 0'),
  ],
  [
    'logs of another kind',
    'codex store (version 9.1.0)',
    (sandbox) => sandbox.write('.codex/sessions/2027/01/02/a.jsonl', NEW_RECORDS),
  ],
  [
    'a known header before unknown records',
    'pi store (schema version 9)',
    (sandbox) =>
      sandbox.write(
        '.pi/agent/sessions/a/b.jsonl',
        toJsonLines([{ type: 'session', version: 9, cwd: '/a' }, { type: 'ask' }, { type: 'say' }]),
      ),
  ],
  [
    'logs in plain text',
    'cursor store (version unknown)',
    (sandbox) => sandbox.write('.cursor/projects/a/agent-transcripts/b.txt', 'user:\nHi'),
  ],
  [
    'a database in place of logs',
    'copilot store (schema version 4)',
    (sandbox) =>
      runSql(
        sandbox.path('.copilot/session-state/a/events.db'),
        'PRAGMA user_version = 4; CREATE TABLE a (b); INSERT INTO a VALUES (1)',
      ),
  ],
];

describe.each(STORES)('a store with %s', (_, says, write) => {
  it('is reported by every command, each time', async () => {
    const sandbox = new Sandbox();
    write(sandbox);
    sandbox.write('obs.config.json', JSON.stringify({ guards: [{ metric: 'fitness', min: 0 }] }));
    const reports = ['health-report', 'efficiency', 'drift', 'score', 'check', 'doctor'];
    for (const args of [[], ['score', '--last'], ...reports.flatMap((name) => [[name], [name, '--json']])]) {
      const { status, stdout, stderr } = await sandbox.obs(args);
      const output = `${args.includes('--json') ? stdout : stdout + stderr}`.replace(/\s+/g, ' ');
      expect([args, output]).toEqual([args, expect.stringContaining(says)]);
      expect(output).not.toMatch(NO_SESSIONS_REGEX);
      expect(status).toBe(args.length === 0 ? 0 : 2);
    }
  });

  it("stops a check from passing on another agent's sessions", async () => {
    const sandbox = new Sandbox();
    writeLog(sandbox, claudeCode, cartFixSession());
    sandbox.write('obs.config.json', JSON.stringify({ guards: [{ metric: 'fitness', min: 0 }] }));
    const check = async () => JSON.parse((await sandbox.obs(['check', '--until', '2026-03-10', '--json'])).stdout);
    expect(await check()).toMatchObject({ passed: true });
    write(sandbox);
    const expected = {
      passed: false,
      total_sessions: 1,
      notes: [expect.stringContaining(says.split(':')[0])],
      errors: [{ message: expect.stringContaining(says) }],
    };
    expect([await check(), await check()]).toMatchObject([expected, expected]);
  });
});

it('reads the old tables, and still reports the newer ones beside them', async () => {
  const sandbox = new Sandbox();
  openCode(sandbox, "CREATE TABLE session_v3 (id, version); INSERT INTO session_v3 VALUES ('ses_a', '3.10.0')");
  expect(await sandbox.score([])).toMatchObject({
    sessions: { length: 1 },
    errors: [{ message: expect.stringMatching(/version 3\.10\.0.*session_v3/) }],
  });
});

it('reads a newer schema whose transcripts are where they were', async () => {
  const sandbox = new Sandbox();
  openClaw(sandbox, '');
  expect(await sandbox.score([])).toMatchObject({ sessions: { length: 1 }, errors: [] });
});

it('dates an unreadable database by its write-ahead log', async () => {
  const sandbox = new Sandbox();
  utimesSync(sandbox.write(OPENCODE_DATABASE, 'x'.repeat(500)), 1000, 1000);
  const errorsOfGate = async () => (await sandbox.report({ failUnder: 0.5 })).errors;
  expect(await errorsOfGate()).toEqual([]);
  sandbox.write(`${OPENCODE_DATABASE}-wal`, 'x');
  expect(await errorsOfGate()).toHaveLength(1);
});

it('does not take the files of an agent that was never used for unreadable logs', async () => {
  const sandbox = new Sandbox();
  for (const name of [
    '.claude/projects/a/memory/MEMORY.md',
    '.claude/projects/a/sessions-index.json',
    '.codex/history.jsonl',
    '.codex/session_index.jsonl',
    '.gemini/tmp/a/logs.json',
    '.cursor/projects/a/mcps/chat/tools/send.json',
    '.copilot/session-state/a/workspace.yaml',
    '.local/share/opencode/auth.json',
    '.openclaw/agents/main/sessions/sessions.json',
  ])
    sandbox.write(name, '{"a":1}\n');
  sandbox.write('.claude/projects/a/b.jsonl', '{"type":"summary","summary":"A","leafUuid":"b"}\n');
  runSql(sandbox.path('.codex/thread_history.sqlite'), 'CREATE TABLE turns (id)');
  runSql(sandbox.path(OPENCLAW_DATABASE), 'PRAGMA user_version = 1; CREATE TABLE cache_entries (id)');
  expect((await sandbox.report()).errors).toEqual([]);
});
