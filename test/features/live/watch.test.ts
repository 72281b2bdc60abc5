import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import type { FeedEvent } from '../../../src/features/live/compute/feed.ts';
import { SessionFollower } from '../../../src/features/live/follower.ts';
import { feedRow, renderDashboard } from '../../../src/features/live/view/dashboard.ts';
import { type WatchEvent, watchSession } from '../../../src/features/live/watch.ts';
import { scoreSession } from '../../../src/index.ts';
import { TerminalPage } from '../../../src/render/page.ts';
import { withWorkspace } from '../../../src/workspace/workspace.ts';
import { cartFixSession } from '../../sources/formats/session-script.ts';
import { WRITERS } from '../../sources/formats/writers/index.ts';
import { ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import { PROGRAM } from '../../support/run.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { angrySession, badSession, goodSession, startSession } from '../../support/scoring.ts';

const EVENTUALLY = { timeout: 20_000 };
const kinds = (events: (FeedEvent | WatchEvent)[]) =>
  events
    .filter(({ event }) => event !== 'score')
    .map((each) => ('id' in each ? `${each.event} ${each.id}` : each.event));

/** Follows a file with a fake clock that the test advances. */
function withFollower<Result>(
  use: (
    look: (afterMs?: number) => Promise<FeedEvent[]>,
    path: string,
    follower: SessionFollower,
    sandbox: Sandbox,
  ) => Promise<Result>,
) {
  const sandbox = new Sandbox();
  const path = sandbox.write('live.jsonl', '');
  return withWorkspace(sandbox.options, 'read', (workspace) => {
    const follower = new SessionFollower({ path }, workspace);
    let now = 0;
    const look = (afterMs = 1) => {
      now += afterMs;
      return follower.poll(now, false);
    };
    return use(look, path, follower, sandbox);
  });
}

describe('following a transcript', () => {
  it('emits each event once, however the writes are split', () =>
    withFollower(async (look, path, follower, sandbox) => {
      const events: FeedEvent[] = [];
      const bytes = Buffer.from(String(angrySession('one')));
      for (let at = 0; at < bytes.length; at += 211) {
        appendFileSync(path, bytes.subarray(at, at + 211));
        events.push(...(await look()));
      }
      expect(kinds(events).sort()).toEqual([
        'alert',
        'alert',
        'alert',
        'finding fix_did_not_work',
        'finding fix_did_not_work',
        'finding retry_loop',
        'finding unverified_success_claim',
        'risk',
        'signal',
        'signal',
        'signal',
        'task',
      ]);
      expect(await look(60_000)).toEqual([]);
      expect(follower.snapshot?.metrics).toEqual(await scoreSession(path, sandbox.options));
    }));

  it('announces a later task only when its turn is over, as the work decides where tasks start', () =>
    withFollower(async (look, path) => {
      const log = goodSession('one').user('Next, add a page that lists all orders').say('I will look at the routes.');
      const tasksAfter = async (waitMs: number) => {
        writeFileSync(path, String(log));
        return [...(await look()), ...(await look(waitMs))].flatMap((each) => (each.event === 'task' ? each.task : []));
      };
      expect(await tasksAfter(1)).toEqual([1]);
      log.edit('src/orders.ts');
      expect(await tasksAfter(60_000)).toEqual([]);
      log.say('Added.');
      expect(await tasksAfter(60_000)).toEqual([2]);
    }));

  it.each(WRITERS)('in the %s format ends with the same metrics as obs score', (_, writer) =>
    withFollower(async (look, path, follower, sandbox) => {
      const events: FeedEvent[] = [];
      for (const record of writer.records(cartFixSession())) {
        appendFileSync(path, toJsonLines([record]));
        events.push(...(await look(600)));
      }
      expect(kinds(events)).toEqual(['task']);
      expect(follower.snapshot?.metrics).toEqual(await scoreSession(path, sandbox.options));
    }),
  );

  it('repeats no events after the file is rewritten, and scores only its current content', () =>
    withFollower(async (look, path, follower) => {
      const log = angrySession('one');
      writeFileSync(path, String(log));
      await look();
      const later: FeedEvent[] = [];
      for (const records of [[], log.records.slice(0, 3), [{ type: 'summary', leafUuid: 'x' }, ...log.records]]) {
        writeFileSync(path, toJsonLines(records));
        later.push(...(await look()));
        expect(follower.snapshot?.metrics.totals.records ?? 0).toBe(records.length);
      }
      expect(kinds(later)).toEqual([]);
      writeFileSync(path, String(goodSession('another')));
      expect(kinds(await look())).toEqual(['task']);
    }));

  it('reports a false claim once the log is idle, and withdraws it when the tests pass', () =>
    withFollower(async (look, path) => {
      const log = badSession('one');
      writeFileSync(path, String(log));
      expect(kinds(await look())).toEqual(['task']);
      expect(kinds(await look(1000))).toEqual(['finding unverified_success_claim']);
      writeFileSync(path, String(log.edit('src/cart.ts').test(true).say('All tests pass.')));
      expect(kinds(await look())).toEqual(['withdrawn unverified_success_claim']);
    }));

  it('emits a queued message once, although the log records it twice', () =>
    withFollower(async (look, path) => {
      const content = 'No, use the other helper';
      const log = startSession().read('a.ts');
      for (const operation of ['enqueue', 'remove']) log.add({ type: 'queue-operation', operation, content });
      writeFileSync(path, String(log));
      expect(kinds(await look())).toEqual(['task', 'signal']);
      writeFileSync(
        path,
        String(log.add({ type: 'attachment', attachment: { type: 'queued_command', prompt: content } })),
      );
      expect(kinds(await look())).toEqual([]);
    }));

  it("picks up changes to a sub-agent's log while the parent's log is idle", () =>
    withFollower(async (look, path, follower, sandbox) => {
      const log = startSession().call('Agent', { prompt: 'Find the rounding' });
      writeFileSync(path, String(log));
      await look();
      const common = { isSidechain: true, agentId: 'a1', sessionId: log.sessionId };
      const child = new ClaudeLog('child', '2026-03-02T10:00:05Z', common).user('Find the rounding').read('a.ts');
      sandbox.write('live/subagents/agent-a1.jsonl', child);
      await look(1000);
      sandbox.write('live/subagents/agent-a1.jsonl', child.read('b.ts'));
      await look();
      expect(follower.snapshot?.metrics.totals.tool_calls).toBe(3);
    }));
});

function startWatch(sandbox: Sandbox, path?: string) {
  const [events, stopper] = [[] as WatchEvent[], new AbortController()];
  const done = watchSession(path, {
    ...sandbox.options,
    signal: stopper.signal,
    onUpdate: (more) => events.push(...more),
  });
  onTestFinished(() => stopper.abort());
  const of = (kind: WatchEvent['event']) => events.filter(({ event }) => event === kind);
  const stop = () => {
    stopper.abort();
    return done;
  };
  return {
    events,
    of,
    stop,
    until: (kind: WatchEvent['event'], count = 1) => vi.waitUntil(() => of(kind).length >= count, EVENTUALLY),
  };
}

describe('watchSession', () => {
  const logOf = (sandbox: Sandbox, name: string, day: number, cwd = sandbox.path('shop')) =>
    new ClaudeLog(name, `2026-03-${10 + day}T10:00:00Z`, { cwd }).user('Fix the cart').say('Done.');
  const saveLog = (sandbox: Sandbox, log: ClaudeLog) => sandbox.write(`.claude/projects/p/${log.sessionId}.jsonl`, log);
  const inProject = () => {
    const sandbox = new Sandbox();
    sandbox.write('.git/HEAD', '');
    return sandbox;
  };

  it("starts with this project's newest session, and lists the ten before it", async () => {
    const sandbox = inProject();
    const logs = Array.from({ length: 13 }, (_, day) => logOf(sandbox, `day ${day}`, day));
    // The older sessions exist only in the store, as if Claude Code had deleted their transcripts.
    const gone = logs.slice(0, 6).map((log) => saveLog(sandbox, log));
    await sandbox.score([]);
    for (const path of gone) rmSync(path);
    for (const log of [...logs.slice(6).reverse(), logOf(sandbox, 'other', 15, '/elsewhere')]) saveLog(sandbox, log);
    const watch = startWatch(sandbox);
    await watch.until('recent');
    await watch.stop();
    expect(watch.of('session')).toMatchObject([{ session_id: logs[12].sessionId, past: true }]);
    expect(watch.of('recent')).toMatchObject([
      { sessions: logs.slice(2, 12).map((log) => ({ session_id: log.sessionId })) },
    ]);
    expect(sandbox.list()).toHaveLength(6);
  });

  it('waits for a session, switches to a newer one, and switches back only when that one is idle', async () => {
    const sandbox = inProject();
    const watch = startWatch(sandbox);
    const [first, second] = [logOf(sandbox, 'first', 1), logOf(sandbox, 'second', 2)];
    saveLog(sandbox, first);
    await watch.until('session');
    saveLog(sandbox, logOf(sandbox, 'other', 3, '/elsewhere'));
    const path = saveLog(sandbox, second);
    await watch.until('session', 2);
    utimesSync(path, 1, 1);
    saveLog(
      sandbox,
      first
        .wait(3 * 86_400)
        .user('Thanks, that works')
        .say('Good.'),
    );
    await watch.until('signal');
    await watch.stop();
    const ids = [first, second, first].map(({ sessionId }) => sessionId);
    for (const kind of ['session', 'end'] as const)
      expect(watch.of(kind).map(({ session_id }) => session_id)).toEqual(ids);
    expect(watch.of('task')).toHaveLength(2);
  });

  it('reports a deleted file once, and resumes when it reappears', async () => {
    const sandbox = new Sandbox();
    const path = sandbox.write('live.jsonl', goodSession('one'));
    const watch = startWatch(sandbox, path);
    await watch.until('score');
    rmSync(path);
    await watch.until('trouble');
    sandbox.write('live.jsonl', goodSession('one').user('Thanks, that works'));
    await watch.stop();
    expect(kinds(watch.events).filter((kind) => kind !== 'recent')).toEqual([
      'session',
      'task',
      'trouble',
      'signal',
      'end',
    ]);
  });

  it('reports skipped lines in the end event and on the dashboard', async () => {
    const sandbox = new Sandbox();
    const watch = startWatch(sandbox, sandbox.write('live.jsonl', `${goodSession('one')}{"type":"user",}\n`));
    const page = new TerminalPage({ columns: 80, colour: false, cwd: '/', home: '/' });
    renderDashboard(page, await watch.stop(), [], 23);
    expect(watch.of('end')).toMatchObject([{ notes: ['Skipped 1 malformed line.'] }]);
    expect(String(page)).toContain('Skipped 1 malformed line.');
  });

  it.each([80, 120])('draws a dashboard within %d columns and 23 rows, without control codes', async (columns) => {
    const sandbox = new Sandbox();
    const log = angrySession('one')
      .user(`WTF, I told you! \u001b[2J\u001b]0;x\u0007${'为什么'.repeat(90)}`)
      .edit('src/cart.ts')
      .test(false)
      .test(false)
      .test(false);
    const watch = startWatch(sandbox, sandbox.write('live.jsonl', log));
    const state = await watch.stop();
    const page = new TerminalPage({ columns, colour: false, cwd: '/', home: '/' });
    renderDashboard(
      page,
      state,
      watch.events.map(feedRow).filter((row) => row !== null),
      23,
    );
    const lines = String(page).trimEnd().split('\n');
    expect(lines.length).toBeLessThanOrEqual(23);
    expect(lines.filter((line) => stringWidth(line) > columns || /\p{Cc}/u.test(line))).toEqual([]);
    for (const part of [
      'Fitness 0.38',
      'your reactions',
      'Replies',
      'chance that you push back, high',
      'Improve',
      'bad habit',
    ])
      expect(String(page)).toContain(part);
  });
});

describe('obs watch', () => {
  const eventsIn = (stdout: string): WatchEvent[] =>
    stdout
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));

  it('prints one JSON event per line to a pipe, and ends with the same fitness as obs score', async () => {
    const sandbox = new Sandbox();
    const path = sandbox.write('live.jsonl', startSession().read('a.ts'));
    const child = spawn(process.execPath, [PROGRAM, 'watch', path], { env: sandbox.env });
    let stdout = '';
    child.stdout.on('data', (data) => {
      stdout += data;
    });
    await vi.waitUntil(() => stdout.includes('"score"'), EVENTUALLY);
    writeFileSync(path, String(badSession('session')).trimEnd());
    child.kill('SIGINT');
    expect(await once(child, 'close')).toEqual([0, null]);
    const { session_average_fitness: fitness } = await scoreSession(path, sandbox.options);
    expect(eventsIn(stdout).at(-1)).toMatchObject({ event: 'end', fitness, steps: 2 });
    expect(kinds(eventsIn(stdout))).toContain('finding unverified_success_claim');
  });

  it('omits message text under --no-text, but still emits each signal', async () => {
    const sandbox = new Sandbox();
    const { stdout } = await sandbox.obs([
      'watch',
      sandbox.write('live.jsonl', angrySession('one')),
      '--once',
      '--no-text',
    ]);
    expect(stdout).not.toMatch(/WTF|rounding|npm test/);
    expect(kinds(eventsIn(stdout)).filter((kind) => kind === 'signal')).toHaveLength(3);
  });

  it.each([
    [['gone.jsonl'], 'no such file or folder'],
    [['notes.txt'], 'not a transcript'],
    [['empty.jsonl', '--once'], 'nothing to score'],
    [['--once'], 'no session to follow'],
  ])('exits 2 for the arguments %j', async (args, cause) => {
    const sandbox = new Sandbox();
    sandbox.write('notes.txt', 'Buy milk');
    sandbox.write('empty.jsonl', '');
    expect(await sandbox.obs(['watch', ...args])).toEqual({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(cause),
    });
  });
});
