import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../../src/base/random.ts';
import type { Episode } from '../../../src/features/agent/compute/episodes.ts';
import { computeLessonEffects } from '../../../src/features/agent/compute/lesson-effects.ts';
import { estimateSelfCorrectionEffects } from '../../../src/features/agent/compute/watchdog.ts';
import { lessonEffects, listFailures, recordFix, watchdog } from '../../../src/index.ts';
import { newDecision } from '../../../src/lessons/decision-history.ts';
import { stratifiedDifference } from '../../../src/statistics/stratified.ts';
import { codingSession } from '../../support/agent.ts';
import { isFlagged } from '../../support/agent-simulation.ts';
import { ClaudeLog } from '../../support/claude-log.ts';
import { timeOnDay, writeDays } from '../../support/history.ts';
import { HookCaller } from '../../support/hooks.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { badSession } from '../../support/scoring.ts';
import { rateOf } from '../../support/simulation.ts';

interface Traits {
  corrects?: boolean;
  category?: string;
  project?: string;
  files?: number;
  judge?: string;
  skill?: string;
  day?: number;
}

/** The rewards alternate between `spread` below and `spread` above `reward`. */
function episodes(count: number, reward: number, traits: Traits = {}, spread = 0.05): Episode[] {
  const { corrects, category = 'code', project = 'shop', files = 1, judge, skill, day = 0 } = traits;
  const work = { files_changed: files, self_corrections: corrects ? [{ after_line: 1, asked: false }] : [] };
  const session = {
    agent: 'codex',
    project,
    task_metrics: [],
    totals: {},
    loaded: skill ? [{ kind: 'skill', name: skill }] : [],
  };
  return Array.from({ length: count }, (_, at) => {
    const own = {
      session,
      tasks: [{ work }],
      category,
      model: 'one',
      graded: judge ? { judge } : null,
      time: Date.parse(timeOnDay(day)),
    };
    return { ...own, reward: reward + (at % 2 ? spread : -spread) } as unknown as Episode;
  });
}

it('a stratified difference equals the estimate of a regression with one term per stratum', () => {
  // Weights 1.2 and 2/3, on differences of 2.5 and 1.
  const { having, lacking, test } = stratifiedDifference([
    { having: [3, 4, 5], lacking: [1, 2] },
    { having: [11], lacking: [9, 11] },
  ]);
  expect(having - lacking).toBeCloseTo((1.2 * 2.5 + 2 / 3) / (1.2 + 2 / 3));
  expect(test?.difference).toBeCloseTo(having - lacking);
  expect(stratifiedDifference([{ having: [1, 2, 3], lacking: [2, 3, 4] }]).test?.interval).toEqual([
    expect.closeTo(-3.267),
    expect.closeTo(1.267),
  ]);
  expect(stratifiedDifference([{ having: [1], lacking: [2, 3] }]).test).toBeNull();
});

describe('the watchdog', () => {
  it.each([
    [20, -0.1, 0.05, 'hurts'],
    [19, -0.1, 0.05, 'too_early'],
    [200, -0.03, 0.05, 'unclear'],
    [20, -0.1, 0.25, 'unclear'],
    [20, 0.1, 0.05, 'helps'],
  ])('with %i sessions at Δ = %f and a spread of %f reports %s', (count, delta, spread, status) => {
    const pairs = estimateSelfCorrectionEffects([
      ...episodes(count, 0.6 + delta, { corrects: true }, spread),
      ...episodes(40, 0.6, {}, spread),
    ]);
    expect(pairs).toMatchObject([{ status, flagged: status === 'hurts', delta: expect.closeTo(delta) }]);
  });

  it.each<Traits>([{ category: 'cleanup' }, { project: 'legacy' }, { files: 12 }, { judge: 'strict' }])(
    'controls for a confounder that raises self-correction and lowers the reward: %j',
    (hard) => {
      const all = [
        ...episodes(40, 0.5, { ...hard, corrects: true }),
        ...episodes(10, 0.5, hard),
        ...episodes(10, 0.8, { corrects: true }),
        ...episodes(40, 0.8),
      ];
      expect(estimateSelfCorrectionEffects(all)).toMatchObject([
        { status: 'unclear', delta: expect.closeTo(0), with: { sessions: 50 } },
      ]);
    },
  );

  it('flags at most 5% of pairs with no effect, and 80% or more at Δ = −0.1 and n = 100', () => {
    const random = seededRandom(1);
    // The skew and spread match the fitness of real sessions.
    const pool = Array.from({ length: 400 }, (_, at) =>
      episodes(
        1,
        0.87 + 0.08 * Math.log(random() * random()),
        { category: at % 4 ? 'code' : 'content', files: 1 + (at % 11) },
        0,
      ),
    ).flat();
    expect(rateOf(500, () => isFlagged(pool, 100, 0, random))).toBeLessThanOrEqual(0.05);
    expect(rateOf(200, () => isFlagged(pool, 100, -0.1, random))).toBeGreaterThanOrEqual(0.8);
  });

  it('detects self-correction in transcripts, and excludes revisions that the user requested', async () => {
    const sandbox = new Sandbox();
    const revised = (log: ClaudeLog) =>
      log.edit('src/cart.ts').test(false).edit('src/cart.ts').test(false).say('It is still red.');
    for (let day = 0; day < 20; day++) {
      sandbox.write(`logs/plain-${day}.jsonl`, codingSession(`plain ${day}`, day));
      sandbox.write(
        `logs/revised-${day}.jsonl`,
        revised(new ClaudeLog(`revised ${day}`, timeOnDay(day)).user('Fix the rounding of the cart total')),
      );
    }
    sandbox.write(
      'logs/told.jsonl',
      revised(codingSession('told', 0).user('No, that is wrong. It still does not work.')),
    );
    const report = await watchdog({ ...sandbox.options, paths: ['logs'] });
    expect(report.pairs).toMatchObject([
      { model: 'claude-sonnet-4-5', flagged: true, with: { found: 20 }, without: { found: 20 } },
    ]);
    expect((await sandbox.obs(['agent', 'watchdog', 'logs'])).stdout.replace(/\s+/g, ' ')).toMatch(
      /Flagged: claude-code claude-sonnet-4-5\..*confirm a fault.*does not prove a cause/,
    );
  });

  it('counts the nudges given, and estimates their tokens', async () => {
    const sandbox = new Sandbox();
    const hook = new HookCaller(sandbox, badSession('one'));
    const stop = { last_assistant_message: 'The cart total is now rounded. All tests pass.' };
    const [note] = [await hook.nudgeFor('Stop', stop), await hook.nudgeFor('Stop', stop)];
    const { overhead } = await watchdog({ ...sandbox.options, paths: ['logs'] });
    expect(overhead.nudges).toEqual({ count: 1, sessions: 1, estimated_tokens: Math.round((note?.length ?? 0) / 4) });
    expect(overhead.judging).toMatchObject({ requests: 0, input_tokens: null });
  });
});

describe('the effect of a lesson', () => {
  it('is measured within a category, and only in projects that load the lesson', () => {
    const all = [
      ...episodes(30, 0.6, { category: 'research', skill: 'search' }),
      ...episodes(10, 0.5, { category: 'research' }),
      ...episodes(40, 0.9),
      ...episodes(4, 0.1, { category: 'research', project: 'other' }),
    ];
    const [effect] = computeLessonEffects(all, []);
    expect(effect).toMatchObject({
      name: 'search',
      status: 'helps',
      delta: 0.1,
      with: { sessions: 30 },
      without: { sessions: 10, found: 50 },
    });
    expect(effect.interval).toEqual([expect.closeTo(0.06), expect.closeTo(0.14)]);
  });

  it('needs more evidence when more lessons are tested', () => {
    const weak = [...episodes(10, 0.65, { skill: 'a' }), ...episodes(40, 0.6)];
    const others = [...'bcdefg'].flatMap((skill) => episodes(6, 0.6, { skill }));
    expect(computeLessonEffects(weak, [])).toMatchObject([{ status: 'helps' }]);
    expect(computeLessonEffects([...weak, ...others], [])[0]).toMatchObject({ name: 'a', status: 'unclear' });
  });

  it("for a rule compares before and after in the rule's projects, and is dropped once the rule is undone", () => {
    const details = { cause: null, commit: null, file: null, insertion: null };
    const fix = newDecision({
      verb: 'fix',
      pattern: 'abcd1234',
      since: timeOnDay(5),
      rule: 'Run the tests.',
      projects: ['shop'],
      ...details,
    });
    const all = [
      ...episodes(10, 0.8),
      ...episodes(10, 0.6, { day: 9 }),
      ...episodes(10, 0.9, { day: 9, project: 'other' }),
    ];
    expect(computeLessonEffects(all, [fix])).toMatchObject([
      { kind: 'rule', name: 'Run the tests.', status: 'hurts', delta: -0.2, with: { found: 10 } },
    ]);
    expect(
      computeLessonEffects(all, [
        fix,
        newDecision({ verb: 'undo', pattern: fix.pattern, fix: fix.id, replaced: false }),
      ]),
    ).toEqual([]);
  });

  it('is reported for an adopted rule', async () => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 12, (at) => ({ work: at < 6 ? 'bad' : 'good' }));
    await sandbox.score(['logs']);
    const [{ id }] = (await listFailures(sandbox.options)).patterns;
    await recordFix(id, { ...sandbox.options, rule: 'Quote the test output.', date: '2026-03-07' });
    expect((await lessonEffects(sandbox.options)).lessons).toMatchObject([
      { pattern: id, status: 'helps', with: { sessions: 6 }, without: { sessions: 6 } },
    ]);
    expect((await sandbox.obs(['agent', 'lessons'])).stdout).toMatch(
      /rule .*Quote the test.* 6 +6 +\+0\.\d\d +\+0\.\d\d to \+0\.\d\d +helps/,
    );
  });
});
