import { readFileSync } from 'node:fs';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  exportFailures,
  frictionReport,
  importFailures,
  importVents,
  listFailures,
  searchFailures,
  type VentOptions,
  vent,
} from '../../../src/index.ts';
import { codingSession } from '../../support/agent.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { timeOnDay } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { badSession } from '../../support/scoring.ts';

const ventIn = (sandbox: Sandbox, message: string, options: VentOptions = {}) =>
  vent(message, { ...sandbox.options, ...options });
const frictionIn = (sandbox: Sandbox, options = {}) => frictionReport({ ...sandbox.options, ...options });
const secondsInto = (day: number, seconds: number) =>
  new Date(Date.parse(timeOnDay(day)) + 1000 * seconds).toISOString();
const line = (timestamp: string, message: string, more = {}) => ({
  timestamp,
  workspace: '/home/dev/shop',
  message,
  ...more,
});
const importIn = (sandbox: Sandbox, lines: object[]) =>
  importVents(sandbox.write('ledger.jsonl', toJsonLines(lines)), sandbox.options);

describe('a vent', () => {
  it('records its time, project, agent and session, without secrets or control codes', async () => {
    const sandbox = new Sandbox();
    sandbox.write('shop/.git/HEAD', '');
    sandbox.write('shop/src/a.ts', '');
    const args = ['agent', 'vent', 'login \u001b[2Jneeds\nPASSWORD=hunter22', '--owner', 'operator', '--json'];
    const { stdout } = await sandbox.obs(args, { cwd: sandbox.path('shop/src'), env: { CODEX_THREAD_ID: 'thread-1' } });
    const { vent: noted } = JSON.parse(stdout);
    expect(noted).toMatchObject({
      message: 'login needs PASSWORD=[redacted]',
      owner: 'operator',
      project: 'shop',
      agent: 'codex',
      session_id: 'thread-1',
    });
    expect(new Date(noted.at).toISOString()).toBe(noted.at);
  });

  it('has no session when one agent runs inside another, unless the agent is specified', async () => {
    const sandbox = new Sandbox();
    Object.assign(sandbox.env, { CODEX_THREAD_ID: 'inner', CLAUDE_CODE_SESSION_ID: 'outer' });
    expect((await ventIn(sandbox, 'slow')).vent).toMatchObject({ agent: null, session_id: null });
    expect((await ventIn(sandbox, 'slow', { agent: 'codex' })).vent).toMatchObject({
      agent: 'codex',
      session_id: 'inner',
    });
  });

  it('is dropped only if the same session recorded the same text in the last ten minutes', async () => {
    const sandbox = new Sandbox();
    onTestFinished(() => void vi.useRealTimers());
    const recorded: boolean[] = [];
    for (const [seconds, message, session] of [
      [0, 'slow', 'a'],
      [1, 'slow', 'b'],
      [2, 'slower', 'a'],
      [599, ' slow ', 'a'],
      [600, 'slow', 'a'],
    ] as const) {
      vi.setSystemTime(secondsInto(0, seconds));
      recorded.push((await ventIn(sandbox, message, { session })).recorded);
    }
    expect(recorded).toEqual([true, true, true, false, true]);
  });

  it.each([
    [[' '], 'the message is empty; describe the problem'],
    [['slow', '--owner', 'boss'], 'self, tooling, operator, upstream, architectural'],
    [['slow', '--import', 'ledger.jsonl'], 'not both'],
    [['--import', 'ledger.jsonl'], 'ledger.jsonl: no such file'],
  ])('is rejected for the arguments %j', async (args, cause) => {
    expect(await new Sandbox().obs(['agent', 'vent', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  });

  it('is neither lost nor duplicated with eight concurrent processes', async () => {
    const sandbox = new Sandbox();
    const agents = Array.from({ length: 8 }, async (_, agent) => {
      const runs = [];
      for (const message of [`first of ${agent}`, 'the same', `last of ${agent}`])
        runs.push(await sandbox.obsProcess(['agent', 'vent', message, '--owner', 'tooling']));
      return runs;
    });
    expect((await Promise.all(agents)).flat().filter(({ status, stderr }) => status !== 0 || stderr !== '')).toEqual(
      [],
    );
    const messages = (await frictionIn(sandbox)).vents.map(({ message }) => message);
    expect([messages.length, new Set(messages).size]).toEqual([17, 17]);
  });
});

describe("importing gptme's friction ledger", () => {
  const lines = [
    line('2026-03-02T12:00:00.123456+00:00', 'pytest finds no tests', {
      harness: 'gptme',
      resolution_owner: 'tooling',
      session_id: 'run-1',
    }),
    line('2026-03-02T13:05:00+01:00', 'pytest finds no tests', {
      harness: 'gptme',
      resolution_owner: 'tooling',
      session_id: 'run-1',
    }),
    line('2026-03-03T12:00:00+00:00', 'stuck', { harness: 'gptme' }),
  ];

  it('imports each vent once, and skips repeats', async () => {
    const sandbox = new Sandbox();
    expect(await importIn(sandbox, lines)).toMatchObject({ imported: 2, known: 0, repeats: 1 });
    expect(await importIn(sandbox, lines)).toMatchObject({ imported: 0, known: 2, repeats: 1 });
    expect((await frictionIn(sandbox)).vents).toMatchObject([
      { at: '2026-03-02T12:00:00.123Z', owner: 'tooling', project: 'shop', agent: 'gptme', session_id: 'run-1' },
      { message: 'stuck', owner: null, session_id: null },
    ]);
  });

  it('does not restore a forgotten vent or its repeat', async () => {
    const sandbox = new Sandbox();
    await importIn(sandbox, lines);
    await sandbox.obs(['forget', (await frictionIn(sandbox)).vents[0].id]);
    expect(await importIn(sandbox, lines)).toMatchObject({ imported: 0 });
    expect(readFileSync(sandbox.path('data/user.db')).includes('pytest')).toBe(false);
  });

  it('reports invalid lines and imports the rest, from a file with a byte order mark and CRLF', async () => {
    const sandbox = new Sandbox();
    const bad = [
      line('soon', 'when?'),
      line(timeOnDay(0), ''),
      line(timeOnDay(1), 'whose?', { resolution_owner: 'boss' }),
    ];
    sandbox.write(
      'ledger.jsonl',
      `\ufeff${toJsonLines([lines[0], ...bad])}{"timestamp": "2026`.replaceAll('\n', '\r\n'),
    );
    const { status, stdout, stderr } = await sandbox.obs(['agent', 'vent', '--import', 'ledger.jsonl']);
    expect([status, stdout]).toEqual([0, 'Imported 2 vents; 3 lines skipped.\n']);
    expect(stderr).toMatch(
      /line 2: no usable "timestamp".*line 3: no "message".*line 5: not a JSON object.*line 4: unknown/s,
    );
  });

  it('rejects a transcript', async () => {
    await expect(importIn(new Sandbox(), codingSession('one', 0).records)).rejects.toThrow(
      'not a friction ledger: line 1',
    );
  });
});

describe('the friction report', () => {
  async function withVents() {
    const sandbox = new Sandbox();
    const logs = [codingSession('one', 0), codingSession('two', 1), badSession('three', timeOnDay(2))];
    const { sessions } = await sandbox.score(logs.map((log, at) => sandbox.write(`logs/${at}.jsonl`, log)));
    await importIn(sandbox, [
      line(secondsInto(0, 3), 'Need a Stripe API key to test the checkout', { resolution_owner: 'operator' }),
      line(secondsInto(0, 5), 'Nobody has approved the schema', { resolution_owner: 'operator' }),
      line(secondsInto(1, 3), 'The docker daemon is not running', { resolution_owner: 'tooling' }),
    ]);
    await ventIn(sandbox, 'Still blocked on the Stripe API key', {
      owner: 'operator',
      session: logs[1].sessionId.slice(0, 8),
    });
    return { sandbox, sessions, tasks: sessions.map((session) => session.task_metrics[0]) };
  }

  it("shows recurring vents and the bottleneck, and counts each task's cost once", async () => {
    const { sandbox, sessions, tasks } = await withVents();
    const [one, two, failed] = tasks.map(({ tokens_used, wall_time }) => [tokens_used ?? 0, wall_time ?? 0]);
    const both = { tasks: 2, tokens: one[0] + two[0], seconds: one[1] + two[1] };
    const friction = await frictionIn(sandbox);
    expect(friction).toMatchObject({
      bottleneck: 'operator',
      owners: [
        { owner: 'operator', vents: 3, share: 0.75, ...both },
        { owner: 'tooling', vents: 1, tokens: two[0] },
      ],
      recurring: [{ message: 'Need a Stripe API key to test the checkout', count: 2, ...both }],
      unvented: { tasks: 1, tokens: failed[0] },
    });
    expect(friction.vents.map(({ session_id }) => session_id)).toEqual(
      [0, 0, 1, 1].map((at) => sessions[at].session_id),
    );
    expect((await sandbox.obs(['agent', 'friction'])).stdout).toContain(
      'The bottleneck is operator, with 3 of 4 vents.',
    );
  });

  it('applies dates and filters, and notes how many vents they exclude', async () => {
    const { sandbox } = await withVents();
    expect(await frictionIn(sandbox, { days: 1, until: '2026-03-03' })).toMatchObject({
      total_vents: 1,
      bottleneck: 'tooling',
      notes: ['Left out 3 vents outside these paths, dates or filters.'],
    });
    expect((await frictionIn(sandbox, { project: 'other' })).total_vents).toBe(0);
  });

  it('links no session when two were running, and names no bottleneck in a tie', async () => {
    const sandbox = new Sandbox();
    await sandbox.score(['one', 'two'].map((name) => sandbox.write(`logs/${name}.jsonl`, codingSession(name, 0))));
    await importIn(
      sandbox,
      ['self', 'upstream'].map((resolution_owner) => line(secondsInto(0, 3), resolution_owner, { resolution_owner })),
    );
    expect(await frictionIn(sandbox)).toMatchObject({
      bottleneck: null,
      owners: [
        { tasks: 0, tokens: null },
        { tasks: 0, tokens: null },
      ],
    });
  });

  it('shares its vents with the failure corpus, including export, import and text-free output', async () => {
    const { sandbox } = await withVents();
    expect((await searchFailures('', { ...sandbox.options, source: 'vent' })).total_matches).toBe(4);
    const { recurring } = await frictionIn(sandbox);
    expect((await listFailures(sandbox.options)).patterns).toMatchObject([
      { id: recurring[0].pattern, sources: ['vent'] },
    ]);
    expect(JSON.stringify(await listFailures({ ...sandbox.options, text: false }))).not.toContain('Stripe');
    const other = new Sandbox();
    await importFailures(await exportFailures(sandbox.options), other.options);
    expect(await frictionIn(other)).toMatchObject({ total_vents: 4, bottleneck: 'operator' });
  });

  it('drops the vents of a forgotten session', async () => {
    const { sandbox, sessions } = await withVents();
    await ventIn(sandbox, 'A private worry', { session: sessions[1].session_id });
    await sandbox.obs(['forget', sessions[1].session_id]);
    expect(readFileSync(sandbox.path('data/user.db')).toString('latin1')).not.toMatch(/private worry|Still blocked/);
  });

  it('keeps the vents of a session whose id is a prefix of the forgotten id', async () => {
    const sandbox = new Sandbox();
    await sandbox.score(
      [1, 10].map((n) => sandbox.write(`${n}.jsonl`, codingSession(`s${n}`, n, { sessionId: `run-${n}` }))),
    );
    await ventIn(sandbox, 'The mirror is slow', { session: 'run-1' });
    expect((await sandbox.obs(['forget', 'run-10'])).status).toBe(0);
    expect((await frictionIn(sandbox)).vents).toMatchObject([{ session_id: 'run-1', task: 1 }]);
  });
});
