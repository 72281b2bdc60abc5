import { appendFileSync, cpSync, readdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { getEfficiency } from '../../src/index.ts';
import { ALL_DAYS, casePath, recordsOfCase, summariseLog, summariseLogs } from '../support/cases.ts';
import { ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';

const replaceIn = (records: unknown[], from: string | RegExp, to: string) =>
  JSON.parse(JSON.stringify(records).replaceAll(from, to));

describe('a gateway that gives every response one id', () => {
  const relay = recordsOfCase('reports/one-message-id/relay.jsonl');
  const RIGHT = { outcomes: ['verified', 'failed'], calls: 6 };

  it.each([
    ['a long id', replaceIn(relay, '"relay"', '"msg_01AbCdEfGhIjKlMnOpQrStUv"'), 900],
    ['one id for every call too', replaceIn(relay, /toolu_\w+/g, 'call_0'), 900],
    ['no token counts', replaceIn(relay, /_tokens":\d+/g, '_tokens":0'), null],
  ])('is read with %s', async (_, records, output) => {
    expect(await summariseLog(records)).toMatchObject({ ...RIGHT, output });
  });

  it('bills the lines of one response once, also with a result between them', async () => {
    const again = (record) => ({ ...record, uuid: `${record.uuid}b`, message: { ...record.message, content: [] } });
    const records = [...relay.slice(0, 2), again(relay[1]), ...relay.slice(2, 5), again(relay[3]), ...relay.slice(5)];
    expect(await summariseLog(records)).toMatchObject({ ...RIGHT, output: 900 });
  });

  it('bills two sessions twice, and a resumed copy once', async () => {
    const other = replaceIn(relay, '000000000703', '000000000999');
    const resumed = relay.map((record) => ({ ...record, sessionId: 'resumed' }));
    const logs = { 'a.jsonl': relay, 'b.jsonl': other.slice(0, 2), 'c.jsonl': resumed };
    expect(await summariseLogs(logs)).toMatchObject({ distinctTasks: 3, output: 1000 });
  });
});

describe("a sub-agent's log that replays its parent", () => {
  const id = '00000000-0000-4000-8000-000000000701';
  const parent = recordsOfCase(`reports/side-question/${id}.jsonl`);
  const side = recordsOfCase(`reports/side-question/${id}/subagents/agent-aside_question-3c1f9a.jsonl`);
  const withNewIds = side.map((record) => ({ ...record, uuid: `new ${record.uuid}` }));

  it.each([
    ['aside_question-1', withNewIds],
    ['acompact-1', side],
    ['acompact-1', withNewIds],
  ])('%s leaves the parent as it is without it', async (name, records) => {
    const both = await summariseLogs({ [`${id}.jsonl`]: parent, [`${id}/subagents/agent-${name}.jsonl`]: records });
    expect(both.tasks).toEqual((await summariseLogs({ [`${id}.jsonl`]: parent })).tasks);
    expect(both.output).toBe(700);
  });
});

describe('a rewind in Claude Code', () => {
  const request = (log: ClaudeLog, text: string, fields = {}) => log.user(text, fields).read('a.ts').say('Done.');
  const lastId = (log: ClaudeLog) => log.records.at(-1)?.uuid;
  const intentsOf = async (log: ClaudeLog) => (await summariseLog(log.records)).intents;

  it('keeps the latest branch, however short, across records that are no message', async () => {
    const log = request(new ClaudeLog('rewind'), 'Add paging');
    const parentUuid = lastId(log);
    request(request(log.add({ type: 'system' }), 'Now add sorting'), 'Now add a filter');
    request(log, 'Now add a footer', { parentUuid });
    request(log, 'Now add a header', { parentUuid });
    expect(await summariseLog(log.records)).toMatchObject({ intents: ['Add paging', 'Now add a header'], output: 505 });
  });

  it('is found when a local command comes before the new prompt', async () => {
    const log = request(new ClaudeLog('rewind'), 'Add paging');
    const parentUuid = lastId(log);
    request(log, 'Now add sorting').user('<command-name>/model</command-name>', { parentUuid });
    request(log.user('<local-command-stdout>Set</local-command-stdout>'), 'Now add a header');
    expect(await intentsOf(log)).toEqual(['Add paging', 'Now add a header']);
  });

  it('is not a shell command that an early version put below the first caveat', async () => {
    const log = new ClaudeLog('early').user('Caveat: The messages below were generated', { isMeta: true });
    const parentUuid = lastId(log);
    request(log.user('<command-name>/clear</command-name>'), 'Add paging').user('<bash-input>ls</bash-input>', {
      parentUuid,
    });
    expect(await intentsOf(request(log, 'Now add sorting'))).toEqual(['Add paging', 'Now add sorting']);
  });

  it('can go back to the start, and then replaces the stored session', async () => {
    const [sandbox, log] = [new Sandbox(), request(new ClaudeLog('rewind'), 'Add paging')];
    await sandbox.score([sandbox.write('log.jsonl', log)]);
    await sandbox.obs(['rate', '7', '--session', log.sessionId]);
    await sandbox.score([sandbox.write('log.jsonl', request(log, 'Add sorting', { parentUuid: null }))]);
    expect(await getEfficiency({ ...sandbox.options, ...ALL_DAYS })).toMatchObject({ total_tasks: 1 });
    expect(sandbox.list()).toHaveLength(1);
  });

  it('is not a compaction, a resume that lost its parent, or a branch that goes on', async () => {
    const both = ['Add paging', 'Now add sorting'];
    const compacted = request(new ClaudeLog('a'), both[0]).add({
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
    });
    expect(await intentsOf(request(compacted, both[1]))).toEqual(both);
    expect(
      await intentsOf(request(request(new ClaudeLog('b'), both[0]).wait(7200), both[1], { parentUuid: null })),
    ).toEqual(both);

    const shared = request(new ClaudeLog('c'), both[0]);
    const parentUuid = lastId(shared);
    const working = lastId(shared.user(both[1]).read('a.ts'));
    shared.user('Is it done?', { parentUuid }).say('Done.');
    Object.assign(shared.records.at(-1) ?? {}, { parentUuid: working });
    expect(await intentsOf(shared)).toContain(both[1]);
  });
});

it("counts the work once in a fork of the SDK's fork", async () => {
  const [root, fork] = ['3', '4'].map((digit) =>
    recordsOfCase(`formats/claude-sdk-fork/00000000-0000-4000-8000-00000000000${digit}.jsonl`),
  );
  const second = fork.map(({ uuid, ...rest }) => ({
    ...rest,
    sessionId: 's',
    uuid: `2${uuid}`,
    forkedFrom: { messageUuid: uuid },
  }));
  expect(await summariseLogs({ 'a.jsonl': root, 'b.jsonl': fork, 'c.jsonl': second })).toMatchObject({
    distinctTasks: 2,
    output: 1600,
  });
});

it("joins a worktree's sub-agent to its session when only the worktree's folder has changed", async () => {
  const sandbox = new Sandbox();
  cpSync(casePath('reports/worktree-agent'), sandbox.path('.claude'), { recursive: true });
  const report = () => getEfficiency({ ...sandbox.options, ...ALL_DAYS });
  await report();
  const name = readdirSync(sandbox.path('.claude'), { recursive: true, encoding: 'utf8' }).find((each) =>
    each.includes('agent-'),
  );
  const last = recordsOfCase(`reports/worktree-agent/${name}`).at(-1);
  const next = { ...last, uuid: 'next', message: { ...last.message, id: 'msg_next_response_1' } };
  appendFileSync(sandbox.path(`.claude/${name}`), toJsonLines([next]));
  expect(await report()).toMatchObject({ total_sessions: 1, total_tasks: 1, billed_tokens: { output: 600 } });
  expect(sandbox.list()).toHaveLength(1);
});

describe("a Codex fork's history", () => {
  const [parent, fork] = ['parent', 'fork'].map((name) => recordsOfCase(`reports/slow-fork/${name}.jsonl`));
  const withOldTimes = [fork[0], ...parent, ...fork.slice(parent.length + 1)];

  it.each([
    ['kept its old times', withOldTimes],
    ['has turn ids with no time in them', replaceIn(fork, /"turn_id":"0/g, '"turn_id":"turn-')],
    ['has both', replaceIn(withOldTimes, /"turn_id":"0/g, '"turn_id":"turn-')],
  ])('is left out if it %s', async (_, records) => {
    expect(await summariseLog(records)).toMatchObject({ distinctTasks: 1, messages: 1, output: 300 });
  });
});

describe('a reverted Codex thread', () => {
  const [firstName, laterName] = readdirSync(casePath('formats/codex-revert')).sort();
  const [first, later] = [firstName, laterName].map((name) => recordsOfCase(`formats/codex-revert/${name}`));
  const revertedAgain = (history_base: unknown) => {
    const [meta, ...rest] = replaceIn(
      replaceIn(later, 'T10:02', 'T10:05'),
      'a CSV export of the invoices',
      'a chart of sign-ups',
    );
    return {
      [`2026/11/03/${firstName}`]: first,
      [`2026/11/04/${laterName}`]: later,
      [`2036/01/01/${laterName.replace('0000000000aa', '0000000000bb')}`]: [
        { ...meta, payload: { ...meta.payload, history_base } },
        ...rest,
      ],
    };
  };
  const [PAGING, EXPORT, CHART] = ['paging', 'CSV', 'chart'].map((word) => expect.stringContaining(word));

  it.each([
    [{ thread_id: '019e1a00-2000-7000-8000-0000000000aa', end_ordinal_exclusive: 22 }, [PAGING, EXPORT, CHART]],
    [{ thread_id: '019e1a00-2000-7000-8000-0000000000aa', end_ordinal_exclusive: 12 }, [PAGING, CHART]],
    [undefined, [CHART]],
  ])('follows the base %j through files of later days', async (base, intents) => {
    expect(await summariseLogs(revertedAgain(base))).toMatchObject({ sessions: 1, intents, output: 800 });
  });
});

it('scores a Codex import with no work of its own as no task', async () => {
  const records = recordsOfCase('reports/imported/codex.jsonl');
  const imported = records.slice(
    0,
    records.findIndex(({ payload }) => payload.turn_id === 'turn-1'),
  );
  const logs = { 'claude.jsonl': recordsOfCase('reports/imported/claude.jsonl'), 'codex.jsonl': imported };
  expect(await summariseLogs(logs)).toMatchObject({ errors: [], distinctTasks: 2, messages: 2 });
});

describe("Gemini's history", () => {
  const records = recordsOfCase('formats/gemini-compressed-patch.jsonl');

  it('counts once after a truncation, which leaves no snapshot', async () => {
    const truncated = records.filter(({ id }) => !/^m52-9-[01]$/.test(id));
    expect(await summariseLog(truncated)).toMatchObject({ messages: 3, pushback: 1 });
  });

  it('counts words that are typed again right after a compression', async () => {
    const again = replaceIn(
      records,
      'Now add a CSV export of the invoices',
      'No, that is wrong, I said 20 rows a page',
    );
    expect(await summariseLog(again)).toMatchObject({ messages: 3, pushback: 2 });
  });

  it('keeps a turn that was rewound because it was cancelled', async () => {
    const rewound = [...records.slice(0, 7), { $rewindTo: 'm20-5-4' }];
    const cancelled = [...rewound, { id: 'i', type: 'info', content: 'Request cancelled.' }];
    expect(await summariseLog(rewound)).toMatchObject({ messages: 1, calls: 1, output: 300 });
    expect(await summariseLog(cancelled)).toMatchObject({ messages: 2, outcomes: ['interrupted'], output: 300 });
  });
});

it("does not take a person's fork of a pi session for a sub-agent", async () => {
  const name = '2026-03-01T09-00-00-000Z_00000000-0000-4000-8000-000000000754';
  const forkName = '2026-03-01T09-01-00-000Z_00000000-0000-4000-8000-000000000756.jsonl';
  const fork = replaceIn(recordsOfCase(`reports/pi-subagents/${name}/forks/${forkName}`), 'Task: ', 'Now ');
  const logs = { [`${name}.jsonl`]: recordsOfCase(`reports/pi-subagents/${name}.jsonl`), [forkName]: fork };
  expect(await summariseLogs(logs)).toMatchObject({ sessions: 2, output: 700 });
});
