import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, rmSync } from 'node:fs';
import Sqlite from 'better-sqlite3';
import { describe, expect, it, vi } from 'vitest';
import { statusCacheFile } from '../../../src/features/live/hooks/status.ts';
import { scoreSession, toReceipt } from '../../../src/index.ts';
import { HookFolder } from '../../../src/store/hook-folder.ts';
import { HookCaller, hookStatus } from '../../support/hooks.ts';
import { mapInTurn } from '../../support/in-turn.ts';
import { PROGRAM } from '../../support/run.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { angrySession, badSession, goodSession, readJson, startSession } from '../../support/scoring.ts';

const EVENTUALLY = { timeout: 20_000, interval: 100 };

/**
 * Polls, because on a busy machine the hook returns while its work continues in the background. Do not use it with
 * nudges on: the background process would still be writing afterwards.
 */
async function waitForStoredIds(sandbox: Sandbox, count: number): Promise<string[]> {
  const isDone = () => sandbox.list().length === count && sandbox.list('data/hooks/ended').length === 0;
  await vi.waitUntil(isDone, EVENTUALLY);
  return sandbox.list().map((name) => readJson(sandbox.path(`data/metrics/${name}`)).session_id);
}

function waitForStatusLine(caller: HookCaller, env = {}): Promise<string> {
  return vi.waitUntil(async () => [await caller.statusLine(env)].find((line) => !line.includes('…')) ?? '', EVENTUALLY);
}

function padding(bytes: number): string {
  return `${JSON.stringify({ type: 'progress', data: 'x'.repeat(1000) })}\n`.repeat(bytes / 1000);
}

describe('the SessionEnd hook', () => {
  it('stores the same metrics as obs score, and prints nothing', async () => {
    const sandbox = new Sandbox();
    const caller = new HookCaller(sandbox, badSession('one'));
    expect(await caller.send('SessionEnd', { reason: 'prompt_input_exit' }, [])).toBe('');
    await waitForStoredIds(sandbox, 1);
    expect(readJson(sandbox.path(`data/metrics/${sandbox.list()[0]}`))).toEqual(
      await scoreSession(caller.transcript, sandbox.options),
    );
    expect(await hookStatus(sandbox)).toMatchObject({ waiting: 0, trouble: [] });
  });

  it('scores a long session in the background', async () => {
    const sandbox = new Sandbox();
    const log = goodSession('long');
    const caller = new HookCaller(sandbox, log);
    appendFileSync(caller.transcript, padding(9_000_000));
    await caller.send('SessionEnd', {}, []);
    expect(await waitForStoredIds(sandbox, 1)).toEqual([log.sessionId]);
  });

  it.each(['SessionStart', 'a report'])('%s stores a session whose hook was killed', async (later) => {
    const sandbox = new Sandbox();
    const log = goodSession('killed');
    const path = new HookCaller(sandbox, log).transcript;
    new HookFolder(sandbox.path('data')).endedSessionFile(path).write({ path, cwd: sandbox.folder });
    expect((await hookStatus(sandbox)).waiting).toBe(1);
    if (later === 'a report') await sandbox.report();
    else
      expect(
        await new HookCaller(sandbox, startSession('Next', 'next')).send('SessionStart', { source: 'startup' }, []),
      ).toBe('');
    expect(await waitForStoredIds(sandbox, 1)).toEqual([log.sessionId]);
  });

  it('keeps a session queued while the settings are invalid', async () => {
    const sandbox = new Sandbox();
    const caller = new HookCaller(sandbox, goodSession('one'));
    const settings = sandbox.write('obs.config.json', '{"targt": 1}');
    await caller.send('SessionEnd', {}, []);
    await vi.waitUntil(async () => (await hookStatus(sandbox)).trouble.length > 0, EVENTUALLY);
    expect(await hookStatus(sandbox)).toMatchObject({
      waiting: 1,
      trouble: [{ message: expect.stringContaining('"targt"') }],
    });
    rmSync(settings);
    await caller.send('SessionStart', {}, []);
    expect(await waitForStoredIds(sandbox, 1)).toHaveLength(1);
  });

  it('logs no error for a session that ended before its transcript was created', async () => {
    const sandbox = new Sandbox();
    const transcript_path = sandbox.path('.claude/projects/shop/never-written.jsonl');
    await new HookCaller(sandbox, goodSession('one')).send('SessionEnd', { transcript_path }, []);
    expect(await hookStatus(sandbox)).toMatchObject({ waiting: 0, trouble: [] });
  });
});

describe("a hook never disrupts the agent's session", () => {
  it.each([
    ['', 'the input is empty'],
    ['{"prompt": "my password is hunter2', 'the input is not a JSON object'],
    ['[]', 'the input is not a JSON object'],
    ['{"hook_event_name": 3}', 'the input has no "hook_event_name"'],
    ['{"hook_event_name": "SessionEnd", "transcript_path": {}}', 'the input has no "transcript_path"'],
    ['{"hook_event_name": "SessionEnd", "transcript_path": "."}', 'not a regular file'],
    ['{"hook_event_name": "SessionEnd", "transcript_path": "gone.jsonl"}', 'gone.jsonl: no such file or folder'],
  ])('exits 0 silently and logs an error for the input %j', async (input, cause) => {
    const sandbox = new Sandbox();
    expect(await sandbox.obsProcess(['hook', '--nudges'], { input })).toEqual({ status: 0, stdout: '', stderr: '' });
    const { trouble } = await hookStatus(sandbox);
    expect(trouble).toMatchObject([{ count: 1, message: expect.stringContaining(cause) }]);
    expect(JSON.stringify(trouble)).not.toContain('hunter2');
  });

  it.each(['hook --frobnicate', 'hook --threads 0', 'hook instal', '--profile x hook'])(
    'exits 0 silently when called as obs %s',
    async (line) => {
      const sandbox = new Sandbox();
      const input = new HookCaller(sandbox, goodSession('one')).payload('UserPromptSubmit', { prompt: 'Go on' });
      expect(await sandbox.obsProcess(line.split(' '), { input })).toEqual({ status: 0, stdout: '', stderr: '' });
      expect((await sandbox.obs(['doctor'])).stdout).toMatch(/unknown argument[\s\S]*The hooks failed 1 time/);
    },
  );

  it('ignores an unknown event', async () => {
    const sandbox = new Sandbox();
    expect(await new HookCaller(sandbox, goodSession('one')).send('PreCompact')).toBe('');
    expect((await hookStatus(sandbox)).trouble).toEqual([]);
  });

  it('prints nothing, not even a nudge, when the data folder cannot be created', async () => {
    const sandbox = new Sandbox();
    sandbox.write('data', 'in the way');
    const caller = new HookCaller(sandbox, badSession('one'));
    const outputs = await mapInTurn(['SessionStart', 'Stop', 'SessionEnd'], (event) => caller.send(event));
    expect([...outputs, await caller.statusLine()]).toEqual(['', '', '', '']);
  });

  it('prints nothing and logs an error when the database is damaged', async () => {
    const sandbox = new Sandbox();
    sandbox.write('data/user.db', 'not a database, and long enough for SQLite to say so'.repeat(20));
    expect(await new HookCaller(sandbox, goodSession('one')).send('SessionEnd', {}, [])).toBe('');
    await vi.waitUntil(async () => (await hookStatus(sandbox)).trouble.length > 0, EVENTUALLY);
    expect((await hookStatus(sandbox)).trouble[0]).toMatchObject({
      during: 'SessionEnd',
      message: expect.stringMatching(/damaged/),
    });
  });

  it('returns while the database is locked, and stores the session later', async () => {
    const sandbox = new Sandbox();
    await sandbox.score([sandbox.write('earlier.jsonl', goodSession('earlier'))]);
    const holder = new Sqlite(sandbox.path('data/user.db'));
    holder.exec('BEGIN EXCLUSIVE');
    expect(await new HookCaller(sandbox, goodSession('one')).send('SessionEnd', {}, [])).toBe('');
    holder.close();
    expect(await waitForStoredIds(sandbox, 2)).toHaveLength(2);
  });

  it('exits 0 when stdout is closed', async () => {
    const sandbox = new Sandbox();
    const input = new HookCaller(sandbox, badSession('one')).payload('Stop');
    const child = spawn(process.execPath, [PROGRAM, 'hook', '--nudges'], { env: sandbox.env });
    child.stdout.destroy();
    child.stdin.end(input);
    expect(await once(child, 'exit')).toEqual([0, null]);
  });

  it('caps the size of its error log', () => {
    const sandbox = new Sandbox();
    const folder = new HookFolder(sandbox.path('data'));
    for (let at = 0; at < 1000; at++) folder.logError('Stop', `${at} ${'x'.repeat(1000)}`);
    expect(folder.readErrorLog().length).toBeLessThan(300);
    expect(folder.readErrorLog().at(-1)?.message).toMatch(/^999 x+…$/);
  });
});

describe('the status line', () => {
  const expectedStatusLine = async (caller: HookCaller, sandbox: Sandbox) => {
    const { session_average_fitness, spend } = toReceipt(await scoreSession(caller.transcript, sandbox.options));
    return `obs fitness ${session_average_fitness.toFixed(2)} · $${spend.usd.toFixed(2)} at API prices`;
  };

  it('updates when the session or the settings change, and stores no metrics', async () => {
    const sandbox = new Sandbox();
    const log = startSession();
    const caller = new HookCaller(sandbox, log);
    expect(await waitForStatusLine(caller)).toBe('obs: no task yet\n');
    const lines = new Set();
    for (const change of [
      () => log.edit('a.ts').say('Done.'),
      () => sandbox.write('obs.config.json', '{"weights": {"user_satisfaction": 5}}'),
    ]) {
      change();
      caller.flush();
      const line = await waitForStatusLine(caller);
      expect(line).toBe(`${await expectedStatusLine(caller, sandbox)}\n`);
      lines.add(line);
    }
    expect([lines.size, sandbox.list()]).toEqual([2, []]);
  });

  it('shows the risk when it is high', async () => {
    const caller = new HookCaller(new Sandbox(), angrySession('one'));
    expect(await waitForStatusLine(caller)).toMatch(
      /^obs fitness 0\.\d\d · \$0\.\d\d at API prices · risk \d\d%: [a-z ]+\n$/,
    );
  });

  it("shows a long session's previous score with an ellipsis while rescoring", async () => {
    const sandbox = new Sandbox();
    const caller = new HookCaller(sandbox, goodSession('long'));
    appendFileSync(caller.transcript, padding(3_000_000));
    expect(await caller.statusLine()).toBe('obs: scoring…\n');
    const line = await expectedStatusLine(caller, sandbox);
    expect(await waitForStatusLine(caller)).toBe(`${line}\n`);
    appendFileSync(caller.transcript, padding(1000));
    expect(await caller.statusLine()).toBe(`${line} …\n`);
    expect(await waitForStatusLine(caller)).toBe(`${line}\n`);
  });

  it('stops saying that there is no task once the transcript has changed', async () => {
    const caller = new HookCaller(new Sandbox(), startSession());
    expect(await waitForStatusLine(caller)).toBe('obs: no task yet\n');
    appendFileSync(caller.transcript, padding(3_000_000));
    expect(await caller.statusLine()).toBe('obs: scoring…\n');
    expect(await waitForStatusLine(caller)).toBe('obs: no task yet\n');
  });

  it.each([
    [1000, true],
    [20_000, false],
  ])('a minute after a run of %i ms, rescores a large transcript: %s', async (tookMs, isRescored) => {
    const sandbox = new Sandbox();
    const caller = new HookCaller(sandbox, goodSession('one'));
    const folder = new HookFolder(sandbox.env.OBS_HOME);
    const started = folder.sessionStateFile(caller.transcript, 'status started');
    const at = Date.now() - 60_000;
    started.write({ at });
    statusCacheFile(folder, caller.transcript).write({ fingerprint: 'old', score: { state: 'error' }, tookMs });
    appendFileSync(caller.transcript, padding(3_000_000));
    await caller.statusLine();
    expect(started.read().at > at).toBe(isRescored);
  });

  it('shows no number when scoring fails', async () => {
    const sandbox = new Sandbox();
    const caller = new HookCaller(sandbox, goodSession('one'));
    await waitForStatusLine(caller);
    expect(await waitForStatusLine(caller, { OBS_TARGET: 'high' })).toBe('obs: no score; see "obs doctor"\n');
    expect((await hookStatus(sandbox)).trouble[0]).toMatchObject({ during: 'statusline' });
  });
});
