import { describe, expect, it } from 'vitest';
import { compareSamples } from '../../src/analysis/difference.ts';
import { FITNESS_MEASURE, PUSHBACK_RATE_MEASURE, TOKENS_MEASURE } from '../../src/analysis/measures.ts';
import { seededRandom } from '../../src/base/random.ts';
import { varianceInflation } from '../../src/statistics/autocorrelation.ts';
import { fitLine } from '../../src/statistics/line.ts';
import { differsInDirection } from '../../src/statistics/permutation-test.ts';
import { predictionMargin } from '../../src/statistics/prediction.ts';
import { computeSampleStats } from '../../src/statistics/sample-stats.ts';
import { fitSlideOrStep, isSignificantSlideOrStep } from '../../src/statistics/shift.ts';
import { welchTest } from '../../src/statistics/welch.ts';
import { goodSession, metricsOf } from '../support/scoring.ts';
import { fallInLast, rateOf, Simulation, SLIDE } from '../support/simulation.ts';

const near = (values: number[]) => values.map((value) => expect.closeTo(value, 6));
const compare = (before: number[], after: number[], measure, alpha: number) =>
  compareSamples(
    [before, after].map((values) => ({ values, sessions: values.length })),
    measure,
    alpha,
  );
const repeat = (count: number, value: number) => Array(count).fill(value);

describe('results match SciPy 1.17', () => {
  it.each([
    [[0.8, 0.74, 0.79, 0.7, 0.76, 0.66, 0.71, 0.72, 0.6, 0.65], [-0.01666667, 0.788, 0.63288226], 0.005924986609],
    [[0, 0, 1, 0, 0, 0.5, 0, 1, 0, 1, 1, 0.25], [0.04982517, 0.12179487, 0.14595469], 0.22037630979],
    [
      Array.from({ length: 300 }, (_, at) => ((at * 37) % 101) / 100 - at / 300),
      [-0.00330897, 0.49529147, 0.49125529],
      1.2184660424e-45,
    ],
  ])('linregress, case %#', (values, figures, p) => {
    const { slope, intercept, rSquared, pValue } = fitLine(values);
    expect([slope, intercept, rSquared, pValue / p]).toEqual(near([...figures, 1]));
  });

  it.each([
    [
      [0.8, 0.7, 0.75, 0.9, 0.72],
      [0.6, 0.5, 0.7, 0.55],
      [-0.32096331, -0.05203669, 0.01419074],
    ],
    [
      [0, 0, 0, 0.5, 0, 1, 0, 0, 0.25, 0, 0, 0],
      [1, 0, 0.5, 1, 1],
      [0.0106013, 1.09773204, 0.04692223],
    ],
    [
      [1, 2],
      [4, 9],
      [-22.24660737, 32.24660737, 0.28563632],
    ],
  ])("Welch's test and interval, case %#", (before, after, figures) => {
    const { interval, pValue } = welchTest(computeSampleStats(before, false), computeSampleStats(after, false));
    expect([...interval, pValue]).toEqual(near(figures));
  });

  it('the interval of a relative change in cost', () => {
    const [before, after] = [
      [900, 12000, 3100, 88000, 4500, 7000],
      [15000, 9100, 240000, 31000, 52000],
    ];
    const { interval, p_value } = compare(before.map(Math.log), after.map(Math.log), TOKENS_MEASURE, 0.01);
    expect([...interval, p_value]).toEqual([-0.228415, 34.14311, 0.0823105].map((value) => expect.closeTo(value, 5)));
  });

  it('a prediction limit', () => {
    expect(predictionMargin([0.7, 0.72, 0.74, 0.76, 0.78, 0.8], [0.7, 0.7], false, -1, 0.01)).toBeCloseTo(
      0.10280031,
      6,
    );
  });

  it('a permutation test with p = 0.0079 is significant at 0.015 but not at 0.003', () => {
    const isApartAt = (alpha: number) => differsInDirection([1, 2, 3, 4, 6], [5, 7, 8, 9, 12], 1, alpha);
    expect([isApartAt(0.015), isApartAt(0.003)]).toEqual([true, false]);
  });
});

describe('the verdict on a difference', () => {
  const around = (count: number, centre: number, spread = 0.1) =>
    Array.from({ length: count }, (_, at) => centre + spread * (at % 2 ? 1 : -1));

  it.each([
    ['worse', around(20, 0.8), around(20, 0.6)],
    ['better', around(20, 0.6), around(20, 0.8)],
    ['no_real_change', around(60, 0.7), around(60, 0.71)],
    ['no_real_change', around(60, 0.7, 0.001), around(60, 0.69, 0.001)],
    ['too_early', around(6, 0.7), around(6, 0.7)],
    ['too_early', repeat(4, 0.9), repeat(40, 0.2)],
    ['too_early', around(300, 0.7), around(300, 0.68)],
  ])('is %s (case %#)', (verdict, before, after) => {
    expect(compare(before, after, FITNESS_MEASURE, 0.01).verdict).toBe(verdict);
  });

  it('is too_early for a rate that is zero in only a few sessions', () => {
    const verdictOn = (count: number) =>
      compare(repeat(count, 0), repeat(count, 0), PUSHBACK_RATE_MEASURE, 0.01).verdict;
    expect([verdictOn(6), verdictOn(100)]).toEqual(['too_early', 'no_real_change']);
  });

  it('is not "worse" when a small sample happens to lack a rare event', () => {
    const rare = [...repeat(90, 0), ...repeat(10, 1)];
    expect(compare(rare, repeat(30, 0), { ...PUSHBACK_RATE_MEASURE, unit: 'score', better: 1 }, 0.01).verdict).toBe(
      'too_early',
    );
  });

  it('is reached with about the number of sessions that it estimated', () => {
    const { sessions_needed } = compare(around(40, 0.75), around(6, 0.69), FITNESS_MEASURE, 0.01);
    expect(sessions_needed).toEqual({ before: 0, after: 24, total: 24 });
    expect(compare(around(40, 0.75), around(36, 0.69), FITNESS_MEASURE, 0.01).verdict).toBe('worse');
  });
});

it('corrects for neighbours that are alike, and not for those that alternate', () => {
  // The autocorrelation of the first is 5/8, and its bias 3/8.
  expect([
    varianceInflation([1, 1, 1, 1, -1, -1, -1, -1]),
    varianceInflation([1, -1, 1, -1]),
    varianceInflation([0, 0]),
  ]).toEqual([4, 1, 1]);
});

it('locates a step in a series long enough to be shuffled in blocks', () => {
  const random = seededRandom(3);
  const values = Array.from({ length: 5001 }, (_, at) => random() - Number(at >= 4000));
  const shift = fitSlideOrStep(values);
  expect([shift, isSignificantSlideOrStep(values, shift, 0.001)]).toEqual([
    { direction: -1, shape: 'step', at: 4000 },
    true,
  ]);
});

// These simulations are small, so their bounds are loose. `npm run eval:statistics` gives the figures in the docs.
describe('simulations with skewed values, uneven sessions and related days', () => {
  async function simulation(): Promise<Simulation> {
    const random = seededRandom(2);
    const session = await metricsOf(goodSession('pool'));
    const tail = () => -Math.log(1 - random());
    const upTo = <Item>(most: number, create: () => Item) =>
      Array.from({ length: 1 + Math.floor(most * random()) }, create);
    const runs = Array.from({ length: 150 }, () => {
      const level = 0.9 - 0.04 * tail();
      const task = () => ({
        ...session.task_metrics[0],
        overall_fitness: Math.max(0, level - 0.12 * tail()),
        pushback_count: Number(random() < 0.2),
        failed_tool_calls: Number(random() < 0.1),
        tokens_used: 1000 * Math.exp(2 * tail()),
      });
      return upTo(3, () => upTo(5, () => ({ session, time: 0, tasks: upTo(3, task) })));
    });
    return new Simulation(runs, 1);
  }

  it('at most 2.5% of reports and comparisons say "worse" when nothing changed', async () => {
    const simulator = await simulation();
    for (const shape of [{}, { sessionsPerDay: 3, burstDeviation: 1 }, { projects: 10 }])
      expect(rateOf(250, () => simulator.saysWorse(simulator.draw(60, shape)))).toBeLessThanOrEqual(0.025);
    expect(rateOf(400, () => simulator.compare(30, 6).verdict === 'worse')).toBeLessThanOrEqual(0.025);
  });

  it('a fall of one standard deviation for two weeks, and a slide of that size, are found', async () => {
    const simulator = await simulation();
    const rateFound = (effect: typeof SLIDE) =>
      rateOf(150, () => simulator.saysWorse(simulator.draw(60, { effect, sessionsPerDay: 3 })));
    expect(rateFound(fallInLast(14))).toBeGreaterThanOrEqual(0.8);
    expect(rateFound(SLIDE)).toBeGreaterThanOrEqual(0.5);
  });
});
