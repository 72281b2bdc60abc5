import { existsSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { fitBaselines } from '../../../src/features/calibrate/compute/baseline-fit.ts';
import { applyPreferenceToWeights, parsePreference } from '../../../src/features/calibrate/compute/preference.ts';
import { calibrate, type TaskMetrics } from '../../../src/index.ts';
import { DEFAULT_BASELINES } from '../../../src/scoring/calibration.ts';
import { DEFAULT_WEIGHTS } from '../../../src/scoring/formulas.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { readJson, startSession } from '../../support/scoring.ts';

const LOGS = '.claude/projects/shop';

function withCostlyHistory(sessions: number): Sandbox {
  const sandbox = new Sandbox();
  for (let at = 1; at <= sessions; at++) {
    const log = startSession(undefined, `s${at}`).read('cart.ts', 3, { tokens: 1000 * at, seconds: 5 * at });
    sandbox.write(`${LOGS}/s${at}.jsonl`, log.say('The cart total is rounded.'));
  }
  return sandbox;
}

describe('obs calibrate', () => {
  it('fits baselines that cover nine in ten tasks, and saves nothing by default', async () => {
    const sandbox = withCostlyHistory(40);
    const before = await sandbox.report();
    const result = await calibrate(sandbox.options);
    expect(result).toMatchObject({
      before: { avg_fitness: before.avg_fitness, baselines: DEFAULT_BASELINES },
      threshold: { sessions: 40 },
      saved_to: null,
    });
    expect(Math.abs(result.after.tokens.tasks_over_baseline - 4)).toBeLessThanOrEqual(1);
    expect(result.threshold?.sessions_below).toBeLessThanOrEqual(2);
    expect([existsSync(sandbox.path('data/obs.config.json')), await sandbox.report()]).toEqual([false, before]);
  });

  it('merges the fit into the existing settings, and applies it to tasks whose transcripts are deleted', async () => {
    const sandbox = withCostlyHistory(30);
    await sandbox.report();
    rmSync(sandbox.path(LOGS), { recursive: true });
    const file = sandbox.write('obs.config.json', '\ufeff{"target": 0.6}');
    const { stdout } = await sandbox.obs(['calibrate', '--prefer', 'keep it quick', '--save-project', '--json']);
    const { after, before } = JSON.parse(stdout);
    expect(readJson(file)).toEqual({ target: 0.6, weights: after.weights, baselines: after.baselines });
    expect(after.avg_fitness).toBeGreaterThan(before.avg_fitness);
    expect((await sandbox.report()).avg_fitness).toBeCloseTo(after.avg_fitness, 5);
  });

  it('exits 2 with too few tasks to fit, but still accepts --prefer', async () => {
    const sandbox = withCostlyHistory(3);
    expect(await sandbox.obs(['calibrate', '--save'])).toMatchObject({
      status: 2,
      stderr: expect.stringMatching(/takes 30 tasks .* there are 3/),
    });
    expect((await sandbox.obs(['calibrate', '--save', '--prefer', 'be thorough'])).status).toBe(0);
    expect(Object.keys(readJson(sandbox.path('data/obs.config.json')))).toEqual(['weights']);
  });

  it('recovers the base and exponent of the cost curve, ignoring tasks with pushback', () => {
    const tasks = Array.from({ length: 400 }, (_, at) => ({
      useful_steps: at % 40,
      tokens_used: (at < 200 ? 500 : 90_000) * (1 + (at % 40)) ** 0.8,
      wall_time: null,
      pushback_count: at < 200 ? 0 : 1,
    }));
    expect(fitBaselines(tasks as TaskMetrics[], DEFAULT_BASELINES)).toEqual({
      tokens: { tasks: 200, baseline: { base: 500, exponent: 0.8 } },
      seconds: { tasks: 0, baseline: null },
    });
  });
});

describe('--prefer', () => {
  const weightsFor = (sentence: string) =>
    Object.values(applyPreferenceToWeights(DEFAULT_WEIGHTS, parsePreference(sentence))).map((each) =>
      Number(each.toFixed(4)),
    );

  it('adjusts the weights and keeps their sum at 1', () => {
    expect(weightsFor("I don't mind slower if it's thorough")).toEqual([0.4, 0.25, 0.1, 0.2, 0.05]);
    expect(weightsFor('fast')).toEqual([0.3241, 0.2593, 0.1852, 0.1852, 0.0463]);
  });

  it.each([
    ['I don’t mind slower if it’s thorough', 'thorough', 'fast'],
    ['quality over speed', 'thorough', 'fast'],
    ['thorough not fast', 'thorough', 'fast'],
    ["I'd rather it be fast than careful", 'fast', 'thorough'],
    ["it doesn't need to be thorough, just quick", 'fast', 'thorough'],
    ["I don't care about speed", '', 'fast'],
    ['speed is not important', '', 'fast'],
    ['take your time', '', 'fast'],
    ['I hate waiting', 'fast', ''],
    ['it is too slow', 'fast', ''],
    ["don't be slow", 'fast', ''],
    ["don't rush", 'thorough', ''],
    ['FAST AND CHEAP', 'fast,cheap', ''],
    ['get it right, whatever the cost', 'thorough', 'cheap'],
    ["I don't care how long it takes", '', 'fast'],
    ['neither fast nor thorough, only cheap', 'cheap', 'thorough,fast'],
    ['use fewer tokens', 'cheap', ''],
    ['use less tokens', 'cheap', ''],
    ['spend less time', 'fast', ''],
    ["don't waste my time", 'fast', ''],
    ["don't waste tokens", 'cheap', ''],
    ['I am in no hurry', '', 'fast'],
    ["I'm not in a hurry", '', 'fast'],
    ['no rush', '', 'fast'],
    ['it wastes my time', 'fast', ''],
    ['stop wasting tokens', 'cheap', ''],
    ['not too slow', 'fast', ''],
    ["I don't mind wasting tokens", '', 'cheap'],
    ['be correct at any cost', 'thorough', 'cheap'],
    ['spend more time to get it right', 'thorough', 'fast'],
    ['speed matters more than quality', 'fast', 'thorough'],
    ['speed matters less than quality', 'thorough', 'fast'],
    ['time is not a concern', '', 'fast'],
    ["I can't stand slow responses", 'fast', ''],
  ])('parses the preference %j', (sentence, wanted, waived) => {
    const preference = parsePreference(sentence);
    expect([preference.wanted.join(), preference.waived.join()]).toEqual([wanted, waived]);
  });

  it.each(['I like purple', '', 'be fast, but not fast', 'use the right tool every time', 'sei gründlich'])(
    'throws a "did not understand" error for %j',
    (sentence) => {
      expect(() => parsePreference(sentence)).toThrow('did not understand');
    },
  );
});
