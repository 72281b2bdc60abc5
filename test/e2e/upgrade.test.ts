import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { runChecks } from '../../src/index.ts';
import { writeDays } from '../support/history.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession, readJson } from '../support/scoring.ts';
import { withoutCommands } from '../support/suggestions.ts';

/** Stores metrics as if an older classifier had labelled praise as frustration. Only the last transcript remains. */
async function afterUpgrade(): Promise<Sandbox> {
  const sandbox = new Sandbox();
  for (const day of ['02', '03', '20']) {
    const log = goodSession(day, `2026-03-${day}T10:00:00Z`).user('perfect, thanks').say('Good.');
    sandbox.write(`elsewhere/${day}.jsonl`, log);
  }
  await sandbox.score(['elsewhere']);
  for (const name of sandbox.list()) {
    const metrics = readJson(sandbox.path(`data/metrics/${name}`));
    metrics.scorer.classifier = 'earlier';
    Object.assign(metrics.task_metrics[0].user_signals[0], { signal: 'frustration', pushback_weight: 1 });
    sandbox.write(`data/metrics/${name}`, JSON.stringify(metrics));
  }
  for (const name of ['data/cache.db', 'elsewhere/02.jsonl', 'elsewhere/03.jsonl']) rmSync(sandbox.path(name));
  return sandbox;
}

const classifiers = (sandbox: Sandbox) =>
  sandbox.list().map((name) => readJson(sandbox.path(`data/metrics/${name}`)).scorer.classifier);

it('rescores sessions that still have a transcript, and notes which figures come from the old scorer', async () => {
  const sandbox = await afterUpgrade();
  const report = await sandbox.report();
  expect(report).toMatchObject({
    total_sessions: 3,
    frustration_rate: expect.closeTo(2 / 3),
    other_scorers: [{ sessions: 2, tasks: 2, from: '2026-03-02', until: '2026-03-03' }],
  });
  expect(classifiers(sandbox).filter((each) => each === 'earlier')).toHaveLength(2);
  const { stdout } = await sandbox.obs(['health-report', '--until', '2026-03-31']);
  expect(stdout).toContain('†');
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    'Figures up to 2026-03-03 include 2 sessions scored with another classifier',
  );
});

it('gives the same report under --no-store, without changing the stored metrics', async () => {
  const sandbox = await afterUpgrade();
  const unstored = await sandbox.report({ store: false });
  expect(classifiers(sandbox)).toEqual(['earlier', 'earlier', 'earlier']);
  expect(withoutCommands(unstored)).toEqual(withoutCommands(await sandbox.report()));
});

it('does not mistake a new session at the same path for the stored one', async () => {
  const sandbox = await afterUpgrade();
  sandbox.write('elsewhere/20.jsonl', goodSession('another'));
  expect(await sandbox.report()).toMatchObject({ total_sessions: 3, other_scorers: [{ sessions: 3 }] });
});

describe('a history with two scoring versions', () => {
  /** The same work every day. The old days have no transcripts, and the old version scored that work higher. */
  async function upgraded(oldDays: number, newDays: number) {
    const sandbox = new Sandbox();
    writeDays(sandbox, oldDays, () => ({ work: 'unchecked', model: 'atlas-2' }));
    await sandbox.score(['logs']);
    for (const name of sandbox.list()) {
      const metrics = readJson(sandbox.path(`data/metrics/${name}`));
      metrics.scorer.version = 5;
      for (const task of metrics.task_metrics) Object.assign(task, { attended: undefined, log_outcome: undefined });
      sandbox.write(`data/metrics/${name}`, JSON.stringify(metrics));
    }
    for (const name of ['data/cache.db', 'logs']) rmSync(sandbox.path(name), { recursive: true });
    writeDays(sandbox, newDays, () => ({ work: 'unchecked', model: 'atlas-3' }), oldDays);
    await sandbox.score(['logs']);
    return sandbox;
  }
  const WINDOW = { days: 125, until: '2026-06-30' };

  it('raises no alert, and reports no change from the previous window', async () => {
    const sandbox = await upgraded(20, 20);
    const [before, after] = [
      await sandbox.report({ days: 20, until: '2026-03-21' }),
      await sandbox.report({ days: 20, until: '2026-04-10' }),
    ];
    expect(before.avg_fitness - after.avg_fitness).toBeGreaterThan(0.1);
    expect(after).toMatchObject({ change: null, alerts: [] });
    expect(await sandbox.report(WINDOW)).toMatchObject({ total_sessions: 40, alerts: [] });
  });

  it('does not compare sessions across versions', async () => {
    const sandbox = await upgraded(20, 20);
    const { stdout } = await sandbox.obs([
      'compare',
      '--models',
      'atlas-2,atlas-3',
      '--days',
      '125',
      '--until',
      '2026-06-30',
    ]);
    expect(stdout.replace(/\s+/g, ' ')).toContain('Left out 20 sessions of another scoring version');
    expect(stdout).not.toMatch(/\bworse\b/);
  });

  it.each([
    [5, 'no_data'],
    [15, 'passed'],
  ])('computes an adaptive limit from only the %i new sessions', async (newDays, status) => {
    const { options } = await upgraded(20, newDays);
    const settings = { guards: [{ metric: 'fitness', source: 'adaptive' }] };
    expect((await runChecks({ ...options, ...WINDOW, settings })).status).toBe(status);
  });

  it('rejects a baseline from the old version, and suggests --update-baseline', async () => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 10, () => ({}));
    await sandbox.score(['logs']);
    const options = { ...sandbox.options, ...WINDOW, baseline: 'baseline.json' };
    await runChecks({ ...options, updateBaseline: true });
    const baseline = readJson(sandbox.path('baseline.json'));
    sandbox.write('baseline.json', JSON.stringify({ ...baseline, scorer: { ...baseline.scorer, version: 5 } }));
    await expect(runChecks(options)).rejects.toThrow('--update-baseline');
  });
});
