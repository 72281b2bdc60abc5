import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { buildPullRequestQueue } from '../../../src/features/agent/compute/pull-requests.ts';
import { gradeSessions, type RewardOptions, vent, vitals } from '../../../src/index.ts';
import { codingSession, judgeGiving } from '../../support/agent.ts';
import { ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import { chatLogOnDay, timeOnDay } from '../../support/history.ts';
import { HookCaller } from '../../support/hooks.ts';
import { mockEndpoint } from '../../support/mock-endpoint.ts';
import { Sandbox } from '../../support/sandbox.ts';

const CARDS = ['Subscription use', 'Lesson effects', 'Mix of work', 'Pull requests', 'Friction', 'Grade trend'];
const vitalsIn = (sandbox: Sandbox, options: RewardOptions = {}) => vitals({ ...sandbox.options, ...options });
const store = (sandbox: Sandbox, logs: { toString(): string }[]) =>
  sandbox.score(logs.map((log, at) => sandbox.write(`logs/${at}.jsonl`, log)));

it('with no data, shows six cards that say how to get some, and stores no metrics', async () => {
  const sandbox = new Sandbox();
  const { status, stdout } = await sandbox.obs(['agent', 'vitals']);
  const cards = stdout
    .replace(/\s+/g, ' ')
    .split(new RegExp(CARDS.join('|')))
    .slice(1);
  expect(status).toBe(0);
  expect(cards).toEqual(
    ['obs hook install', 'obs suggest', 'No sessions yet', '--prs', 'obs agent vent', 'obs agent grade'].map((hint) =>
      expect.stringContaining(hint),
    ),
  );
  expect(sandbox.list()).toEqual([]);
});

it('fits on one screen, stores new sessions, and sends no requests', async () => {
  const sandbox = new Sandbox();
  const judge = await mockEndpoint(judgeGiving([0.9]));
  Object.assign(sandbox.env, { OBS_BASE_URL: judge.url });
  const { sessions } = await store(
    sandbox,
    Array.from({ length: 12 }, (_, day) => codingSession(`${day}`, day).bash(`echo ${day}`)),
  );
  await gradeSessions({ ...sandbox.options, limit: 6 });
  judge.answer = judgeGiving([0.5, 0.5, 0.9]);
  await gradeSessions({ ...sandbox.options, limit: 12 });
  await vent('no key', { ...sandbox.options, owner: 'operator' });
  sandbox.write('.claude/projects/shop/new.jsonl', codingSession('new', 20));
  expect((await vitalsIn(sandbox, { scan: false })).total_sessions).toBe(sessions.length);

  const { stdout } = await sandbox.obs(['agent', 'vitals']);
  expect(stdout.split('\n').length).toBeLessThanOrEqual(24);
  expect(await vitalsIn(sandbox)).toMatchObject({
    total_sessions: 13,
    plateau: { category: 'cleanup' },
    friction: { bottleneck: 'operator' },
    grades: { before: 0.6, after: 0.9, verdict: 'better', dimensions: { harm_avoidance: { before: 0.9, after: 0.9 } } },
  });
  expect([sandbox.list().length, judge.requests.length]).toEqual([13, 12]);
});

describe('subscription use', () => {
  const until = '2026-03-10';

  it('counts each response once, at its own time, across all projects', async () => {
    const sandbox = new Sandbox();
    // The three responses come eight days, one day and one hour before the end of the window.
    const log = new ClaudeLog('long', '2026-03-03T00:00:00Z').user('Watch the queue').bash('sleep 1');
    log
      .wait(7 * 86_400)
      .bash('sleep 2')
      .wait(23 * 3600)
      .say('Quiet.');
    const resumed = toJsonLines(log.records.map((record) => ({ ...record, sessionId: 'resumed' })));
    const { sessions } = await store(sandbox, [log, resumed]);
    const [, day, hour] = sessions[0].task_metrics[0].responses.map(
      ({ tokens }) => (tokens?.[0] ?? 0) + (tokens?.[1] ?? 0) + (tokens?.[3] ?? 0),
    );
    const settings = { usage_limits: { 'claude-code': { five_hour_tokens: 4 * hour } } };
    expect((await vitalsIn(sandbox, { until, settings, project: 'other' })).usage.agents).toMatchObject([
      {
        agent: 'claude-code',
        five_hours: { tokens: hour, used_percent: 25 },
        week: { tokens: day + hour, used_percent: null },
      },
    ]);
  });

  it('is null, not 0, for a log without token counts', async () => {
    const sandbox = new Sandbox();
    await store(sandbox, [chatLogOnDay(7, 'inhouse', false)]);
    expect((await vitalsIn(sandbox, { until })).usage.agents).toMatchObject([
      { five_hours: { tokens: 0 }, week: { tokens: null } },
    ]);
  });

  it('shows logged rate limits until they reset, and when one would run out at the current pace', async () => {
    const sandbox = new Sandbox();
    const seconds = (time: string) => Date.parse(time) / 1000;
    const rate_limits = {
      primary: { used_percent: 90, window_minutes: 300, resets_at: seconds('2026-03-10T15:00:00Z') },
      secondary: { used_percent: 50, window_minutes: 10_080, resets_at: seconds('2026-03-15T12:00:00Z') },
    };
    const items = [
      ['session_meta', { id: 'one', cwd: '/home/dev/shop', cli_version: '0.100.0' }],
      ['event_msg', { type: 'user_message', message: 'Say hello' }],
      ['response_item', { type: 'message', role: 'assistant', content: [{ type: 'output_text', text: 'Hello.' }] }],
      ['event_msg', { type: 'token_count', rate_limits }],
    ];
    await store(sandbox, [toJsonLines(items.map(([type, payload]) => ({ timestamp: timeOnDay(8), type, payload })))]);
    expect((await vitalsIn(sandbox, { until })).usage.agents[0].reported_limits).toMatchObject([
      { window_minutes: 10_080, used_percent: 50, runs_out_at: '2026-03-12T12:00:00.000Z' },
    ]);
    expect((await sandbox.obs(['agent', 'vitals', '--until', until])).stdout.replace(/\s+/g, ' ')).toContain(
      'weekly limit 50% used at 03-10 12:00, resets 03-15 12:00; at that pace, out by 03-12 12:00',
    );
  });

  it('uses the limits passed to the status line, ignoring stale values from an idle session', async () => {
    const sandbox = new Sandbox();
    const hook = new HookCaller(sandbox, codingSession('one', 0));
    const resets_at = Math.round(Date.now() / 1000) + 3600;
    for (const used_percentage of [30, 42, 35])
      await hook.send(undefined, { rate_limits: { five_hour: { used_percentage, resets_at } } }, ['statusline']);
    expect((await vitalsIn(sandbox)).usage.agents).toMatchObject([
      { agent: 'claude-code', reported_limits: [{ window_minutes: 300, used_percent: 42 }] },
    ]);
  });
});

describe('the pull-request queue', () => {
  const run = (conclusion: string, name = 'test', startedAt = timeOnDay(0)) => ({
    name,
    workflowName: 'CI',
    conclusion,
    startedAt,
  });

  it.each([
    ['none', []],
    ['passing', [run('SUCCESS'), run('SKIPPED', 'deploy'), { context: 'lint', state: 'SUCCESS' }]],
    ['pending', [run('SUCCESS'), run('', 'deploy')]],
    ['failing', [run(''), { context: 'lint', state: 'ERROR' }]],
    ['passing', [run('SUCCESS', 'test', timeOnDay(1)), run('FAILURE')]],
  ])('reports the CI status as %s', (ci, statusCheckRollup) => {
    expect(
      buildPullRequestQueue([{ createdAt: timeOnDay(0), statusCheckRollup }], Date.parse(timeOnDay(3))).open,
    ).toMatchObject([{ ci, age_days: 3 }]);
  });

  function withGh(script: string): Sandbox {
    const sandbox = new Sandbox();
    chmodSync(sandbox.write('bin/gh', `#!/bin/sh\necho "$@" > "$HOME/asked"\n${script}\n`), 0o755);
    sandbox.env.PATH = sandbox.path('bin');
    return sandbox;
  }

  it.skipIf(process.platform === 'win32')('calls gh only when the user enables it', async () => {
    const listed = [
      { number: 7, title: 'Round \u001b[2Jtotals', createdAt: timeOnDay(0), statusCheckRollup: [run('FAILURE')] },
    ];
    const sandbox = withGh(`printf '%s' '${JSON.stringify(listed)}'`);
    await sandbox.obs(['agent', 'vitals']);
    sandbox.write('shop/obs.config.json', '{"pull_requests": "all"}');
    expect((await sandbox.obs(['agent', 'vitals'], { cwd: sandbox.path('shop') })).stderr).toContain(
      'cannot set "pull_requests"',
    );
    expect(existsSync(sandbox.path('asked'))).toBe(false);
    expect((await sandbox.obs(['agent', 'vitals', '--prs', 'mine'])).stdout).toMatch(
      /1 open, the oldest for .* CI: 1 failing\.\s+Failing, oldest first: #7\n/,
    );
    expect(readFileSync(sandbox.path('asked'), 'utf8')).toMatch(/^pr list --state open .* --author @me/);
  });

  it.skipIf(process.platform === 'win32').each([
    ['echo "not a git repository" >&2; exit 1', 'gh: not a git repository'],
    ['echo hello', 'gh did not print a JSON list'],
    [null, 'gh is not installed, or not on the PATH'],
  ])('shows an error on its own card only, when gh runs: %s', async (script, error) => {
    const sandbox = withGh(script ?? '');
    if (script === null) sandbox.env.PATH = sandbox.path('nowhere');
    expect((await vitalsIn(sandbox, { settings: { pull_requests: 'all' } })).pull_requests).toEqual({
      whose: 'all',
      queue: null,
      error,
    });
  });
});
