import { cpSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { compareSessions, getEfficiency, listSessions, listTasks, runChecks } from '../../src/index.ts';
import { billedLog } from '../support/billed-log.ts';
import { ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import { HISTORY_FLAGS, HISTORY_WINDOW, writeDays } from '../support/history.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';

const M = 1_000_000;
const UNTIL = ['--until', '2026-03-31'];
const oneLine = (text: string) => text.replace(/\s+/g, ' ');

async function storedWith(...logs: ClaudeLog[]) {
  const sandbox = new Sandbox();
  await sandbox.score(logs.map((log, at) => sandbox.write(`logs/${at}.jsonl`, log)));
  return sandbox;
}

function codexLog(...parts: (string | null)[]): string {
  const item = (type: string, payload: object) => ({ timestamp: '2026-03-20T10:00:00Z', type, payload });
  const rate_limits = { primary: { used_percent: 42, window_minutes: 300 } };
  return toJsonLines([
    item('session_meta', { id: 'c1', cwd: '/home/dev/shop', git: { branch: 'tax-rates' } }),
    ...parts.flatMap((service_tier, at) => [
      ...(service_tier
        ? [item('event_msg', { type: 'thread_settings_applied', thread_settings: { service_tier } })]
        : []),
      item('turn_context', { model: 'gpt-5.4' }),
      item('event_msg', { type: 'user_message', message: `Explain step ${at}` }),
      item('response_item', { type: 'message', role: 'assistant', content: `Step ${at} rounds.` }),
      item('event_msg', { type: 'token_count', info: { last_token_usage: { input_tokens: 100_000 } }, rate_limits }),
      item('event_msg', { type: 'task_complete' }),
    ]),
  ]);
}

it('prices each response by its own model, cache tier and speed, after the transcript is gone', async () => {
  const sandbox = await storedWith(
    billedLog('one', [
      { write: M, usage: { cache_creation: { ephemeral_1h_input_tokens: M / 2 } } },
      { output: M / 10, usage: { speed: 'fast' } },
      { model: 'claude-haiku-4-5', read: M },
    ]),
  );
  sandbox.write('logs/0.jsonl', '');
  const { spend } = await sandbox.report();
  expect(spend).toEqual({
    usd: 5 + 3.125 + 15 + 0.1,
    estimated_usd: 0,
    unpriced_models: {},
    is_lower_bound: false,
    prices_as_of: '2026-10-15',
    stated_usd: null,
    limits: [],
  });
  expect(sandbox.read(`data/metrics/${sandbox.list()[0]}`)).not.toMatch(/spend|23\.225/);
});

it("follows Codex's tier in the order of the log, and shows its plan's limit", async () => {
  const sandbox = new Sandbox();
  sandbox.write('.codex/config.toml', 'service_tier = "fast"\n');
  sandbox.write('log.jsonl', codexLog(null, 'priority', 'default'));
  const { spend, groups } = await sandbox.report({ paths: ['log.jsonl'], by: 'branch' });
  expect(spend).toMatchObject({
    usd: 0.25 + 0.5 + 0.25,
    estimated_usd: 0.5,
    limits: [{ agent: 'codex', used_percent: 42 }],
  });
  expect(groups.map(({ group }) => group)).toEqual(['tax-rates']);
  expect(oneLine((await sandbox.obs(['health-report', 'log.jsonl', ...UNTIL])).stdout)).toContain(
    '42% of the 5 h limit (codex, 2026-03-20 10:00)',
  );
});

it('names unknown models with their tokens in every report, and never shows $0 for them', async () => {
  const known = billedLog('known', [{ input: M }]);
  const mixed = billedLog('mixed', [
    { model: 'atlas-3', input: 900, output: 100 },
    { model: 'atlas-4', input: 50 },
  ]);
  const sandbox = await storedWith(known, mixed);
  const unpriced_models = { 'atlas-3': 1000, 'atlas-4': 50 };
  expect((await sandbox.report()).spend).toMatchObject({ usd: 5, unpriced_models, is_lower_bound: true });
  expect((await sandbox.report({ model: 'atlas-3' })).spend).toMatchObject({ usd: null, unpriced_models });
  for (const args of [UNTIL, ['health-report', ...UNTIL], ['efficiency', ...UNTIL], ['score', 'logs']]) {
    const text = oneLine((await sandbox.obs(args)).stdout);
    expect(text).toContain('≥$5.00');
    expect(text).toContain('atlas-3 (1k tokens)');
    expect(text).toContain('API prices of 2026-10-15');
  }
  for (const args of [
    ['receipt', mixed.sessionId],
    ['score', 'logs/1.jsonl'],
  ]) {
    const text = oneLine((await sandbox.obs(args)).stdout);
    expect(text).toContain('no price for atlas-3 (1k tokens)');
    expect(text).not.toContain('$');
  }
  const { sessions } = await listSessions(sandbox.options);
  expect(sessions.map(({ spend_usd, unpriced_tokens }) => [spend_usd, unpriced_tokens]).sort()).toEqual([
    [null, 1050],
    [5, 0],
  ]);
});

it('keeps a cost that the log states apart from the value at API prices', async () => {
  const log = billedLog('stated', [{ input: M }]);
  log.records[1].costUSD = 0.75;
  const sandbox = await storedWith(log);
  expect((await sandbox.report()).spend).toMatchObject({ usd: 5, stated_usd: 0.75 });
  expect((await sandbox.obs(['receipt', log.sessionId])).stdout).toMatch(
    /Spend +\$5\.00 at the API.*\n +Cost +\$0\.75, as far/,
  );
});

it('says that a total is too low if a log has no tokens', async () => {
  const sandbox = await storedWith(billedLog('known', [{ input: M }]));
  const timestamp = '2026-03-20T10:00:00Z';
  sandbox.write(
    'logs/chat.jsonl',
    toJsonLines(['user', 'assistant'].map((role) => ({ role, content: 'Hello', timestamp }))),
  );
  expect((await sandbox.report({ paths: ['logs'] })).spend).toMatchObject({ usd: 5, is_lower_bound: true });
});

it('says that a total is too low if a damaged line may have held a response', async () => {
  const sandbox = new Sandbox();
  sandbox.write(
    'log.jsonl',
    String(billedLog('cut', [{ input: M }, { input: M }, { input: M }])).replace('"msg_cut_1"', ''),
  );
  expect((await sandbox.report({ paths: ['log.jsonl'] })).spend).toMatchObject({ usd: 10, is_lower_bound: true });
});

it('counts a response that a resumed session repeats once', async () => {
  const first = billedLog('first', [{ input: M }]);
  const resumed = billedLog('resumed', [{ input: 2 * M }], '2026-03-21T10:00:00Z');
  resumed.records[0].parentUuid = first.records.at(-1).uuid;
  resumed.records.unshift(...first.records);
  const { spend, groups } = await (await storedWith(first, resumed)).report({ by: 'day' });
  expect([spend.usd, ...groups.map(({ spend_usd }) => spend_usd)]).toEqual([15, 5, 10]);
});

it("applies the settings' prices on reading, so that they change nothing for another folder", async () => {
  const sandbox = await storedWith(billedLog('one', [{ input: M }, { model: 'atlas-3', output: M }]));
  const prices = { 'claude-opus-4-7': { input: 1, output: 1 }, 'atlas-3': { input: 1, output: 2 } };
  sandbox.write('shop/obs.config.json', JSON.stringify({ prices }));
  expect((await sandbox.report({ cwd: sandbox.path('shop') })).spend).toMatchObject({ usd: 3, unpriced_models: {} });
  expect((await sandbox.report()).spend).toMatchObject({ usd: 5, unpriced_models: { 'atlas-3': M } });
});

it.each([
  [{ input: 1 }, '"prices.m.output"'],
  [{ input: -1, output: 1 }, '"prices.m.input"'],
  [[{ input: 1, output: 1, from: 'March' }], '"prices.m.0.from": give a date'],
  [{ input: 1, output: 1, cached: 1 }, 'unknown key "prices.m.cached"'],
])('names the fault in the price %j', async (m, message) => {
  const { status, stderr } = await new Sandbox().obs(['health-report'], { env: { OBS_PRICES: JSON.stringify({ m }) } });
  expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
});

it('prices the index again when the list has changed', async () => {
  const sandbox = await storedWith(billedLog('one', [{ input: M }]));
  const change = (sql: string) => new Sqlite(sandbox.path('data/cache.db')).exec(sql).close();
  change('UPDATE tasks SET list_usd = 7');
  expect((await sandbox.report()).spend.usd).toBe(7);
  change("UPDATE origins SET price_list = 'older', digest = 'older'");
  expect((await sandbox.report()).spend.usd).toBe(5);
});

it("prices the first release's metrics by their task's model, as estimates", async () => {
  const sandbox = new Sandbox();
  const folder = join(ROOT, 'test/released/folders/0.1.0/data/metrics');
  cpSync(folder, sandbox.path('data/metrics'), { recursive: true });
  const responses = readdirSync(folder)
    .flatMap((name) => JSON.parse(sandbox.read(`data/metrics/${name}`)).task_metrics)
    .flatMap((task) => task.responses);
  const sum = (at: number) => responses.reduce((total, { tokens }) => total + (tokens?.[at] ?? 0), 0);
  const { spend } = await sandbox.report();
  expect(spend.usd).toBeCloseTo((3 * sum(0) + 3.75 * sum(1) + 0.3 * sum(2) + 15 * sum(3)) / M, 5);
  expect(spend.estimated_usd).toBe(spend.usd);
  expect(oneLine((await sandbox.obs(['health-report', ...UNTIL])).stdout)).toMatch(/[~≥]\$0\.\d\d.*It is an estimate/);
});

describe('waste', () => {
  it('costs an expired cache at what it took over a cache hit', async () => {
    const usage = { cache_creation: { ephemeral_1h_input_tokens: 100_000 } };
    const log = billedLog('pause', [{ write: 100_000 }, { write: 100_000, after: 4000, usage }]);
    const { resuming } = await getEfficiency({ ...(await storedWith(log)).options, until: '2026-03-31' });
    expect(resuming).toMatchObject({ tokens: 100_000, usd: 1 - 0.05 });
  });

  it("gives failed steps their share of the task's spend", async () => {
    const log = new ClaudeLog('failing').user('Fix the cart').bash('make', 'no', { failed: true, tokens: 4000 });
    const sandbox = await storedWith(log.edit('cart.ts').test(true).say('Fixed.'));
    const { waste, spend, by_model } = await getEfficiency({ ...sandbox.options, until: '2026-03-31' });
    expect(waste.failures.usd).toBeCloseTo(spend.usd * waste.failures.share, 4);
    expect([waste.usd, waste.repeats.usd, by_model[0].spend.usd]).toEqual([waste.failures.usd, 0, spend.usd]);
    expect((await listTasks(sandbox.options)).tasks[0].spend_usd).toBe(spend.usd);
  });

  it('marks the dollars of waste and tools as too low if a model has no price', async () => {
    const logs = ['claude-opus-4-7', 'atlas-3'].map((model) => {
      const log = Object.assign(new ClaudeLog(model), { model });
      return log.user('Fix the cart').bash('make', 'no', { failed: true, tokens: 4000 }).say('It fails.');
    });
    const { stdout } = await (await storedWith(...logs)).obs(['efficiency', ...UNTIL]);
    expect(stdout).toMatch(/in all .* ≥\$0\.\d+\n/);
    expect(stdout).toMatch(/Bash .* ≥\$0\.\d+ /);
  });
});

it.each([
  ['spend.usd', 6, 'claude-opus-4-7', 'passed'],
  ['spend_usd', 4, 'claude-opus-4-7', 'failed'],
  ['spend.usd', 6, 'atlas-3', 'no_data'],
  ['spend.usd', 4, 'atlas-3', 'failed'],
  ['spend_per_task', 3, 'claude-opus-4-7', 'passed'],
  ['spend_per_task', 2, 'claude-opus-4-7', 'failed'],
  ['spend_per_task', 6, 'atlas-3', 'no_data'],
  ['waste.usd', 6, 'atlas-3', 'no_data'],
])('a guard on %s with a maximum of %d, beside a task of %s, has %s', async (metric, max, model, status) => {
  const sandbox = await storedWith(billedLog('a', [{ input: M }]), billedLog('b', [{ model, output: 10 }]));
  const settings = { guards: [{ metric, max }] };
  expect((await runChecks({ ...sandbox.options, until: '2026-03-31', settings })).status).toBe(status);
});

it.each([
  [11, 'no_data'],
  [9, 'failed'],
])('a maximum of %d on the spend per task, with a response lost to a damaged line, has %s', async (max, status) => {
  const sandbox = new Sandbox();
  const log = String(billedLog('cut', [{ input: M }, { input: M }, { input: M }]));
  await sandbox.score([sandbox.write('log.jsonl', log.replace('"msg_cut_1"', ''))]);
  const settings = { guards: [{ metric: 'spend_per_task', max }] };
  expect((await runChecks({ ...sandbox.options, until: '2026-03-31', settings })).status).toBe(status);
});

it.each([
  ['claude-opus-4-7', 900, 'passed'],
  ['atlas-3', 900, 'no_data'],
  ['atlas-3', 90_000, 'failed'],
])(
  'an adaptive guard on the spend per task, with a session of %s among %d-token steps, has %s',
  async (model, tokens, status) => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 20, (at) => ({ model: at === 19 ? model : 'claude-opus-4-7', tokens: at < 15 ? 900 : tokens }));
    const settings = { guards: [{ metric: 'spend_per_task', source: 'adaptive' }] };
    expect((await runChecks({ ...sandbox.options, ...HISTORY_WINDOW, settings })).status).toBe(status);
  },
);

it('compares the spend of two models that used the same tokens', async () => {
  const sandbox = new Sandbox();
  writeDays(sandbox, 24, (at) => ({ model: at % 2 ? 'claude-haiku-4-5' : 'claude-opus-4-7' }));
  const { comparisons } = await compareSessions({ ...sandbox.options, ...HISTORY_WINDOW, models: ['opus', 'haiku'] });
  const spend = comparisons[0].metrics.find(({ metric }) => metric === 'spend_per_task');
  expect(spend.verdict).toBe('better');
  expect(spend.difference).toBeCloseTo(-0.8, 1);
  const { stdout } = await sandbox.obs(['compare', ...HISTORY_FLAGS, '--models', 'opus,haiku']);
  expect(stdout).toMatch(/Spend per task +\$0\.\d\d +\$0\.\d\d +-80%/);
});
