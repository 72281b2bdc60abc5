import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { FITNESS_MEASURE } from '../../../src/analysis/measures.ts';
import { fitTrend } from '../../../src/analysis/trend.ts';
import { type DriftOptions, detectDrift } from '../../../src/index.ts';
import { PROFILES } from '../../../src/scoring/profile.ts';
import {
  chatLogOnDay,
  type DayOptions,
  HISTORY_FLAGS,
  HISTORY_WINDOW,
  initRepository,
  writeDays,
} from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';

function setUp(count: number, dayAt: (at: number) => DayOptions, sandbox = new Sandbox()) {
  writeDays(sandbox, count, dayAt);
  return {
    sandbox,
    drift: (options: DriftOptions = {}) => detectDrift({ ...sandbox.options, ...HISTORY_WINDOW, ...options }),
  };
}

const worseFrom = (day: number, at: number): DayOptions['work'] => (at >= day ? 'bad' : 'good');
const statuses = (trends: { metric: string; status: string }[]) =>
  Object.fromEntries(trends.map(({ metric, status }) => [metric, status]));

describe('a sudden drop', () => {
  it.each([
    ['model', { model: 'atlas-4' }, 'model from claude-sonnet-4-5 to atlas-4'],
    ['version', { version: '2.2.0' }, 'agent version from claude-code 2.1.120 to claude-code 2.2.0'],
  ])('is dated and attributed to the new %s', async (what, change, description) => {
    const { overall, alerts } = await setUp(30, (at) => ({
      work: worseFrom(18, at),
      ...(at >= 18 && change),
    })).drift();
    expect(statuses(overall)).toEqual({
      fitness: 'degrading',
      conformance: 'degrading',
      pushback_rate: 'stable',
      tokens: 'stable',
    });
    expect(overall[1]).toMatchObject({
      shape: 'step',
      step: { date: '2026-03-20', session: 19, before: 1, after: 0.6667 },
      changed: [{ what, date: '2026-03-20', shares: [0, 1], description }],
      explained_by_project_mix: false,
    });
    expect(alerts.map(({ message }) => message)).toEqual([
      expect.stringMatching(/^Fitness fell/),
      `Tool calls that worked fell around 2026-03-20, from 100% before to 67% since. Changed at that time: ${description}.`,
    ]);
  });

  it('is attributed to the rules file commit made at that time, and not to other commits', async () => {
    const sandbox = new Sandbox();
    const { commit } = initRepository(sandbox);
    commit(2, 'CLAUDE.md');
    const culprit = commit(25, 'CLAUDE.md');
    commit(25, 'README.md');
    const { drift } = setUp(40, (at) => ({ work: worseFrom(25, at), cwd: sandbox.folder }), sandbox);
    // Run from another folder, to check that the repository is found from the sessions.
    const { overall } = await drift({ cwd: new Sandbox().folder, paths: [sandbox.path('logs')] });
    expect(overall[0].changed).toMatchObject([
      { what: 'rules_file', description: `CLAUDE.md (commit ${culprit} on 2026-03-27)` },
    ]);
  });

  it('is reported without a cause when nothing else changed', async () => {
    const { alerts } = await setUp(20, (at) => ({ work: worseFrom(10, at) })).drift();
    expect(alerts[0].message).toContain('No change of model, agent, rules file or project was found');
  });

  it('is detected within five sessions', async () => {
    const { overall } = await setUp(60, (at) => ({ work: worseFrom(55, at) })).drift();
    expect(overall[0]).toMatchObject({ status: 'degrading', step: { session: 56 } });
  });
});

describe('a change in the mix of projects', () => {
  const isHard = (at: number) => (at < 20 ? at % 5 === 0 : at % 5 !== 0);
  const cwdOf = (at: number) => (isHard(at) ? '/srv/hard' : '/srv/easy');

  it('is given as the cause when no single project got worse', async () => {
    const { alerts, overall, drift } = await setUp(50, (at) => ({
      cwd: cwdOf(at),
      work: isHard(at) ? 'unchecked' : 'good',
    })).drift({ by: 'project' });
    expect([alerts, overall[0]]).toMatchObject([[], { status: 'stable', explained_by_project_mix: true }]);
    expect(drift.filter(({ status }) => status !== 'stable')).toEqual([]);
  });

  it('is not given as the cause when every project got worse', async () => {
    const { overall } = await setUp(40, (at) => ({ cwd: cwdOf(at), work: worseFrom(20, at) })).drift();
    expect(overall[0]).toMatchObject({ explained_by_project_mix: false, changed: [{ what: 'project', to: 'hard' }] });
  });
});

it('reports the token trend as a relative change per session and per month', async () => {
  const { overall } = await setUp(40, (at) => ({ tokens: 500 * 1.1 ** at })).drift();
  expect(overall[3]).toMatchObject({
    status: 'degrading',
    shape: 'slide',
    step: null,
    n: 40,
    slope: expect.closeTo(Math.log(1.1), 1),
  });
  expect(overall[3].slope_per_month).toBeCloseTo(30 * overall[3].slope, 3);
});

it('is not degrading when the logs only began to record tokens', async () => {
  const { sandbox, drift } = setUp(30, () => ({ tokens: 30_000 }));
  for (let at = 0; at < 15; at++)
    sandbox.write(
      `logs/${at}.jsonl`,
      readFileSync(sandbox.path(`logs/${at}.jsonl`), 'utf8').replaceAll('"usage"', '"other"'),
    );
  const { overall, verdict } = await drift();
  expect(overall[0]).toMatchObject({ status: 'stable', explained_by_logging: true });
  expect(verdict.text).toContain('only because the logs changed in what they record');
});

it('reports falling pushback as improving, with no alert', async () => {
  const { overall, alerts } = await setUp(24, (at) => ({ pushback: at < 12 })).drift();
  expect([overall[2].status, alerts]).toEqual(['improving', []]);
});

it("detects one model's decline when the overall trend is stable, and matches the health report", async () => {
  const { sandbox, drift } = setUp(48, (at) => ({
    model: at % 2 ? 'odd' : 'even',
    work: at < 24 === (at % 2 === 0) ? 'good' : 'unchecked',
  }));
  const [report, health] = [await drift(), await sandbox.report(HISTORY_WINDOW)];
  expect(report.overall[0].status).toBe('stable');
  expect(report.alerts.filter(({ metric }) => metric === 'fitness')).toMatchObject([{ by: 'model', group: 'even' }]);
  expect(health.alerts).toEqual(report.alerts);
  expect([health.health_trend, ...health.drift]).toEqual(
    [...report.overall, ...report.drift].map(({ points: _, ...trend }) => trend),
  );
});

it('gives insufficient_data for a measure that the logs do not record', async () => {
  const sandbox = new Sandbox();
  for (let at = 0; at < 12; at++) sandbox.write(`logs/${at}.jsonl`, chatLogOnDay(at, 'inhouse', false));
  const { overall, drift } = await detectDrift({ ...sandbox.options, ...HISTORY_WINDOW, by: 'version' });
  expect([overall[0].n, overall[3], drift]).toMatchObject([12, { status: 'insufficient_data', n: 0, mean: null }, []]);
});

it.each([
  ['a loose fit', [0.8, 0.8, 0.8, 0.5, 0.8, 0.8, 0.5, 0.8, 0.5, 0.5]],
  ['a sure but tiny slide', [0.8, 0.799, 0.798, 0.797, 0.796, 0.795, 0.794, 0.793, 0.792, 0.791]],
])(
  'reports %s as stable under the calibrated profile, but degrading under the reference profile',
  async (_, values) => {
    const { sandbox } = setUp(1, () => ({}));
    const [session] = (await sandbox.score(['logs'])).sessions;
    const work = values.map((overall_fitness, day) => ({
      session,
      time: day * 86_400_000,
      tasks: [{ ...session.task_metrics[0], overall_fitness }],
    }));
    const statusUnder = (profile: string, count = 10) =>
      fitTrend(
        work.slice(0, count).map((each) => [each]),
        FITNESS_MEASURE,
        0.01,
        { days: 1, start: 0, end: 10 },
        {
          scorer: { ...session.scorer, profile },
          scorerOf: (session) => session.scorer,
          revisionsFor: () => [],
        },
      ).status;
    expect([...PROFILES.map((profile) => statusUnder(profile)), statusUnder('reference', 9)]).toEqual([
      'stable',
      'degrading',
      'insufficient_data',
    ]);
  },
);

it('draws a chart of the sessions, trend line and step within 80 columns', async () => {
  const { sandbox } = setUp(30, (at) => ({ work: worseFrom(15, at), model: `\u001b[31m${'long-'.repeat(30)}` }));
  const { stdout, status } = await sandbox.obs(['drift', ...HISTORY_FLAGS, '--by', 'model', '--verbose']);
  expect([status, stdout.includes('\u001b'), stdout.split('\n').filter((line) => line.length > 80)]).toEqual([
    0,
    false,
    [],
  ]);
  const [, chart] = stdout.split(/Alert: Tool calls|Tasks with pushback:/);
  expect(chart.match(/●/g)).toHaveLength(30);
  expect(chart).toMatch(/└─{35}▲─{33}\n +2026-03-02 +2026-03-31/);
  expect(chart.replace(/\s+/g, ' ')).toContain('fell around 2026-03-17, from 100% before to 67% since');
  expect(stdout).toMatch(/83% +30 +-0.0167 +-0.50 +0.75 +<0.001 +worse/);
});
