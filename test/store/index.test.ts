import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { distinctTasks } from '../../src/analysis/distinct-tasks.ts';
import { forget } from '../../src/features/forget/index.ts';
import { getEfficiency, labelBoundary, labelMessage, listTasks } from '../../src/index.ts';
import { totalBilledTokens } from '../../src/metrics/billing.ts';
import { toSessionSummary } from '../../src/metrics/compact.ts';
import { stepFiguresOf } from '../../src/metrics/summary.ts';
import { withSelection } from '../../src/query/report.ts';
import { addCommit, addTheme, exportSession } from '../support/conversation.ts';
import { CAMPSITE, ROOT, Sandbox } from '../support/sandbox.ts';
import { badSession, goodSession } from '../support/scoring.ts';

const STEP_FIELDS = ['tool', 'status', 'status_unrecorded', 'line', 'log', 'repeat', 'rework', 'check', 'tokens'];
const pick = (from: object, names: string[]) => Object.fromEntries(names.map((name) => [name, from[name]]));

/** Reads from a session of the index each field that the same session has when it is loaded from its file. */
function readLike(indexed, loaded) {
  return {
    ...pick(indexed, Object.keys(loaded)),
    totals: pick(indexed.totals, Object.keys(loaded.totals)),
    turns: undefined,
    overhead_responses: [...indexed.overhead_responses],
    task_metrics: indexed.task_metrics.map((task, at) => ({
      ...pick(task, Object.keys(loaded.task_metrics[at])),
      responses: [...task.responses],
    })),
  };
}

/** Returns the number of sessions that were compared. */
function expectIndexToMatchFiles(sandbox: Sandbox, options = {}): Promise<number> {
  return withSelection({ ...sandbox.options, ...options }, 'all history', async ({ sessions, loadMetrics }) => {
    const loaded = sessions.map(loadMetrics);
    const steps = ({ task_metrics }) =>
      task_metrics.map((task) => stepFiguresOf(task).map((each) => pick(each, STEP_FIELDS)));
    for (const [at, session] of sessions.entries()) {
      const { loaded: _files, project_path: _path, ...summary } = toSessionSummary(loaded[at]);
      expect(readLike(session, summary)).toEqual(readLike(summary, summary));
      expect(steps(session)).toEqual(steps(loaded[at]));
    }
    const counted = (all) => distinctTasks(all).map(({ task }) => [task.id, task.tool_calls, task.overall_fitness]);
    const billed = (all) =>
      totalBilledTokens(all.flatMap(({ task_metrics }) => task_metrics.map((task) => task.responses)));
    expect([counted(sessions), billed(sessions)]).toEqual([counted(loaded), billed(loaded)]);
    return sessions.length;
  });
}

function rowIds(sandbox: Sandbox): Record<string, number> {
  const cache = new Sqlite(sandbox.path('data/cache.db'));
  const rows = cache.prepare('SELECT session_id, id FROM sessions').raw().all();
  cache.close();
  return Object.fromEntries(rows);
}

async function withResumedSession() {
  const sandbox = new Sandbox();
  const [first, longer] = [addCommit(exportSession()), addTheme(addCommit(exportSession()))];
  const paths = [
    sandbox.write('logs/first.jsonl', first),
    sandbox.write('logs/resumed.jsonl', String(longer).replaceAll(longer.sessionId, 'resumed')),
    sandbox.write('logs/bad.jsonl', badSession('bad')),
  ];
  await sandbox.score(paths);
  return { sandbox, paths, first };
}

describe('the index gives what the metrics files hold', () => {
  it.each([
    ['as they are', {}],
    ['with new weights', { settings: { weights: { time_efficiency: 0, user_satisfaction: 2 } } }],
    ['without text', { text: false }],
  ])('%s', async (_, options) => {
    const sandbox = new Sandbox();
    const { sessions } = await sandbox.score([CAMPSITE]);
    expect(await expectIndexToMatchFiles(sandbox, options)).toBe(sessions.length);
  });

  it('for files of the first release, with their labels', async () => {
    const sandbox = new Sandbox();
    cpSync(join(ROOT, 'test/released/folders/0.1.0/data'), sandbox.path('data'), { recursive: true });
    expect(await expectIndexToMatchFiles(sandbox)).toBeGreaterThan(1);
  });

  it('for copies, after labels and after forgetting', async () => {
    const { sandbox, paths, first } = await withResumedSession();
    expect(await expectIndexToMatchFiles(sandbox)).toBe(3);
    await labelBoundary(`${paths[0]}:9`, 'opens', sandbox.options);
    await labelMessage(`${paths[0]}:9`, 'correction', sandbox.options);
    expect(await expectIndexToMatchFiles(sandbox)).toBe(3);
    await forget(first.sessionId, sandbox.options);
    expect(await expectIndexToMatchFiles(sandbox)).toBe(2);
  });
});

it('a label rebuilds only the rows of the sessions that have its message', async () => {
  const { sandbox, paths, first } = await withResumedSession();
  const before = rowIds(sandbox);
  await labelBoundary(`${paths[0]}:9`, 'opens', sandbox.options);
  const labelled = await listTasks(sandbox.options);
  const after = rowIds(sandbox);
  expect(
    Object.keys(after)
      .filter((id) => after[id] !== before[id])
      .sort(),
  ).toEqual([first.sessionId, 'resumed'].sort());
  rmSync(sandbox.path('data/cache.db'));
  expect(await listTasks(sandbox.options)).toEqual(labelled);
});

it.each([
  ['cut short', (path: string) => writeFileSync(path, readFileSync(path).subarray(0, 20_000))],
  ['missing a table', (path: string) => new Sqlite(path).exec('DROP TABLE steps').close()],
  ["missing a session's tasks", (path: string) => new Sqlite(path).exec('DELETE FROM tasks WHERE session = 1').close()],
  ["missing a session's steps", (path: string) => new Sqlite(path).exec('DELETE FROM steps WHERE session = 1').close()],
  ['holding broken JSON', (path: string) => new Sqlite(path).exec("UPDATE session_details SET details = '{'").close()],
])('a cache that is %s gives the same report', async (_, damage) => {
  const { sandbox } = await withResumedSession();
  const report = () => getEfficiency({ ...sandbox.options, until: '2026-03-31' });
  const before = await report();
  damage(sandbox.path('data/cache.db'));
  expect(await report()).toEqual(before);
  expect(await report()).toEqual(before);
});

it("a report can still read a session's details after another run has replaced its rows", async () => {
  const sandbox = new Sandbox();
  const path = sandbox.write('a.jsonl', goodSession('a'));
  const [{ task_metrics }] = (await sandbox.score([path])).sessions;
  await withSelection(sandbox.options, 'all history', async ({ current: [{ task, session }] }) => {
    await sandbox.score([
      sandbox.write('a.jsonl', goodSession('a').user('Next, write a guide').edit('a.md').say('Done.')),
    ]);
    expect([session.source, task.user_intent, stepFiguresOf(task).length]).toEqual([
      path,
      task_metrics[0].user_intent,
      3,
    ]);
  });
});
