import { mean } from 'simple-statistics';
import { describe, expect, it } from 'vitest';
import { AGENT_DEFAULTS } from '../../../src/config/agent-schema.ts';
import { computeCategoryBalance } from '../../../src/features/agent/compute/plateau.ts';
import { chooseCategory } from '../../../src/features/agent/compute/sampler.ts';
import { type NextOptions, nextCategory, tagSession } from '../../../src/index.ts';
import { codingSession, questionSession } from '../../support/agent.ts';
import {
  CATEGORIES,
  longestWait,
  NO_DECAY_OR_PLATEAU,
  shareOfBest,
  simulatePicks,
} from '../../support/agent-simulation.ts';
import { timeOnDay } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';

const timeOf = (day: number) => Date.parse(timeOnDay(day));
const seeds = (count: number) => Array.from({ length: count }, (_, at) => at + 1);

describe('the sampler', () => {
  it('adds r and 1 − r to Beta(1, 1), halved every 60 days', () => {
    const history = [0, 60, 120].map((day) => ({ category: 'a', time: timeOf(day), reward: 0.8 }));
    expect(chooseCategory(history, ['a', 'b'], AGENT_DEFAULTS, timeOf(120), 1).posteriors).toMatchObject([
      { sessions: 3, alpha: 2.4, beta: 1.35, mean: 0.64 },
      { sessions: 0, mean_reward: null, alpha: 1, beta: 1, interval: [0.025, 0.975] },
    ]);
    expect(chooseCategory(history, ['a'], NO_DECAY_OR_PLATEAU, timeOf(120), 1).posteriors).toMatchObject([
      { alpha: 3.4, beta: 1.6 },
    ]);
  });

  it('picks each category with the probability that it is the best', () => {
    // Beta(2, 1) beats a uniform draw two times in three.
    const history = [{ category: 'a', time: 0, reward: 1 }];
    const picks = seeds(2000).map((seed) => chooseCategory(history, ['a', 'b'], NO_DECAY_OR_PLATEAU, 0, seed).category);
    expect(mean(picks.map((pick) => Number(pick === 'a')))).toBeCloseTo(2 / 3, 1.5);
  });

  it('samples close to the mean of a narrow posterior', () => {
    const history = seeds(20_000).map(() => ({ category: 'a', time: 0, reward: 0.75 }));
    const [{ draw, interval }] = chooseCategory(history, ['a'], NO_DECAY_OR_PLATEAU, 0, 1).posteriors;
    expect([draw, ...interval]).toEqual([
      expect.closeTo(0.75, 1.5),
      expect.closeTo(0.744, 3),
      expect.closeTo(0.756, 3),
    ]);
  });

  it('picks the best of five categories in over 65% of rounds 100 to 200', () => {
    expect(
      mean(seeds(20).map((seed) => shareOfBest(simulatePicks({ seed, rounds: 200, settings: NO_DECAY_OR_PLATEAU })))),
    ).toBeGreaterThan(0.65);
  });

  it.each([0.65, 0.3])(
    'with decay and the plateau rule, keeps picking categories whose reward is only %f',
    (others) => {
      const picks = simulatePicks({ seed: 1, rounds: 500, settings: AGENT_DEFAULTS, others });
      expect(new Set(picks.slice(400))).toEqual(new Set(CATEGORIES));
      expect(longestWait(picks)).toBeLessThan(150);
    },
  );
});

it.each([
  ['bbaaaaaaaa', 'a', ['c']],
  ['bbbaaaaaaa', null, ['c']],
  ['cbaaaaaaaaaa', 'a', ['c', 'b']],
  ['aaaaaaaaaabcbcbc', null, []],
  ['aaa', null, ['b', 'c']],
  ['', null, []],
])('after the categories %s, the plateau is %s and %j are neglected', (letters, category, neglected) => {
  const history = [...letters].map((letter, day) => ({ category: letter, time: timeOf(day) }));
  expect(computeCategoryBalance(history, ['a', 'b', 'c'], AGENT_DEFAULTS)).toMatchObject({ category, neglected });
});

describe('obs agent next', () => {
  async function setUp(codingSessions: number) {
    const sandbox = new Sandbox();
    const logs = [questionSession('asking', 0), ...seeds(codingSessions).map((day) => codingSession(`${day}`, day))];
    const { sessions } = await sandbox.score(logs.map((log, at) => sandbox.write(`logs/${at}.jsonl`, log)));
    return {
      sandbox,
      sessions,
      next: (options: NextOptions = {}) => nextCategory({ ...sandbox.options, until: '2026-03-31', ...options }),
    };
  }

  it('uses fitness as the reward and says so, and counts a copied session once', async () => {
    const { sandbox, sessions, next } = await setUp(2);
    const first = await next({ decay: false });
    expect(first.posteriors[1]).toMatchObject({
      category: 'research',
      alpha: expect.closeTo(1 + (sessions[0].session_average_fitness ?? 0), 5),
    });
    sandbox.write('logs/copy.jsonl', codingSession('1', 1));
    await sandbox.score(['logs']);
    expect(await next({ decay: false })).toEqual(first);
    expect((await sandbox.obs(['agent', 'next'])).stdout.replace(/\s+/g, ' ')).toMatch(
      /^Next: \w+ .*content 0 – 0\.50 .*the reward is fitness/,
    );
  });

  it('excludes a category that dominates recent sessions, and lists the neglected ones', async () => {
    const { sandbox, next } = await setUp(9);
    const picks = async (options: NextOptions) =>
      new Set(await Promise.all(seeds(12).map(async (seed) => (await next({ seed, ...options })).category)));
    expect(await picks({})).toEqual(new Set(['research', 'content', 'cleanup']));
    expect(await picks({ plateau: false })).toContain('code');
    expect(await picks({ settings: { plateau_share: 0.9 } })).toContain('code');
    expect(await picks({ among: ['code'] })).toEqual(new Set(['code']));
    expect((await sandbox.obs(['agent', 'next'])).stdout.replace(/\s+/g, ' ')).toContain(
      'Too much of one kind: code was 9 of the last 10 sessions, over the threshold of 70%, so it is left out. Neglected: content (none seen), cleanup (none seen), research (last 2026-03-02).',
    );
  });

  it('includes custom categories from settings and from tags, and a tag can be undone', async () => {
    const { sandbox, sessions, next } = await setUp(1);
    const counts = async () =>
      Object.fromEntries((await next()).posteriors.map((each) => [each.category, each.sessions]));
    const session = sessions[1].session_id;
    Object.assign(sandbox.env, { OBS_CATEGORIES: '["outreach"]', OBS_HALF_LIFE_DAYS: 'null' });
    expect(await tagSession('Triage', { ...sandbox.options, session })).toMatchObject({
      category: 'triage',
      is_new: true,
      is_stored: true,
    });
    expect(await counts()).toEqual({ code: 0, research: 1, content: 0, cleanup: 0, outreach: 0, triage: 1 });
    expect((await sandbox.obs(['agent', 'tag', '--undo', '--session', session])).status).toBe(0);
    expect(await counts()).toEqual({ code: 1, research: 1, content: 0, cleanup: 0, outreach: 0 });
    expect((await next()).half_life_days).toBeNull();
  });

  it("keeps a tag that was set before the session's log existed", async () => {
    const sandbox = new Sandbox();
    const log = codingSession('one', 0);
    await sandbox.obs(['agent', 'tag', 'cleanup'], { env: { CLAUDE_CODE_SESSION_ID: log.sessionId } });
    sandbox.write(`.claude/projects/shop/${log.sessionId}.jsonl`, log);
    expect((await nextCategory(sandbox.options)).posteriors[3]).toMatchObject({ category: 'cleanup', sessions: 1 });
  });

  it.each([
    [['next', '--among', 'code,sorcery'], 'no category "sorcery"; there are code, research, content, cleanup'],
    [['next', '--seed', '1.5'], 'whole number'],
    [['tag', 'two words'], 'is not a valid category name'],
    [['tag', 'code'], 'name one with --session'],
    [['tag'], 'either a category or --undo'],
  ])('exits 2 for the arguments %j', async (args, cause) => {
    expect(await new Sandbox().obs(['agent', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(cause),
    });
  });
});
