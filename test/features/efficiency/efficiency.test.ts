import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { percentText } from '../../../src/analysis/value-text.ts';
import { getEfficiency } from '../../../src/index.ts';
import { chatLogOnDay, HISTORY_FLAGS, HISTORY_WINDOW } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession, startSession } from '../../support/scoring.ts';

function efficiencyOf(...logs: { toString(): string }[]) {
  const sandbox = new Sandbox();
  for (const [at, log] of logs.entries()) sandbox.write(`logs/${at}.jsonl`, log);
  return getEfficiency({ ...sandbox.options, ...HISTORY_WINDOW });
}

const wastefulSession = () =>
  startSession()
    .read('a.ts', 3, { tokens: 500 })
    .read('a.ts', 3, { tokens: 700 })
    .bash('make dist', 'boom', { failed: true, tokens: 1500 })
    .edit('a.ts', 'a', 'b', { tokens: 500 })
    .say('Done.')
    .user('No, that is wrong. It still does not work.')
    .edit('a.ts', 'b', 'c', { tokens: 4000 })
    .say('Fixed.');

it('reports token statistics overall, by tool and by model, and the wasted tokens', async () => {
  const report = await efficiencyOf(wastefulSession());
  expect(report).toMatchObject({
    tokens_per_run: { n: 1, total: 7243 },
    // The expected percentiles come from NumPy.
    tokens_per_step: { n: 5, of: 5, mean: 1440, median: 700, p95: 3500 },
    coverage: { tasks: 1, steps: 1, timed_tasks: 1, runs_undercounting_output: 0 },
    by_tool: [
      { tool: 'Edit', steps: 2, tokens: 4500, share: expect.closeTo(4500 / 7243, 3) },
      { tool: 'Bash', failed: 1, tokens: 1500 },
      { tool: 'Read', tokens_per_step: { median: 600 } },
    ],
    by_model: [{ model: 'claude-sonnet-4-5', tokens_per_task: { mean: 7243 }, billed_tokens: report.billed_tokens }],
    waste: { steps: 3, tokens: 6200, failures: { tokens: 1500 }, repeats: { tokens: 700 }, rework: { tokens: 4000 } },
    retry_loops: [],
    most_wasteful: [{ line: 1, tokens: 6200 }],
  });
  const { input, cache_write, cache_read } = report.billed_tokens;
  expect(report.cache_hit_share).toBeCloseTo(cache_read / (input + cache_write + cache_read), 3);
});

it('charges a pause only for the cache miss it caused, and once across resumed copies of a session', async () => {
  const resumedSession = (after: (log: ReturnType<typeof startSession>) => unknown, read: number) => {
    const log = startSession().say('Which total?');
    after(log);
    log.user('The cart total').say('Rounded.');
    log.records.at(-1).message.usage = {
      input_tokens: 4,
      cache_creation_input_tokens: 12_100 - read,
      cache_read_input_tokens: read,
      output_tokens: 9,
    };
    return log;
  };
  const waitAnHour = (log) => log.wait(3600);
  const resuming = async (...logs) => (await efficiencyOf(...logs)).resuming;
  const copy = resumedSession(waitAnHour, 2000).user('Thanks').say('You are welcome.');
  expect(await resuming(resumedSession(waitAnHour, 2000), copy)).toMatchObject({
    pauses: 1,
    cache_misses: 1,
    tokens: 9996,
  });
  expect(await resuming(resumedSession(waitAnHour, 11_996))).toMatchObject({ pauses: 1, cache_misses: 0, tokens: 0 });
  expect(await resuming(resumedSession(() => {}, 0))).toMatchObject({ pauses: 0, tokens: 0 });
  expect(
    await resuming(resumedSession((log) => waitAnHour(log).add({ type: 'system', subtype: 'compact_boundary' }), 0)),
  ).toMatchObject({ tokens: 0 });
});

it('lists retry loops by cost with their location, from stored metrics and with --no-text', async () => {
  const sandbox = new Sandbox();
  for (const [name, tokens] of [
    ['cheap', 100],
    ['dear', 2000],
  ] as const) {
    const log = startSession('Build it', name).read('Makefile');
    for (let attempt = 0; attempt < 3; attempt++) log.bash(`make ${name}`, 'boom', { failed: true, tokens });
    sandbox.write(`logs/${name}.jsonl`, log.say('It does not build.'));
  }
  await sandbox.obs(['score', 'logs']);
  rmSync(sandbox.path('logs'), { recursive: true });
  const flags = ['efficiency', ...HISTORY_FLAGS.slice(1)];
  expect((await sandbox.obs(flags)).stdout).toMatch(
    /6k tokens in 3 attempts, \$0\.\d\d: make dear\n +logs\/dear.jsonl:4\n +300 tokens in 3 attempts, \$0\.\d+: make cheap/,
  );
  const { retry_loops } = JSON.parse((await sandbox.obs([...flags, '--no-text', '--json'])).stdout);
  expect(retry_loops[0]).toMatchObject({ source: 'dear.jsonl', line: 4, tokens: 6000, subject: '' });
});

it('reports missing figures as null, not 0, and excludes them from the means', async () => {
  expect(await efficiencyOf(chatLogOnDay(0, 'silent', false))).toMatchObject({
    tokens_per_task: { n: 0, of: 1, mean: null },
    cache_hit_share: null,
    resuming: { tokens: null },
    waste: { tokens: null, share: null },
    coverage: { tasks: 0 },
  });
  expect(await efficiencyOf(chatLogOnDay(0, 'silent', false), wastefulSession())).toMatchObject({
    tokens_per_task: { n: 1, of: 2, mean: 7243 },
    coverage: { tasks: 0.5 },
  });
});

it('rounds an exact half percent up', () => {
  expect([percentText(29 / 200), percentText(1 / 200), percentText(1 / 201)]).toEqual(['15%', '1%', '<1%']);
});

it('flags a model whose logs undercount output, and hides the figure that would mislead', async () => {
  const sandbox = new Sandbox();
  const old = startSession('Explain the cart', 'old');
  old.model = 'atlas-2';
  old.respond([{ type: 'text', text: 'Some words. '.repeat(200) }], 1).records.at(-1).message.stop_reason = null;
  sandbox.write('logs/old.jsonl', old);
  sandbox.write('logs/new.jsonl', goodSession('new'));
  const { stdout } = await sandbox.obs(['efficiency', ...HISTORY_FLAGS]);
  expect(stdout).toMatch(/atlas-2 +1 +≥1 .* unknown/);
  expect(stdout).toMatch(/claude-sonnet-4-5 +1 +1.53k .* 268 /);
  expect(stdout).toContain('The logs of 1 run undercount output');
});
