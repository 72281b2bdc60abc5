import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { readCase } from '../../support/cases.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession, SessionScript, textBlocks } from '../formats/session-script.ts';
import { putInOpenClaw } from '../formats/writers/openclaw.ts';
import { pi } from '../formats/writers/pi.ts';
import { asZstd, zstdBomb } from '../formats/zstd.ts';
import { correctedSession, idsOf, OPENCLAW_DATABASE, readSessions, runSql, sumOf } from './support.ts';

const SESSIONS = '.openclaw/agents/main/sessions';
const PAGING = {
  agent: 'openclaw',
  totals: { tool_calls: 2, malformed_lines: 0, unknown_records: 0 },
  task_metrics: [{ outcome: 'failed' }],
};
const CHILD_KEY = 'agent:main:subagent:1234';

const twoTasks = () => pi.records(cartFixSession().ask('Next, add a page that lists all orders').say('Which route?'));
const child = () =>
  pi.records(new SessionScript('child', '2026-03-02T10:00:20Z').ask('Find it').read('a.ts').say('Found.'));

function withStore(...sessions: Parameters<typeof putInOpenClaw>[1][]) {
  const sandbox = new Sandbox();
  return { sandbox, path: putInOpenClaw(sandbox.path(OPENCLAW_DATABASE), ...sessions) };
}

async function scoreAll(sandbox: Sandbox, paths: string[] = []) {
  const { sessions, errors } = await sandbox.score(paths, { store: false });
  expect([errors, sessions.filter(({ totals }) => totals.unknown_records + totals.malformed_lines > 0)]).toEqual([
    [],
    [],
  ]);
  return { sessions: sessions.length, ...sumOf(sessions) };
}

/** The first call starts a sub-agent. */
function spawningParent() {
  const entries = twoTasks();
  entries[2].message.content[0].name = 'sessions_spawn';
  Object.assign(entries[3].message, {
    isError: false,
    content: textBlocks(JSON.stringify({ childSessionKey: CHILD_KEY })),
  });
  return entries;
}

function archive(path: string, entries: Record<string, unknown>[], key: string, pack = (bytes: Buffer) => bytes) {
  const sql = "INSERT INTO session_transcript_archives VALUES (?, ?, 'zstd', ?, 1772449200000)";
  runSql(path, sql, entries[0].id, key, pack(Buffer.from(toJsonLines(entries))));
}

it.each([
  [{}, '.openclaw'],
  [{ OPENCLAW_STATE_DIR: 'HOME/state', OPENCLAW_HOME: 'HOME/service' }, 'state'],
  [{ OPENCLAW_HOME: 'HOME/service' }, 'service/.openclaw'],
  [{ OPENCLAW_HOME: '~/service', OPENCLAW_STATE_DIR: ' ' }, 'service/.openclaw'],
])('finds the database and the older logs of every agent with %j', async (variables, folder) => {
  const sandbox = new Sandbox();
  for (const [name, value] of Object.entries(variables)) sandbox.env[name] = value.replace('HOME', sandbox.folder);
  runSql(sandbox.path(`${folder}/agents/a/agent/openclaw-agent.sqlite`), readCase('formats/openclaw.sql'));
  putInOpenClaw(sandbox.path(`${folder}/agents/b/agent/openclaw-agent.sqlite`), { entries: twoTasks() });
  sandbox.write(`${folder}/agents/c/sessions/old.jsonl`, toJsonLines(pi.records(cartFixSession('old'))));
  expect(await sandbox.score([])).toMatchObject({
    errors: [],
    sessions: [PAGING, { agent: 'openclaw' }, { agent: 'openclaw' }],
  });
});

it('reads a store from before rows were compressed', async () => {
  const sandbox = new Sandbox();
  const path = runSql(
    sandbox.path(OPENCLAW_DATABASE),
    'CREATE TABLE transcript_events (session_id, seq, event_json, created_at)',
  );
  for (const [seq, entry] of [...twoTasks().entries()].reverse())
    runSql(path, "INSERT INTO transcript_events VALUES ('a', ?, ?, 0)", seq, JSON.stringify(entry));
  expect(await scoreAll(sandbox)).toMatchObject({ tasks: 2, calls: 4 });
});

it('keeps all ids through an import, and counts a file that was left behind once', async () => {
  const sandbox = new Sandbox();
  const entries = pi.records(correctedSession());
  const file = sandbox.write(`${SESSIONS}/${entries[0].id}.jsonl`, toJsonLines(entries));
  const before = (await sandbox.score([])).sessions.map(idsOf);
  const path = putInOpenClaw(sandbox.path(OPENCLAW_DATABASE), { entries });
  for (const paths of [[], [path], [dirname(file)], [sandbox.path('.openclaw')], [file]]) {
    const { sessions, errors } = await sandbox.score(paths);
    expect([sessions.map(idsOf), errors]).toEqual([before, []]);
  }
  expect(await sandbox.report()).toMatchObject({ total_sessions: 1, total_tasks: 1 });
  await sandbox.obs(['forget', String(entries[0].id)]);
  putInOpenClaw(path, { entries: pi.records(correctedSession().ask('Add a page of orders').say('Which route?')) });
  expect([(await sandbox.report()).total_sessions, sandbox.list()]).toEqual([0, []]);
});

it.each([true, false])('keeps the work from before a reset, whose entry has a parent: %s', async (hasParent) => {
  const entries = twoTasks();
  const [{ parentId, timestamp }] = entries.slice(-2);
  entries.at(-2).parentId = 'r';
  entries.splice(-2, 0, { type: 'reset', id: 'r', parentId: hasParent ? parentId : null, timestamp });
  expect(await scoreAll(withStore({ entries }).sandbox)).toMatchObject({ tasks: 2, calls: 4 });
});

it('takes the copy that a rewind makes for the same session, and bills what was undone', async () => {
  const [header, ...rest] = twoTasks();
  const timestamp = '2026-03-02T11:00:00.000Z';
  const leaf = { type: 'leaf', id: 'l', parentId: rest.at(-1).id, timestamp, targetId: rest.at(-2).parentId };
  const { sandbox } = withStore(
    { entries: [header, ...rest] },
    { entries: [{ ...header, id: 'copy', timestamp }, ...rest, leaf] },
  );
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, tasks: 1, output: 720 });
});

it.each([undefined, asZstd])('reads an archived session once, with its published file', async (pack) => {
  const { sandbox, path } = withStore();
  const entries = twoTasks();
  archive(path, entries, 'agent:main:main', pack);
  sandbox.write(`${SESSIONS}/${entries[0].id}.jsonl.deleted.2026-03-02T11-00-00.000Z`, toJsonLines(entries));
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, tasks: 2, calls: 4 });
  putInOpenClaw(path, { entries });
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, tasks: 2, calls: 4 });
  runSql(path, 'DELETE FROM transcript_events');
  putInOpenClaw(path, {
    entries: [entries[0], ...pi.records(cartFixSession('next', '2026-03-03T10:00:00Z')).slice(1)],
  });
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, calls: 8 });
});

it('reads a cold session from the database or its file, and reports a missing file', async () => {
  const { sandbox, path } = withStore();
  const rows = twoTasks().map((entry, seq) => ({ kind: 'event', row: { seq, event_json: JSON.stringify(entry) } }));
  const bytes = asZstd(
    Buffer.from(toJsonLines([{ kind: 'header', version: 1 }, ...rows, { kind: 'identity', row: {} }])),
  );
  runSql(path, "INSERT INTO session_transcript_cold_archives VALUES ('a', 'a.jsonl.zst', 'sqlite', ?)", bytes);
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, tasks: 2 });
  runSql(path, "UPDATE session_transcript_cold_archives SET storage = 'file', archive_blob = NULL");
  expect((await sandbox.report()).errors).toMatchObject([
    { message: expect.stringMatching(/a\.jsonl\.zst: no such file/) },
  ]);
  sandbox.write(`${SESSIONS}/cold/a.jsonl.zst`, bytes);
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, tasks: 2 });
});

it('adds a spawned session to the task that started it, but not a thread of the same chat', async () => {
  const { sandbox } = withStore(
    { entries: pi.records(cartFixSession('before', '2026-03-01T10:00:00Z')) },
    { entries: spawningParent() },
    { entries: child(), key: CHILD_KEY, spawnedBy: 'agent:main:main' },
    { entries: pi.records(cartFixSession('thread')), key: 'agent:main:thread:1', parentKey: 'agent:main:main' },
  );
  const { sessions } = await sandbox.score([]);
  expect(sessions).toHaveLength(3);
  expect(sessions.find(({ session_id }) => session_id === twoTasks()[0].id)).toMatchObject({
    totals: { human_messages: 2, missing_sub_agent_logs: 0 },
    task_metrics: [{ tool_calls: 5 }, { tool_calls: 0 }],
  });
});

it("finds the parent of an archived sub-agent, and else does not take its prompt for a person's", async () => {
  const { sandbox, path } = withStore();
  archive(path, child(), CHILD_KEY);
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, messages: 0 });
  const entries = spawningParent();
  putInOpenClaw(path, { entries });
  runSql(
    path,
    'UPDATE transcript_events SET event_json = ?, event_zstd = NULL WHERE seq = 3',
    JSON.stringify(entries[3]),
  );
  expect(await scoreAll(sandbox)).toMatchObject({ sessions: 1, messages: 2, calls: 5 });
});

it.each(['\'{"type":\'', 'NULL', "X'28b52ffd0058ff'", "X'7b22ff223a317d'"])('counts the row %s as damaged', (value) => {
  const { path } = withStore({ entries: twoTasks() });
  runSql(path, `UPDATE transcript_events SET event_json = NULL, event_zstd = ${value} WHERE seq = 5`);
  const [session] = readSessions(path);
  expect(session).toMatchObject({ malformedLines: 1, damagedLines: [{ line: 6 }] });
  expect(session.events.filter(({ kind }) => kind === 'step')).toHaveLength(4);
});

it.each([
  ['one row', 600, 'seq = 5'],
  ['all rows together', 100, 'seq > 1'],
])('stops at the size limit, for %s', (_, blocks, rows) => {
  const { path } = withStore({ entries: twoTasks() });
  runSql(path, `UPDATE transcript_events SET event_json = NULL, event_zstd = ? WHERE ${rows}`, zstdBomb(blocks, 'x'));
  expect(() => readSessions(path)).toThrow('unpacks to over 200 times its size');
});
