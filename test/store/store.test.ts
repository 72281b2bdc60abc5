import { cpSync, readFileSync, renameSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { forget } from '../../src/features/forget/index.ts';
import { metricsSchema } from '../../src/metrics/schema.ts';
import { ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession, readJson } from '../support/scoring.ts';

const LOGS = '.claude/projects/shop';
const twoTasks = (name: string) =>
  goodSession(name).user('Next, write a guide to the checkout').edit('docs/checkout.md').say('Written.');
const counts = async (sandbox: Sandbox, paths?: string[]) => {
  const { total_sessions, total_tasks } = await sandbox.report({ paths });
  return [total_sessions, total_tasks];
};
const chat = (...texts: string[]) =>
  toJsonLines(
    texts.map((content, at) => ({
      role: at % 2 ? 'assistant' : 'user',
      content,
      timestamp: `2026-03-02T10:00:0${at}Z`,
    })),
  );

describe('the stored metrics', () => {
  it('equal the --json output, match the schema, and are byte-identical in another data folder', async () => {
    const sandbox = new Sandbox();
    sandbox.write('a.jsonl', goodSession('a'));
    const { sessions } = await sandbox.score(['a.jsonl']);
    await sandbox.score(['a.jsonl'], { env: { OBS_HOME: sandbox.path('other') } });
    const [name] = sandbox.list();
    expect(metricsSchema.parse(readJson(sandbox.path(`data/metrics/${name}`)))).toEqual(sessions[0]);
    expect(readFileSync(sandbox.path(`other/metrics/${name}`))).toEqual(
      readFileSync(sandbox.path(`data/metrics/${name}`)),
    );
  });

  it("are copied into a session directory, but never into an agent's log folder", async () => {
    const sandbox = new Sandbox();
    sandbox.write('run/conversation.jsonl', goodSession('a'));
    sandbox.write(`${LOGS}/b.jsonl`, goodSession('b'));
    await sandbox.score(['.']);
    expect([sandbox.list('run'), sandbox.list(LOGS)]).toEqual([
      ['conversation.jsonl', 'observability_metrics.json'],
      ['b.jsonl'],
    ]);
    expect(await counts(sandbox, ['.'])).toEqual([2, 2]);
  });

  it.each([[{ store: false }], [{ settings: { profile: 'reference' as const } }]])(
    'are not written with the options %j',
    async (options) => {
      const sandbox = new Sandbox();
      sandbox.write('run/conversation.jsonl', goodSession('a'));
      await sandbox.score(['run'], { ...options, out: 'out' });
      expect([sandbox.list('.'), sandbox.list('run'), sandbox.list('out').length]).toEqual([
        ['out', 'run'],
        ['conversation.jsonl'],
        1,
      ]);
    },
  );

  it.each([
    ['Claude Code', String(goodSession('a')), String(twoTasks('a'))],
    [
      'chat',
      chat('Explain the cart', 'It adds.'),
      chat('Explain the cart', 'It adds.', 'yes', 'More.', 'Next, write a guide to the checkout', 'Written.'),
    ],
  ])('count a %s transcript exactly once as it grows, moves, shrinks and is deleted', async (_, short, long) => {
    const sandbox = new Sandbox();
    const path = sandbox.write(`${LOGS}/a.jsonl`, short);
    expect(await counts(sandbox)).toEqual([1, 1]);
    sandbox.write(`${LOGS}/a.jsonl`, long);
    expect(await counts(sandbox)).toEqual([1, 2]);
    renameSync(path, sandbox.path(`${LOGS}/moved.jsonl`));
    expect(await counts(sandbox)).toEqual([1, 2]);
    sandbox.write(`${LOGS}/moved.jsonl`, short);
    expect(await counts(sandbox)).toEqual([1, 2]);
    rmSync(sandbox.path(LOGS), { recursive: true });
    rmSync(sandbox.path('data/cache.db'));
    expect([await counts(sandbox), sandbox.list().length]).toEqual([[1, 2], 1]);
  });

  it('distinguish two runs of the same prompt, and two sessions with the same id', async () => {
    const sandbox = new Sandbox();
    sandbox.write('1/run/conversation.jsonl', chat('Explain the cart', 'Looking.', 'yes', 'It adds.'));
    sandbox.write('2/run/conversation.jsonl', chat('Explain the cart', 'Looking.', 'yes', 'It sums.'));
    for (const name of ['a', 'b'])
      sandbox.write(`${name}.jsonl`, new ClaudeLog(name, undefined, { sessionId: 'same' }).user('hello').say('Hello.'));
    await sandbox.score(['.']);
    expect(await counts(sandbox)).toEqual([4, 4]);
  });

  it("count a resumed session's copied tasks and tokens once", async () => {
    const sandbox = new Sandbox();
    const [original, longer] = [goodSession('a'), twoTasks('a')];
    sandbox.write('a.jsonl', original);
    sandbox.write('b.jsonl', String(longer).replaceAll(longer.sessionId, 'resumed'));
    const { sessions } = await sandbox.score(['.']);
    expect(sessions[1].task_metrics[0].id).toBe(sessions[0].task_metrics[0].id);
    expect(await sandbox.report()).toMatchObject({ total_tasks: 2, billed_tokens: sessions[1].totals.tokens });
  });

  it("count a sub-agent once if its log was scored before its parent's", async () => {
    const sandbox = new Sandbox();
    const parent = new ClaudeLog('a')
      .user('Find the cart')
      .step('Task', { prompt: 'Look' }, 'agentId: a1')
      .say('Found.');
    sandbox.write(
      `${LOGS}/agent-a1.jsonl`,
      new ClaudeLog('c', undefined, { isSidechain: true, agentId: 'a1', sessionId: parent.sessionId })
        .user('Look')
        .say('Here.'),
    );
    expect(await counts(sandbox)).toEqual([1, 1]);
    sandbox.write(`${LOGS}/${parent.sessionId}.jsonl`, parent);
    expect(await sandbox.report()).toMatchObject({ total_sessions: 1, total_tasks: 1, billed_tokens: { input: 12 } });
  });

  it("include a colleague's files copied into the folder", async () => {
    const sandbox = new Sandbox();
    sandbox.write('a.jsonl', goodSession('a'));
    await sandbox.score(['a.jsonl']);
    await sandbox.score(['a.jsonl', sandbox.write('b.jsonl', goodSession('b'))], {
      store: false,
      text: false,
      out: 'theirs',
    });
    cpSync(sandbox.path('theirs'), sandbox.path('data/metrics/colleague'), { recursive: true });
    expect(await counts(sandbox)).toEqual([2, 2]);
  });
});

describe('damaged data', () => {
  it('rebuilds a damaged cache, and reports and then replaces a damaged metrics file', async () => {
    const sandbox = new Sandbox();
    sandbox.write(`${LOGS}/a.jsonl`, goodSession('a'));
    await sandbox.report();
    sandbox.write('data/cache.db', 'not a database, and long enough to be taken for one');
    expect(await counts(sandbox)).toEqual([1, 1]);
    const path = sandbox.write(`data/metrics/${sandbox.list()[0]}`, '{"schema_version": 1, "sess');
    expect((await sandbox.report()).errors).toEqual([{ path, message: 'a metrics file that is not valid JSON' }]);
    expect(await sandbox.report()).toMatchObject({ total_tasks: 1, errors: [] });
  });

  it('ignores the temporary file of a killed run', async () => {
    const sandbox = new Sandbox();
    await sandbox.score([sandbox.write('a.jsonl', goodSession('a'))]);
    sandbox.write(`data/metrics/${sandbox.list()[0]}.381920`, '{"schema_version": 1, "session_id": "ha');
    for (const paths of [undefined, ['data']])
      expect(await sandbox.report({ paths })).toMatchObject({ total_tasks: 1, errors: [] });
  });

  it('rejects data from a newer version, and does not modify it', async () => {
    const sandbox = new Sandbox();
    await sandbox.score([sandbox.write('a.jsonl', goodSession('a'))]);
    const path = sandbox.write(`data/metrics/${sandbox.list()[0]}`, '{"schema_version": 99}');
    const { sessions, errors } = await sandbox.score(['a.jsonl', sandbox.write('b.jsonl', goodSession('b'))]);
    expect([sessions.length, errors]).toEqual([2, [{ path, message: expect.stringContaining('newer obs') }]]);
    expect(await sandbox.report()).toMatchObject({ total_sessions: 1, errors });
    expect(readJson(path)).toEqual({ schema_version: 99 });
    new Sqlite(sandbox.path('data/user.db')).exec('PRAGMA user_version = 99').close();
    await expect(sandbox.score(['a.jsonl'])).rejects.toThrow(/user\.db: written by a newer obs/);
  });
});

describe('forget', () => {
  it('removes every trace, survives a rescan and a deleted cache, and can be undone', async () => {
    const sandbox = new Sandbox();
    const secret = new ClaudeLog('a').user('Explain the zebra module').say('It has stripes.');
    sandbox.write(`${LOGS}/${secret.sessionId}.jsonl`, secret);
    sandbox.write(`${LOGS}/b.jsonl`, goodSession('b'));
    expect(await counts(sandbox)).toEqual([2, 2]);

    expect((await sandbox.obs(['forget', secret.sessionId.slice(0, 8)])).status).toBe(0);
    expect([await counts(sandbox), sandbox.list().length]).toEqual([[1, 1], 1]);
    for (const name of ['cache.db', 'user.db'])
      expect(readFileSync(sandbox.path(`data/${name}`), 'latin1')).not.toMatch(new RegExp(`zebra|${secret.sessionId}`));
    rmSync(sandbox.path('data/cache.db'));
    expect(await counts(sandbox)).toEqual([1, 1]);

    expect((await sandbox.obs(['forget', '--undo', secret.sessionId])).status).toBe(0);
    expect(await counts(sandbox)).toEqual([2, 2]);
  });

  it('removes the copy in a session directory, and reports a resumed session that still has the tasks', async () => {
    const sandbox = new Sandbox();
    const log = goodSession('a');
    await sandbox.score([
      sandbox.write('run/conversation.jsonl', log),
      sandbox.write('b.jsonl', String(log).replaceAll(log.sessionId, 'resumed')),
    ]);
    expect(await forget('run', sandbox.options)).toMatchObject({ also_in: ['resumed'] });
    expect(sandbox.list('run')).toEqual(['conversation.jsonl']);
  });

  it('rejects an id that matches two sessions', async () => {
    const sandbox = new Sandbox();
    await sandbox.score(['1', '2'].map((run) => sandbox.write(`${run}/run/conversation.jsonl`, chat('hello', run))));
    await expect(forget('run', sandbox.options)).rejects.toThrow(/matches 2 sessions/);
    expect(sandbox.list()).toHaveLength(2);
  });
});
