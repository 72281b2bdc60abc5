import { describe, expect, it } from 'vitest';
import { DEFAULT_BASELINES, REFERENCE_BASELINES, TYPICAL_SCORES } from '../../src/scoring/calibration.ts';
import {
  byComponent,
  COMPONENTS,
  DEFAULT_WEIGHTS,
  userSatisfaction,
  weightedComponentSum,
} from '../../src/scoring/formulas.ts';
import { type ScoringSettings, scoreTask, type TaskFacts } from '../../src/scoring/score-task.ts';
import type { Signal } from '../../src/signals/signal.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { firstTaskOf, startSession } from '../support/scoring.ts';

const calibrated: ScoringSettings = { profile: 'calibrated', weights: DEFAULT_WEIGHTS, baselines: DEFAULT_BASELINES };
const reference: ScoringSettings = { profile: 'reference', weights: DEFAULT_WEIGHTS, baselines: REFERENCE_BASELINES };
const signals = (...names: Signal[]) => names.map((signal, at) => ({ signal, productive_steps_before: 2 * (at + 1) }));
const facts: TaskFacts = {
  outcome: 'completed',
  attended: true,
  semantic_similarity: 0.35,
  tokens_used: 3500,
  wall_time: 120,
  tool_calls: 10,
  productive_steps: 10,
  user_signals: [],
  antipatterns_detected: [],
};

describe('worked examples', () => {
  it.each([
    [[0.35, 0.29, 0.13, 0, 0.25], 0.227],
    [[0.91, 0.83, 0.5, 0.85, 0.95], 0.8185],
  ])('the components %j give a fitness of %d', (values, fitness) => {
    expect(
      weightedComponentSum(
        byComponent((name) => values[COMPONENTS.indexOf(name)]),
        DEFAULT_WEIGHTS,
      ),
    ).toBeCloseTo(fitness, 9);
  });

  it('similarity 0.35, two pushbacks in four signals and 3,500 tokens against 1,000 give alignment 0.3122', () => {
    const task = { ...facts, user_signals: signals('frustration', 'frustration', 'neutral', 'directive') };
    expect(scoreTask(task, reference).intent_alignment).toBeCloseTo(0.3122, 4);
  });

  it('satisfaction is praise as a share of praise and pushback', () => {
    expect([userSatisfaction(0, 0), userSatisfaction(3, 1), userSatisfaction(0, 2)]).toEqual([0.5, 0.75, 0]);
  });
});

describe('the reference profile', () => {
  it('uses fixed baselines, counts only frustration against a task, and ignores the outcome', () => {
    const task = {
      ...facts,
      outcome: 'failed' as const,
      user_signals: signals('failure'),
      antipatterns_detected: ['a', 'b'],
    };
    expect(scoreTask(task, reference)).toMatchObject({
      token_efficiency: 0.285714,
      time_efficiency: 0.5,
      user_satisfaction: 0.5,
      pattern_novelty: 0.8,
      pushback_count: 1,
    });
  });
});

describe('the calibrated profile', () => {
  it.each([
    ['verified', 0.75],
    ['completed', 0.5],
    ['interrupted', 0.5],
    ['unverified', 0.25],
    ['failed', 0],
  ] as const)('derives satisfaction from the outcome %s if nobody answered', (outcome, satisfaction) => {
    expect(scoreTask({ ...facts, outcome, attended: false }, calibrated).user_satisfaction).toBe(satisfaction);
  });

  it('counts every signal of a version 5 file as one, whatever the outcome', () => {
    const old = { ...facts, attended: undefined, outcome: 'unverified' as const };
    const satisfaction = (...names: Signal[]) =>
      scoreTask({ ...old, user_signals: signals(...names) }, calibrated).user_satisfaction;
    expect([satisfaction('directive'), satisfaction('positive'), satisfaction('positive', 'failure')]).toEqual([
      0.25, 1, 0.5,
    ]);
  });

  it('gives a failed task no credit for low cost or for having no pushback', () => {
    const cheap = { ...facts, attended: false, tokens_used: 10, wall_time: 1 };
    const [failed, completed] = [scoreTask({ ...cheap, outcome: 'failed' }, calibrated), scoreTask(cheap, calibrated)];
    expect([failed.token_efficiency, failed.time_efficiency]).toEqual([0.75, 0.75]);
    expect(completed.intent_alignment - failed.intent_alignment).toBeCloseTo(0.3, 5);
  });

  it('uses a typical value for an unknown component', () => {
    const scores = scoreTask({ ...facts, wall_time: null }, calibrated);
    expect(scores.time_efficiency).toBeNull();
    expect(scoreTask({ ...facts, wall_time: 1 }, calibrated).overall_fitness - scores.overall_fitness).toBeCloseTo(
      0.15 * (1 - TYPICAL_SCORES.calibrated.time_efficiency),
      5,
    );
  });

  it('does not count steps as useful between a pushback and the next non-pushback message', () => {
    expect(scoreTask({ ...facts, user_signals: signals('failure') }, calibrated).useful_steps).toBe(2);
    expect(
      scoreTask({ ...facts, user_signals: signals('failure', 'correction', 'directive') }, calibrated).useful_steps,
    ).toBe(6);
  });

  it('does not count failed or repeated steps as useful, except a test rerun after an edit', async () => {
    const log = startSession()
      .read('a.ts')
      .read('a.ts')
      .bash('ls x', 'no', { failed: true })
      .test(true)
      .edit('a.ts')
      .test(true)
      .say('Done.');
    expect(await firstTaskOf(log)).toMatchObject({ tool_calls: 6, useful_steps: 4 });
  });

  it('gives high similarity for matching work, low for unrelated work, and null for "go ahead"', async () => {
    const similarity = async (request: string) =>
      (
        await firstTaskOf(
          startSession(request).edit('src/cart/total.ts').say('The cart total is now rounded to whole cents.'),
        )
      ).semantic_similarity;
    expect(await similarity('Round the cart total to cents')).toBeGreaterThan(0.75);
    expect(await similarity('Migrate login sessions into Redis')).toBeLessThan(0.1);
    expect(await similarity('yes, go ahead please')).toBeNull();
  });

  it.each([1, 8, 40])('ranks a task with %i edits by its outcome', async (size) => {
    const fitness = async (end: (log: ClaudeLog) => ClaudeLog) => {
      const log = startSession();
      for (let edit = 0; edit < size; edit++)
        log.edit(`src/cart-${edit}.ts`, undefined, undefined, { tokens: 1000, seconds: 10 });
      return (await firstTaskOf(end(log))).overall_fitness;
    };
    const reply = 'The rounding of the cart total is changed.';
    const tested = await fitness((log) => log.test(true).say(reply));
    expect(tested - (await fitness((log) => log.say(reply)))).toBeGreaterThan(0.05);
    expect(tested - (await fitness((log) => log.test(false).say(reply)))).toBeGreaterThan(0.15);
    expect(tested - (await fitness((log) => log.say(`${reply} All tests pass.`)))).toBeGreaterThan(0.15);
    expect(tested - (await fitness((log) => log.say("I can't fix the rounding of the cart total.")))).toBeGreaterThan(
      0.15,
    );
  });
});
