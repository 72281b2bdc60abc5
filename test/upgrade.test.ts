import { rmSync } from 'node:fs';
import { expect, it } from 'vitest';
import { Sandbox } from './support/sandbox.ts';
import { goodSession, readJson } from './support/scoring.ts';

/** A record as an earlier classifier left it, which heard praise as frustration. Only the last transcript remains. */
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
    metrics.task_metrics[0].user_signals[0].signal = 'frustration';
    sandbox.write(`data/metrics/${name}`, JSON.stringify(metrics));
  }
  for (const name of ['data/cache.db', 'elsewhere/02.jsonl', 'elsewhere/03.jsonl']) rmSync(sandbox.path(name));
  return sandbox;
}

const classifiers = (sandbox: Sandbox) =>
  sandbox.list().map((name) => readJson(sandbox.path(`data/metrics/${name}`)).scorer.classifier);

it("scores again what still has a transcript, and says where the older scorer's figures end", async () => {
  const sandbox = await afterUpgrade();
  const report = await sandbox.report();
  expect(report).toMatchObject({
    total_sessions: 3,
    frustration_rate: expect.closeTo(2 / 3),
    other_scorers: [{ sessions: 2, tasks: 2, from: '2026-03-02', until: '2026-03-03' }],
  });
  expect(classifiers(sandbox).filter((each) => each === 'earlier')).toHaveLength(2);
  const { stdout } = sandbox.obs(['health-report', '--until', '2026-03-31']);
  expect(stdout).toContain('†');
  expect(stdout.replace(/\s+/g, ' ')).toContain(
    'Figures up to 2026-03-03 include 2 sessions scored with another classifier',
  );
});

it('gives the same report under --no-store, and leaves the record as it was', async () => {
  const sandbox = await afterUpgrade();
  const unstored = await sandbox.report({ store: false });
  expect(classifiers(sandbox)).toEqual(['earlier', 'earlier', 'earlier']);
  expect(unstored).toEqual(await sandbox.report());
});

it('does not take a later run at the same path for the stored session', async () => {
  const sandbox = await afterUpgrade();
  sandbox.write('elsewhere/20.jsonl', goodSession('another'));
  expect(await sandbox.report()).toMatchObject({ total_sessions: 3, other_scorers: [{ sessions: 3 }] });
});
