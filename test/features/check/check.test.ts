import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { METRIC_NAMES } from '../../../src/features/check/compute/guard-metrics.ts';
import { type CheckOptions, getEfficiency, runChecks } from '../../../src/index.ts';
import { chatLogOnDay, type DayOptions, HISTORY_FLAGS, HISTORY_WINDOW, writeDays } from '../../support/history.ts';
import { CAMPSITE, Sandbox } from '../../support/sandbox.ts';
import { readJson, startSession } from '../../support/scoring.ts';

function setUp(count: number, dayAt: (at: number) => DayOptions = () => ({})) {
  const sandbox = new Sandbox();
  writeDays(sandbox, count, dayAt);
  const check = (options: CheckOptions) => runChecks({ ...sandbox.options, ...HISTORY_WINDOW, ...options });
  const guard = async (guard: object, settings = {}, options = {}) =>
    (await check({ settings: { guards: [guard], ...settings }, ...options })).verdicts[0];
  return { sandbox, check, guard };
}

const lastIsBad = (at: number): DayOptions => ({ work: at === 3 ? 'bad' : 'good' });

describe('a static guard', () => {
  it('sees the same values as the health and efficiency reports', async () => {
    const options = { ...new Sandbox().options, ...HISTORY_WINDOW, days: 200, paths: [CAMPSITE] };
    const [health, efficiency] = [await new Sandbox().report(options), await getEfficiency(options)];
    const reported = [...METRIC_NAMES, 'avg_fitness', 'avg_tokens', 'avg_wall_time']
      .map((metric) => [
        metric,
        [health, efficiency]
          .map((report) => metric.split('.').reduce((part, key) => part?.[key], report))
          .find(Number.isFinite),
      ])
      .filter(([, value]) => value !== undefined);
    const guards = [...reported.map(([metric]) => metric), 'retry_loop', 'drift_alerts'].map((metric) => ({
      metric,
      min: 0,
    }));
    const { verdicts } = await runChecks({ ...options, settings: { guards } });
    expect(reported.length).toBeGreaterThan(40);
    expect(verdicts.map(({ actual }) => actual)).toEqual([
      ...reported.map(([, value]) => expect.closeTo(value, 1)),
      1,
      health.alerts.length,
    ]);
  });

  it('reports its rule, actual value, limit, evidence and locations', async () => {
    expect(
      await setUp(4, lastIsBad).guard({ name: 'quality', metric: 'avg_fitness', min: 0.8, last: 2 }),
    ).toMatchObject({
      name: 'quality',
      rule: 'avg_fitness at least 0.8',
      status: 'failed',
      level: 'error',
      actual: expect.closeTo(0.7, 1),
      limit: 0.8,
      source: 'static',
      evidence: 'over the last 2 sessions (2 tasks, 2026-03-04 to 2026-03-05)',
      places: [{ source: expect.stringMatching(/3\.jsonl$/), line: 6 }],
    });
  });

  it.each([
    [{ metric: 'failed_rate', max: 0.25 }, 'passed'],
    [{ metric: 'failed_rate', max: 0.25, each_session: true }, 'failed'],
    [{ metric: 'failed_rate', max: 0.25, since: '2026-03-03' }, 'failed'],
    [{ metric: 'antipatterns.unverified_success_claim', max: 0 }, 'failed'],
    [{ metric: 'outcomes.verified', min: 3 }, 'passed'],
    [{ metric: 'retry_loop', max: 0, since: '2026-04-01' }, 'no_data'],
    [{ metric: 'cost_usd', max: 5 }, 'no_data'],
    [{ metric: 'drift_alerts', max: 0 }, 'no_data'],
  ])('%j gives the status %s', async (guard, status) => {
    expect((await setUp(4, lastIsBad).guard(guard)).status).toBe(status);
  });

  it('gives no_data when most logs lack the metric, or a sum is incomplete and under the limit', async () => {
    const { sandbox, guard } = setUp(2);
    const statuses = async () => [
      (await guard({ metric: 'tokens', max: 1e9 })).status,
      (await guard({ metric: 'billed_tokens.output', max: 1e9 })).status,
      (await guard({ metric: 'billed_tokens.output', max: 1 })).status,
    ];
    sandbox.write('logs/a.jsonl', chatLogOnDay(0, 'silent', false));
    expect(await statuses()).toEqual(['passed', 'no_data', 'failed']);
    for (const at of [1, 2]) sandbox.write(`logs/a${at}.jsonl`, chatLogOnDay(at, 'silent', false));
    expect((await statuses())[0]).toBe('no_data');
  });
});

describe('an adaptive guard', () => {
  const adaptive = { metric: 'fitness', source: 'adaptive' };

  it.each([
    ['good', 'good', 'passed'],
    ['good', 'unchecked', 'failed'],
    ['unchecked', 'unchecked', 'passed'],
    ['unchecked', 'bad', 'failed'],
    ['bad', 'good', 'passed'],
  ])('with a history of %s work and recent %s work, gives %s', async (usual, recent, status) => {
    const verdict = await setUp(20, (at) => ({ work: at < 15 ? usual : recent })).guard(
      adaptive,
      {},
      { days: 5, until: '2026-03-21' },
    );
    expect(verdict).toMatchObject({
      status,
      source: 'adaptive',
      evidence: expect.stringMatching(/over the last 5 sessions .* before that, 0\.\d\d over 15 sessions/),
    });
  });

  it('still fails when a few very bad recent sessions widen the spread', async () => {
    const { guard } = setUp(22, (at) => ({ work: at >= 10 && at % 4 === 0 ? 'bad' : 'good' }));
    expect((await guard({ ...adaptive, last: 12 })).status).toBe('failed');
  });

  it('sets an upper limit on a cost, from the past spread or from a tolerance', async () => {
    const { guard } = setUp(16, (at) => ({ tokens: at < 15 ? 900 : 4000 }));
    for (const metric of ['tokens', 'tokens_per_step.p95'])
      expect(await guard({ ...adaptive, metric, last: 1 })).toMatchObject({ status: 'failed', bound: 'max' });
    expect((await guard({ ...adaptive, metric: 'tokens', last: 1, tolerance: 4.9 })).status).toBe('passed');
  });

  it('gives no_data when there are too few earlier sessions', async () => {
    expect(await setUp(12).guard(adaptive)).toMatchObject({
      status: 'no_data',
      limit: null,
      evidence: expect.stringContaining('there are 7'),
    });
  });
});

describe('a policy guard', () => {
  const custom_rules = [{ id: 'no-force-push', command: 'git push *--force*', advice: 'Never force-push.' }];
  const policy = { source: 'policy', rule: 'no-force-push' };

  it('fails on a violation of its rule, but only in sessions after "since"', async () => {
    const { sandbox, guard } = setUp(3);
    sandbox.write('logs/push.jsonl', startSession('Push it').bash('git push --force').say('Pushed.'));
    expect(await guard(policy, { custom_rules })).toMatchObject({
      status: 'failed',
      actual: 1,
      limit: 0,
      source: 'policy',
      places: [{ line: 2 }],
    });
    expect(await guard({ ...policy, since: '2026-03-03' }, { custom_rules })).toMatchObject({
      status: 'passed',
      evidence: expect.stringContaining('adopted on 2026-03-03: "Never force-push."'),
    });
  });

  it('gives no_data for sessions that were scored without the rule', async () => {
    const { sandbox, guard } = setUp(2);
    await sandbox.score(['logs/0.jsonl'], { out: 'metrics', text: false });
    expect(await guard(policy, { custom_rules }, { paths: ['metrics', 'logs/1.jsonl'] })).toMatchObject({
      status: 'no_data',
      evidence: expect.stringContaining('1 task scored without this rule'),
    });
    for (const settings of [{ antipatterns: { retry_loop: false } }, { profile: 'reference' }])
      expect((await guard({ ...policy, rule: 'retry_loop' }, settings)).status).toBe('no_data');
  });
});

it.each([
  [
    { guards: [{ metric: 'pushbak_rate', max: 0.2, level: 'warn' }] },
    'unknown metric "pushbak_rate"; did you mean "pushback_rate"?',
  ],
  [{ guards: [{ metric: 'constructor', max: 1 }] }, 'unknown metric "constructor"'],
  [{ guards: [{ source: 'policy', rule: 'retry-loop' }] }, 'unknown rule "retry-loop"; did you mean "retry_loop"?'],
  [{ guards: [{ metric: 'pushback_rate', max: 20 }] }, 'can never be 20'],
  [{ guards: [{ metric: 'fitness' }] }, 'give "min" or "max"'],
  [{ guards: [{ metric: 'fitness', minimum: 0.7 }] }, 'unknown key "guards.0.minimum"'],
  [{ guards: [{ metric: 'fitness', source: 'adaptive', min: 0.7 }] }, '"min" does not go with "source": "adaptive"'],
  [{ guards: [{ metric: 'total_tasks', source: 'adaptive' }] }, 'cannot have an adaptive limit'],
  [{ assertions: [{ touched: 'a', never: 'b' }] }, 'give one of'],
  [{ assertions: [{ never: '.only(' }] }, '"never" takes a regular expression'],
  [{}, 'nothing to check'],
])('rejects the invalid settings %j', async (settings, message) => {
  await expect(setUp(1).check({ settings })).rejects.toThrow(message);
});

describe('a baseline file', () => {
  const baseline = 'ci/baseline.json';
  async function withBaseline(count = 8) {
    const context = setUp(count);
    await context.check({ baseline, updateBaseline: true });
    return context;
  }

  it('contains no transcript text, is deterministic, and fails only when results get worse', async () => {
    const { sandbox, check } = await withBaseline();
    const text = readFileSync(sandbox.path(baseline), 'utf8');
    expect(text).not.toMatch(/cart|shop|logs|npm/);
    await check({ baseline, updateBaseline: true });
    expect(readFileSync(sandbox.path(baseline), 'utf8')).toBe(text);

    const reordered = JSON.parse(text, (_, value) =>
      value?.constructor === Object ? Object.fromEntries(Object.entries(value).reverse()) : value,
    );
    sandbox.write(baseline, `\ufeff${JSON.stringify(reordered, null, 4).replaceAll('\n', '\r\n')}`);
    writeDays(sandbox, 4, (at) => ({ work: at < 10 ? 'good' : 'bad' }), 8);
    const statuses = async (until: string) =>
      (await check({ baseline, days: 2, until })).verdicts.map(({ status }) => status);
    expect(await statuses('2026-03-11')).toEqual(['passed', 'passed', 'passed', 'passed']);
    expect(await statuses('2026-03-13')).toEqual(['failed', 'failed', 'passed', 'passed']);
    expect(await statuses('2026-05-01')).toEqual(['no_data', 'no_data', 'no_data', 'no_data']);
  });

  it('made from one session checks only fitness, and adds a note', async () => {
    const { verdicts, notes } = await (await withBaseline(1)).check({ baseline });
    expect([verdicts, notes]).toMatchObject([
      [{ status: 'passed' }],
      [expect.stringContaining('No session has been added'), expect.stringContaining('shows no spread')],
    ]);
  });

  it.each([
    [{ settings: { weights: { time_efficiency: 0 } } }, 'other "weights" in the settings'],
    [{ settings: { baselines: { tokens: { base: 9 } } } }, 'other "baselines" in the settings'],
    [{ settings: { profile: 'reference' } }, 'made with the calibrated profile'],
    [{ settings: { antipatterns: { retry_loop: false } } }, 'other antipattern settings'],
    [{ project: 'shop' }, 'it covers every project, and this run project shop'],
    [{ baseline: 'missing.json' }, 'no such file or folder'],
  ])('is rejected with the options %j', async (options, reason) => {
    await expect((await withBaseline(1)).check({ baseline, ...options })).rejects.toThrow(reason);
  });

  it.each([
    [(file) => ({ ...file, scorer: { ...file.scorer, version: 0 } }), 'scoring version 0, not'],
    [(file) => ({ ...file, baseline_version: 2 }), 'written by a newer obs'],
    [(file) => ({ ...file, values: { ...file.values, fitness: [] } }), 'a damaged baseline: values.fitness'],
    [() => ({ name: 'shop' }), 'not a baseline'],
  ])('is rejected when damaged or from another version (case %#)', async (change, reason) => {
    const { sandbox, check } = await withBaseline(1);
    sandbox.write(baseline, JSON.stringify(change(readJson(sandbox.path(baseline)))));
    await expect(check({ baseline })).rejects.toThrow(reason);
  });

  it('never overwrites an unrelated file, and is not written without sessions', async () => {
    const { sandbox, check } = setUp(1);
    sandbox.write('package.json', '{"name":"shop"}');
    await expect(check({ baseline: 'package.json', updateBaseline: true })).rejects.toThrow('is not a baseline');
    await expect(check({ baseline, updateBaseline: true, days: 1 })).rejects.toThrow('no session from');
    expect([readJson(sandbox.path('package.json')), existsSync(sandbox.path(baseline))]).toEqual([
      { name: 'shop' },
      false,
    ]);
  });
});

describe('obs check', () => {
  const [passingGuard, failingGuard, noDataGuard] = [
    { metric: 'fitness', min: 0.1 },
    { metric: 'failed_rate', max: 0 },
    { metric: 'cost_usd', max: 1 },
  ];
  const warn = (guard: object) => ({ ...guard, level: 'warn' });
  function withGuards(guards: object[]) {
    const { sandbox } = setUp(4, lastIsBad);
    sandbox.write('obs.config.json', JSON.stringify({ guards }));
    return {
      sandbox,
      run: (flags: string[] = [], env = {}) => sandbox.obs(['check', ...HISTORY_FLAGS, ...flags], { env }),
    };
  }

  it.each([
    [[passingGuard, warn(failingGuard), warn(noDataGuard)], 0, 'Check passed: 1 warning, 1 without data, 1 passed.'],
    [[failingGuard, noDataGuard], 1, 'Check failed: 1 failed, 1 without data.'],
    [[passingGuard, noDataGuard], 2, 'Check not passed: 1 without data, 1 passed.'],
  ])('with the guards %j exits %i', async (guards, code, conclusion) => {
    const { status, stdout } = await withGuards(guards).run();
    expect([status, stdout.trimEnd().split('\n').at(-1)]).toEqual([code, conclusion]);
  });

  it('does not pass when the window is empty or a file is unreadable', async () => {
    const { sandbox, check } = setUp(1);
    const settings = { guards: [warn(passingGuard)] };
    expect((await check({ settings, days: 1 })).status).toBe('no_data');
    sandbox.write('logs/cut.json', '{"schema_version": 1, "session_id": "a", "task_metrics": []}');
    expect(await check({ settings, paths: ['logs', 'logs/cut.json'] })).toMatchObject({
      passed: false,
      verdicts: [{ status: 'passed' }],
    });
  });

  it('escapes guard names in JUnit XML and Markdown', async () => {
    const { sandbox, run } = withGuards([
      { ...failingGuard, name: '<b>"a"</b> | @all \u0001' },
      passingGuard,
      noDataGuard,
      warn(failingGuard),
    ]);
    const { stdout, stderr } = await run(['--format', 'markdown', '--junit', 'out/junit.xml']);
    expect(stdout).toContain(
      '| FAIL | \\<b\\>"a"\\</b\\> \\| \\@all : failed_rate at most 0 | 25% | at most 0% | static | error | over the last 4 sessions',
    );
    expect(stderr).toContain('Check failed');
    const xml = readFileSync(sandbox.path('out/junit.xml'), 'utf8');
    expect(xml).toContain('<testsuite name="obs check" tests="4" failures="1" errors="1" skipped="1">');
    expect(xml).toMatch(
      /<testcase name="&lt;b>&quot;a&quot;.*\n *<failure message="FAIL: Actual 25%, limit at most 0% \(static, level error\)/,
    );
    expect((await run(['--format', 'junit'])).stdout).toBe(xml);
  });

  it('writes GitHub Actions annotations and a step summary, and prevents workflow command injection', async () => {
    const { sandbox, run } = withGuards([
      { ...failingGuard, name: '::add-mask::a, ##[error]b' },
      warn(noDataGuard),
      passingGuard,
    ]);
    const env = { GITHUB_ACTIONS: 'true', GITHUB_STEP_SUMMARY: sandbox.write('summary.md', 'Earlier\n') };
    const { stdout, stderr } = await run(['--json'], env);
    expect([JSON.parse(stdout).verdicts[0].name, stdout.includes('##[')]).toEqual(['::add-mask::a, ##[error]b', false]);
    expect(stderr.split('\n').filter((line) => /^\s*::|##\[/.test(line))).toEqual([
      expect.stringMatching(
        /^::error title=obs%3A %3A%3Aadd-mask%3A%3Aa%2C ##\[error\]b%3A failed_rate at most 0::Actual 25%25, /,
      ),
      expect.stringMatching(/^::warning title=obs%3A cost_usd at most 1 \(no data\)::/),
    ]);
    expect(readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')).toMatch(/^Earlier\n\n## obs: Check failed\n/);
  });
});
