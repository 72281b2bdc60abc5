import { describe, expect, it } from 'vitest';
import { casePath, readCase } from '../../support/cases.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession, SessionScript, textBlocks } from '../formats/session-script.ts';
import { type Export, exportOf, putInDatabase, treeOf } from '../formats/writers/opencode.ts';
import { exportV2Of, putInDatabaseV2, upgrade } from '../formats/writers/opencode-2.ts';
import { correctedSession, idsOf, OPENCODE_DATABASE, readSessions, runSql, sumOf } from './support.ts';

const PAGING = {
  agent: 'opencode',
  project: 'app',
  totals: {
    human_messages: 1,
    tool_calls: 2,
    unknown_records: 0,
    tokens: { input: 3000, cache_read: 1500, output: 360 },
  },
  task_metrics: [{ outcome: 'failed' }],
};

const writeExports = (sandbox: Sandbox, sessions: { info: { id: string } }[]) => {
  for (const each of sessions) sandbox.write(`exports/${each.info.id}.json`, JSON.stringify(each));
  return sandbox.path('exports');
};

const STORES: [string, (sandbox: Sandbox, sessions: Export[]) => string][] = [
  ['version 1 exports', writeExports],
  ['version 2 exports', (sandbox, sessions) => writeExports(sandbox, sessions.map(upgrade))],
  ['version 1 database', (sandbox, sessions) => putInDatabase(sandbox.path('opencode.db'), ...sessions)],
  ['version 2 database', (sandbox, sessions) => putInDatabaseV2(sandbox.path('opencode.db'), ...sessions.map(upgrade))],
  [
    'storage tree',
    (sandbox, sessions) => {
      for (const [path, record] of sessions.flatMap(treeOf)) sandbox.write(`storage/${path}`, JSON.stringify(record));
      return sandbox.path('storage/session');
    },
  ],
];

describe("OpenCode 2's store", () => {
  it('is found and read, like its export', async () => {
    const sandbox = new Sandbox();
    runSql(sandbox.path(OPENCODE_DATABASE), readCase('formats/opencode-2.sql'));
    const stored = await sandbox.score([]);
    const exported = await sandbox.score([casePath('formats/opencode-2-export.json')]);
    expect([stored, exported]).toMatchObject(Array(2).fill({ errors: [], sessions: [PAGING] }));
    expect(idsOf(exported.sessions[0])).toEqual(idsOf(stored.sessions[0]));
  });

  it('has each session once after an upgrade, with those that were never copied', async () => {
    const sandbox = new Sandbox();
    const path = runSql(sandbox.path(OPENCODE_DATABASE), readCase('formats/opencode-2.sql'));
    runSql(path, readCase('formats/opencode-2-upgraded.sql'));
    expect((await sandbox.score([])).sessions).toMatchObject([{ agent_version: '2.2.5' }, PAGING]);
    runSql(path, "DELETE FROM session_v2 WHERE id = 'ses_before01'");
    expect((await sandbox.score([], { store: false })).sessions).toMatchObject([{ agent_version: '1.19.5' }, PAGING]);
  });

  it('gives way to the old tables for a session that version 1 continued', () => {
    const path = putInDatabaseV2(new Sandbox().path('opencode.db'), exportV2Of(cartFixSession()));
    runSql(
      putInDatabase(path, exportOf(correctedSession())),
      'UPDATE session SET time_updated = time_updated + 999999',
    );
    expect(readSessions(path)[0].events.filter(({ kind }) => kind === 'prompt')).toHaveLength(2);
  });

  it('is not assumed of a version 1 store that has a session_message table', async () => {
    const sandbox = new Sandbox();
    const path = putInDatabase(sandbox.path(OPENCODE_DATABASE));
    runSql(path, "CREATE TABLE session_message (type); INSERT INTO session_message VALUES ('model-switched')");
    expect((await sandbox.report()).errors).toEqual([]);
    putInDatabase(path, exportOf(cartFixSession()));
    expect(await sandbox.score([])).toMatchObject({ errors: [], sessions: [{ totals: { tool_calls: 4 } }] });
  });

  it('keeps all ids through an upgrade, so that a forgotten session stays forgotten', async () => {
    const sandbox = new Sandbox();
    const old = exportOf(correctedSession());
    const ids = [];
    for (const [, write] of STORES) {
      const own = new Sandbox();
      ids.push(idsOf((await own.score([write(own, [old])])).sessions[0]));
    }
    expect(ids).toEqual(STORES.map(() => ids[0]));

    const path = putInDatabase(sandbox.path(OPENCODE_DATABASE), old);
    await sandbox.score([]);
    expect((await sandbox.obs(['forget', old.info.id])).status).toBe(0);
    putInDatabaseV2(path, exportV2Of(correctedSession().ask('Add a page of orders').say('Which route?')));
    expect([(await sandbox.report()).total_sessions, sandbox.list()]).toEqual([0, []]);
  });

  it('does not add reasoning twice in a session copied from a version that counted it as output', () => {
    const session = exportV2Of(new SessionScript().ask('Why?').say('Because.'));
    session.info.version = '1.2.16';
    session.messages[2].tokens.reasoning = 50;
    const [{ events }] = readSessions(putInDatabaseV2(new Sandbox().path('opencode.db'), session));
    expect(events[1]).toMatchObject({ usage: { output: 120 } });
  });

  it('counts a damaged row or part as damaged', () => {
    const path = putInDatabaseV2(new Sandbox().path('opencode.db'), exportV2Of(cartFixSession()));
    runSql(
      path,
      `UPDATE session_message SET data = '{"a":' WHERE seq = 2; UPDATE session_part SET data = X'22ff22' WHERE rowid = 2`,
    );
    expect(readSessions(path)).toMatchObject([{ malformedLines: 2, damagedLines: [{ line: 3 }, { line: 4 }] }]);
  });

  it.each([
    ['OPENCODE_DB', 'elsewhere/work.sqlite', (sandbox) => sandbox.path('elsewhere/work.sqlite')],
    ['OPENCODE_DB', '.local/share/opencode/work', () => 'work'],
    ['OPENCODE_DB', OPENCODE_DATABASE, () => ':memory:'],
    ['OPENCODE_DATA_DIR', 'elsewhere/opencode.db', (sandbox) => sandbox.path('elsewhere')],
    ['OPENCODE_DATA_DIR', OPENCODE_DATABASE, (sandbox) => sandbox.path('elsewhere')],
  ])('is found with %s set, in %s', async (name, file, value) => {
    const sandbox = new Sandbox();
    // The tables that identify it are not at the start of the file.
    runSql(sandbox.path(file), `CREATE TABLE a (b); CREATE TABLE c (d); CREATE TABLE e (f /* ${'x'.repeat(3900)} */);`);
    runSql(sandbox.path(file), readCase('formats/opencode-2.sql'));
    sandbox.env[name] = value(sandbox);
    expect(await sandbox.score([])).toMatchObject({ errors: [], sessions: [PAGING] });
  });
});

describe("OpenCode 2's messages", () => {
  const call = (state, name = 'shell') => ({
    type: 'assistant',
    finish: 'tool-calls',
    content: [{ type: 'tool', id: 'call_1', name, state: { input: { command: 'npm test' }, ...state } }],
  });
  const ran = (metadata, text = 'output') => call({ status: 'completed', content: textBlocks(text), metadata });
  const failed = (type, message) => call({ status: 'error', error: { type, message } });
  const aborted = { error: { type: 'aborted', message: 'Step interrupted' } };
  const idle = (outcome) => ({ type: 'idle', outcome });
  const started = ran({ status: 'running', shellID: 'sh_1' }, 'Command moved to the background');
  const notice = (state, metadata) => ({
    type: 'synthetic',
    text: `<shell id="sh_1" state="${state}" command="npm test">\n3 failed\n</shell>`,
    metadata: { source: 'shell', shellID: 'sh_1', state, ...metadata },
  });
  const sessionOf = (...messages) => {
    const all = [{ type: 'user', text: 'Run the tests' }, ...messages];
    const timed = all.map((each, at) => ({ id: `msg_${at}`, time: { created: 1772355600000 + at * 1000 }, ...each }));
    return readSessions(new Sandbox().write('a.json', JSON.stringify({ info: { id: 'ses_a' }, messages: timed })))[0];
  };

  it.each([
    ['a timeout', [ran({ timeout: true })], 'failed'],
    ['a signal', [ran({ signal: 'SIGKILL' })], 'failed'],
    ['a tool error', [failed('tool.execution', 'No such file')], 'failed'],
    ['a call that is still being written', [call({ status: 'streaming', input: '{"comm' })], 'unknown'],
    ["a rule's denial", [failed('permission.rejected', 'Permission denied: shell')], 'cancelled'],
    ['a refusal with feedback', [failed('permission.rejected', 'Use pnpm')], 'rejected rejection aside:Use pnpm'],
    [
      'a refusal',
      [{ ...failed('aborted', 'The user declined this tool call'), ...aborted }, idle('interrupted')],
      'rejected rejection',
    ],
    [
      'a refusal copied from version 1',
      [failed('tool.execution', 'The user rejected permission to use this tool')],
      'rejected rejection',
    ],
    [
      'an interruption',
      [{ ...failed('aborted', 'Tool execution interrupted'), ...aborted }, { type: 'synthetic' }, idle('interrupted')],
      'cancelled interruption',
    ],
    [
      'an interruption between responses',
      [ran({ exit: 0 }), idle('interrupted'), { type: 'user', text: 'Stop' }],
      'ok interruption typed:Stop',
    ],
    ['a failed turn', [ran({ exit: 0 }), idle('failed')], 'ok outage'],
    ['a message during a turn', [ran({ exit: 0 }), { type: 'user', text: 'And lint' }], 'ok aside:And lint'],
    ['a background command', [started], 'running'],
    ['a background command that passes', [started, notice('completed', { exit: 0 })], 'ok'],
    ['a background command that fails', [started, notice('completed', { exit: 1 })], 'failed'],
    ['a background command that is cancelled', [started, notice('cancelled', {})], 'cancelled'],
    ['only an image', [{ type: 'user', text: '', files: [{ mime: 'image/png' }] }], 'typed:[image]'],
    ['only a file', [{ type: 'user', text: '', files: [{ mime: 'text/plain' }] }], 'typed:[file]'],
    [
      'text from no person',
      ['system', 'skill', 'shell', 'agent-switched', 'model-switched', 'location-switched'].map((type) => ({
        type,
        text: 'No',
      })),
      '',
    ],
  ])('reads %s', (_, messages, expected) => {
    const { events, unknownRecords } = sessionOf(...messages);
    const seen = events.slice(1).flatMap((event) => {
      if (event.kind === 'step') return event.background ?? event.status;
      if (event.kind === 'prompt') return `${event.origin}:${event.text}`;
      return event.kind === 'response' || event.kind === 'idle' ? [] : event.kind;
    });
    expect([seen.join(' '), unknownRecords]).toEqual([expected, {}]);
  });

  it('bills a compaction to no task', () => {
    expect(
      sessionOf({ type: 'compaction', status: 'completed', tokens: { input: 900, output: 70, reasoning: 5 } }),
    ).toMatchObject({
      events: [{ kind: 'prompt' }, { kind: 'compaction' }],
      overhead: [{ usage: { input: 900, output: 75 } }],
    });
  });

  it('knows the renamed tools', () => {
    const patchText = '*** Begin Patch\n*** Update File: a.ts\n@@\n-a\n+b\n*** End Patch';
    const { events } = sessionOf(
      call({ input: { patchText } }, 'patch'),
      call({}, 'subagent'),
      call({ input: { path: 'b.ts' } }, 'read'),
    );
    expect(events.filter(({ kind }) => kind === 'step')).toMatchObject([
      { toolKind: 'edit', paths: ['a.ts'] },
      { toolKind: 'agent' },
      { toolKind: 'read', paths: ['b.ts'] },
    ]);
  });
});

describe.each(STORES)('OpenCode, %s', (_, write) => {
  const load = (name: string): Export => JSON.parse(readCase(`reports/${name}.json`));
  const score = async (...sessions: Export[]) => {
    const sandbox = new Sandbox();
    const result = await sandbox.score([write(sandbox, sessions)]);
    expect(result.errors).toEqual([]);
    return sumOf(result.sessions);
  };
  /** Gives the messages ids in OpenCode's own form, as if they were made at the given times. */
  const withTimesInIds = (session: Export, madeAt: (created: number) => number) => {
    for (const [at, { info }] of session.messages.entries())
      info.id = `msg_${(madeAt(info.time.created) % 2 ** 36).toString(16).padStart(9, '0')}00${at}AbCdEfGhIjKlMn`;
    return session;
  };
  const subAgentOf = (parent: Export, start: number) =>
    exportOf(
      new SessionScript('child', new Date(start).toISOString()).ask('Look').read('a.ts').say('Seen.'),
      parent.info.id,
    );

  it('counts the history of a renamed fork once', async () => {
    expect(await score(load('renamed-fork/parent'), load('renamed-fork/fork'))).toMatchObject({
      tasks: 2,
      output: 600,
      cents: 6,
    });
  });

  it('knows a fork without its parent, by its old messages or by when its ids were made', async () => {
    const fork = load('renamed-fork/fork');
    expect(await score(fork)).toMatchObject({ tasks: 1, output: 300 });
    withTimesInIds(fork, (created) => Math.max(created, fork.info.time.created));
    expect(await score(fork)).toMatchObject({ tasks: 1, output: 300 });
  });

  it('keeps the messages of a session that was imported, or whose clock was wrong', async () => {
    const other = exportOf(cartFixSession('other', '2026-02-01T10:00:00Z'));
    const continued = load('renamed-fork/fork');
    const skewed = load('renamed-fork/parent');
    skewed.info.time.created += 12_000;
    expect(await score(other, skewed)).toMatchObject({ tasks: 2 });
    expect(await score(withTimesInIds(continued, (created) => created))).toMatchObject({ tasks: 2 });
    const imported = load('renamed-fork/parent');
    imported.info.time.created += 86_400_000;
    expect(await score(withTimesInIds(imported, () => imported.info.time.created))).toMatchObject({
      tasks: 1,
      output: 300,
    });
  });

  it('bills undone work, and puts it in no task', async () => {
    expect(await score(load('undone/export'))).toMatchObject({ tasks: 1, messages: 1, calls: 2, output: 600 });
  });

  it('ignores a revert of a message that is gone', async () => {
    const session = load('undone/export');
    session.info.revert = { messageID: 'msg_gone' };
    expect(await score(session)).toMatchObject({ tasks: 2, output: 600 });
  });

  it('undoes a message from the named part on', async () => {
    const session = load('undone/export');
    const { info, parts } = session.messages[1];
    parts.push({ ...session.messages[2].parts[0], id: 'prt_z', callID: 'prt_z' });
    session.info.revert = { messageID: info.id, partID: 'prt_z' };
    expect(await score(session)).toMatchObject({ tasks: 1, messages: 1, calls: 1, output: 600 });
  });

  it("adds a sub-agent's work to its parent, unless the turn that started it was undone", async () => {
    const parent = load('undone/export');
    const [kept, undone] = [1, 5].map((at) => subAgentOf(parent, parent.messages[at].info.time.created));
    expect(await score(parent, kept)).toMatchObject({ tasks: 1, messages: 1, calls: 3, output: 840 });
    expect(await score(parent, undone)).toMatchObject({ tasks: 1, messages: 1, calls: 2, output: 840 });
  });
});

it.each([
  ['an export', (sandbox, session) => writeExports(sandbox, [session])],
  ['the database', (sandbox, session) => putInDatabaseV2(sandbox.path('opencode.db'), session)],
])('OpenCode 2: a fork names its parent in %s', async (_, write) => {
  const sandbox = new Sandbox();
  const fork = upgrade(JSON.parse(readCase('reports/renamed-fork/fork.json')));
  fork.info.fork = { sessionID: 'ses_gone' };
  expect(sumOf((await sandbox.score([write(sandbox, fork)])).sessions)).toMatchObject({ tasks: 1, output: 300 });
});

it('OpenCode: an undo replaces the stored session, even if no time in the database changes', async () => {
  const sandbox = new Sandbox();
  const session: Export = JSON.parse(readCase('reports/undone/export.json'));
  const path = putInDatabase(sandbox.path(OPENCODE_DATABASE), { ...session, info: { ...session.info, revert: null } });
  expect((await sandbox.report({ until: '2026-03-10' })).total_tasks).toBe(2);
  putInDatabase(path, session);
  expect((await sandbox.report({ until: '2026-03-10' })).total_tasks).toBe(1);
});
