import { describe, expect, it } from 'vitest';
import { compareSessions, detectDrift, runChecks } from '../../../src/index.ts';
import { contradictionsIn } from '../../support/contradictions.ts';
import { type DayOptions, initRepository, timeOnDay, writeDays, writeSessionsOfDay } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';

const dateOfDay = (day: number) => timeOnDay(day).slice(0, 10);
const badFrom = (first: number, at: number, last = Number.POSITIVE_INFINITY): DayOptions['work'] =>
  at >= first && at <= last ? 'bad' : 'good';

function setUp(days: number, dayAt: (at: number) => DayOptions, sandbox = new Sandbox()) {
  writeDays(sandbox, days, dayAt);
  const options = { ...sandbox.options, paths: ['logs'], until: dateOfDay(days - 1) };
  const report = async (more = {}) => {
    const health = await sandbox.report({ ...options, ...more });
    expect(contradictionsIn(health)).toEqual([]);
    return health;
  };
  return { sandbox, options, report };
}

describe('a lasting change', () => {
  it('is "worse", with its size, date and cause, and every command agrees', async () => {
    const { sandbox, options, report } = setUp(50, (at) => ({ work: badFrom(36, at), model: at < 36 ? 'old' : 'new' }));
    const { verdict, actions, worth_reading } = await report();
    expect(verdict).toEqual({
      status: 'worse',
      text: 'Worse: fitness fell around 2026-04-07, from 0.87 before to 0.50 since. The likely cause is the change of model from old to new.',
      dip: null,
    });
    expect(actions[0]).toEqual({
      text: 'Try going back to model old. For the evidence.',
      command: 'obs compare logs --models old,new --days 50 --until 2026-04-20',
    });
    expect(worth_reading.map(({ date }) => date >= '2026-04-07')).toEqual([true, true, true]);
    expect((await detectDrift(options)).verdict).toEqual(verdict);
    expect((await sandbox.obs(actions[0].command.split(' ').slice(1))).stdout).toContain(
      'Worse: fitness is 0.50 for B',
    );
    const guards = [{ metric: 'drift_alerts', max: 0 }];
    expect((await runChecks({ ...options, settings: { guards } })).status).toBe('failed');
  });

  it('is found when it falls between the two windows', async () => {
    const { verdict } = await setUp(60, (at) => ({ work: badFrom(30, at) })).report();
    expect(verdict.text).toMatch(
      /^Worse: fitness fell around 2026-04-01, from 0.87 before to 0.50 since.* The cause is not clear: no change/,
    );
  });

  it('is found by a weekly report after the window before has seen it too', async () => {
    expect((await setUp(60, (at) => ({ work: badFrom(46, at) })).report({ days: 7 })).verdict.status).toBe('worse');
  });

  it('is "better" when fitness rose, with no alert or advice about the time before', async () => {
    const { verdict, alerts, actions, worth_reading } = await setUp(40, (at) => ({
      work: badFrom(0, at, 24),
    })).report();
    expect([verdict.status, alerts, actions, worth_reading]).toEqual(['better', [], [], []]);
    expect(verdict.text).toMatch(/^Better: fitness rose around 2026-03-27, from 0.50 before to 0.87 since/);
  });

  it('is the later one when fitness rose and then fell', async () => {
    const { verdict } = await setUp(60, (at) => ({ work: at < 26 || at >= 48 ? 'bad' : 'good' })).report();
    expect(verdict.text).toMatch(
      /^Worse: fitness fell around 2026-04-19, from 0.87 before to 0.5\d since.*although this window averages more/,
    );
  });

  it('names the rules file that was edited at that time', async () => {
    const sandbox = new Sandbox();
    initRepository(sandbox).commit(25, 'CLAUDE.md');
    const { verdict, actions } = await setUp(
      40,
      (at) => ({ work: badFrom(25, at), cwd: sandbox.folder }),
      sandbox,
    ).report();
    expect(verdict.text).toContain('The likely cause is the edit of CLAUDE.md on 2026-03-27.');
    expect(actions[0].command).toBe('obs compare logs --date 2026-03-27 --days 40 --until 2026-04-10');
  });

  it('does not blame a new agent version with the same confidence', async () => {
    const { verdict } = await setUp(40, (at) => ({
      work: badFrom(25, at),
      version: at < 25 ? '2.1.0' : '2.2.0',
    })).report();
    expect(verdict.text).toContain('The cause is not clear: the change of agent version');
  });
});

it('does not blame a new model that did well at first, or one whose forerunner fell too', async () => {
  const early = await setUp(46, (at) => ({ work: badFrom(40, at), model: at < 35 ? 'old' : 'new' })).report();
  const both = await setUp(50, (at) => ({ work: badFrom(30, at), model: at >= 30 && at % 3 ? 'new' : 'old' })).report();
  for (const { verdict, actions } of [early, both]) {
    expect(verdict.text).toMatch(/^Worse: .* The cause is not clear: .* may be unrelated\.$/);
    expect(actions[0].text).toMatch(/^Since 2026-04-\d\d, \d+ of \d+ tasks claimed a result/);
  }
});

describe('a short dip', () => {
  it.each([
    [39, 'It dipped on 2026-04-10', 'which is too short to call a trend.'],
    [31, 'It dipped on 2026-04-02', 'and has recovered.'],
  ])('of six sessions on day %i is mentioned, and raises no alert', async (day, ...words) => {
    const { sandbox, options, report } = setUp(40, () => ({}));
    writeSessionsOfDay(sandbox, day, 6, { work: 'bad', pushback: true });
    const { verdict, alerts } = await report();
    expect([verdict.status, verdict.dip.sessions, alerts]).toEqual(['steady', 7, []]);
    for (const each of words) expect(verdict.text).toContain(each);
    const [{ metrics }] = (await compareSessions({ ...options, date: dateOfDay(day) })).comparisons;
    expect(metrics.filter((each) => each.verdict === 'worse')).toEqual([]);
  });

  it.each([1, 2, 3, 4])('of %i busy days is not "worse", and is not "better" once it has passed', async (length) => {
    const { sandbox, report } = setUp(70, () => ({}));
    for (let day = 30; day < 30 + length; day++) writeSessionsOfDay(sandbox, day, 5, { work: 'bad' });
    for (const [until, days] of [
      [29 + length, 30],
      [36, 7],
      [48, 7],
      [60, 30],
      [69, 20],
    ]) {
      const { verdict, alerts } = await report({ until: dateOfDay(until), days });
      expect([until, verdict.status, alerts]).toEqual([until, 'steady', []]);
    }
  });

  it('becomes "worse" on its fifth day, and stops being so when it is over', async () => {
    const { report } = setUp(55, (at) => ({ work: badFrom(35, at, 47) }));
    const statusOn = async (day: number) => (await report({ until: dateOfDay(day) })).verdict.status;
    expect([await statusOn(38), await statusOn(39), await statusOn(47)]).toEqual(['steady', 'worse', 'worse']);
    expect((await report()).verdict).toMatchObject({
      status: 'steady',
      dip: { from: '2026-04-06', until: '2026-04-18', is_over: true },
    });
  });

  it('fails an adaptive guard, which says that it asks another question', async () => {
    const { sandbox, options } = setUp(40, () => ({}));
    writeSessionsOfDay(sandbox, 39, 6, { work: 'bad' });
    const { verdicts } = await runChecks({
      ...options,
      settings: { guards: [{ metric: 'fitness', source: 'adaptive' }] },
    });
    expect(verdicts).toMatchObject([
      { status: 'failed', evidence: expect.stringContaining('whether the change lasts') },
    ]);
  });
});

describe('a move between projects', () => {
  const inProject = (isHard: boolean): DayOptions => ({
    cwd: isHard ? '/srv/hard' : '/srv/easy',
    work: isHard ? 'bad' : 'good',
  });

  it.each([
    ['in part', (at: number) => (at < 25 ? at % 5 === 0 : at % 5 !== 0)],
    ['entirely', (at: number) => at >= 25],
  ])('is not "worse" when the work moved %s, here or in obs compare', async (_, isHard) => {
    const { options, report } = setUp(50, (at) => inProject(isHard(at)));
    const { verdict, alerts, health_trend } = await report();
    expect([verdict.status, alerts, health_trend.explained_by_project_mix]).toEqual(['steady', [], true]);
    expect(verdict.text).toContain('as the work moved from project easy to hard. That work may simply be harder');
    const [{ metrics }] = (await compareSessions({ ...options, date: dateOfDay(25) })).comparisons;
    expect(metrics[0]).toMatchObject({ verdict: 'too_early', explained_by_project_mix: true });
    expect((await compareSessions({ ...options, projects: ['easy', 'hard'] })).comparisons[0].verdict).toBe('worse');
  });

  it('is not "better" when the work moved to an easier project', async () => {
    expect((await setUp(50, (at) => inProject(at < 25)).report()).verdict.status).toBe('steady');
  });

  it('does not make a few bad days in the old project a lasting fall', async () => {
    const { report } = setUp(50, (at) => (at < 30 ? { cwd: '/srv/easy', work: badFrom(27, at) } : inProject(true)));
    expect((await report()).verdict.status).toBe('steady');
  });

  it('does not take one good first day as the level of a new project', async () => {
    const { report } = setUp(45, (at) => ({ ...inProject(at >= 30), ...(at === 30 && { work: 'good' }) }));
    expect((await report()).verdict.status).toBe('steady');
  });

  it('is "too_early" when the model changed too', async () => {
    const { verdict } = await setUp(50, (at) => ({ ...inProject(at >= 25), model: at < 25 ? 'old' : 'new' })).report();
    expect(verdict).toMatchObject({
      status: 'too_early',
      text: expect.stringContaining('change of model from old to new'),
    });
  });
});

it('mentions an alert for one measure or group when overall fitness held', async () => {
  const { verdict } = await setUp(48, (at) => ({
    model: at % 2 ? 'odd' : 'even',
    work: at < 24 === (at % 2 === 0) ? 'good' : 'unchecked',
  })).report();
  expect(verdict.text).toMatch(
    /^No lasting change overall: .* But fitness for model even fell around 2026-03-26, from 0.8\d before to 0.5\d since\.$/,
  );
});

it('is "too_early" with many sessions on few days, and with none', async () => {
  const { sandbox, report } = setUp(4, () => ({}));
  for (const day of [0, 1, 2, 3]) writeSessionsOfDay(sandbox, day, 8, { work: badFrom(2, day) });
  expect((await report()).verdict.text).toMatch(/^Too early to tell: .* work on only 4 days, and a trend needs 10\./);
  expect((await report({ until: '2027-01-01' })).verdict.status).toBe('too_early');
});
