import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import stringWidth from 'string-width';
import { describe, expect, it } from 'vitest';
import { ClaudeLog } from '../support/claude-log.ts';
import { PROGRAM } from '../support/run.ts';
import { withGoodAndBad } from '../support/sample-logs.ts';
import { CAMPSITE, Sandbox } from '../support/sandbox.ts';
import { startSession } from '../support/scoring.ts';

const UNTIL = ['--until', '2026-03-02'];

describe('bad input', () => {
  it.each([
    [null, 'no such file or folder'],
    ['', 'the file is empty'],
    [Uint8Array.of(0, 1, 2, 255), 'a binary file'],
    ['{\n  "name": "shop"\n}', 'JSON of another kind'],
    ['{"name": "shop"}', 'JSON of another kind'],
    ['dear diary', 'no line is a JSON object'],
    [startSession(), 'no prompt in it has an answer'],
  ])('exits 2 with a one-line error naming the file and the cause (case %#)', async (content, cause) => {
    const sandbox = new Sandbox();
    if (content !== null) sandbox.write('input', content);
    const { status, stdout, stderr } = await sandbox.obs(['score', 'input']);
    expect([status, stdout, stderr.trim().split('\n').length]).toEqual([2, '', 1]);
    expect(stderr).toMatch(new RegExp(`^obs: ${sandbox.path('input')}: .*${cause}`));
  });

  it.each(['log', 'logs/goo', 'logs/good-too'])(
    'exits 2 for the empty folder %s, even when another argument has a similar path',
    async (empty) => {
      const sandbox = withGoodAndBad();
      mkdirSync(sandbox.path(empty));
      expect(await sandbox.obs(['score', empty, 'logs/good.jsonl', '--fail-under', '0.1'])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(`${sandbox.path(empty)}: no transcript in this folder`),
      });
    },
  );

  it('reports a damaged file in a folder and scores the rest, but exits 2 under --fail-under', async () => {
    const sandbox = withGoodAndBad();
    const path = sandbox.write('logs/damaged.jsonl', Uint8Array.of(0, 0, 0));
    const { status, stdout } = await sandbox.obs(['score', 'logs', '--json']);
    expect([status, JSON.parse(stdout)]).toMatchObject([0, { sessions: { length: 2 }, errors: [{ path }] }]);
    expect((await sandbox.obs(['score', 'logs', '--fail-under', '0.1'])).status).toBe(2);
    expect(await sandbox.obs(['score', 'logs/good.jsonl', 'missing'])).toMatchObject({
      status: 2,
      stdout: expect.stringContaining('Fitness'),
    });
  });

  it.each([
    ['score', '--fail-under', '70'],
    ['score', '--fail-under', ''],
    ['score', '--profile', 'best'],
    ['health-report', '--days', '0'],
    ['health-report', '--until', '2026-02-30'],
    ['health-report', '--until', 'friday'],
  ])('obs %s %s %j exits 2 and names the flag', async (command, flag, value) => {
    const { status, stdout, stderr } = await withGoodAndBad().obs([command, 'logs/good.jsonl', flag, value]);
    expect([status, stdout, stderr.trim().split('\n')]).toEqual([2, '', [expect.stringContaining(flag)]]);
  });
});

describe('--fail-under', () => {
  it('applies to each session in score and to the mean in health-report, and names the failing task', async () => {
    const sandbox = withGoodAndBad();
    const score = await sandbox.obs(['score', 'logs', '--fail-under', '0.6']);
    expect(score.status).toBe(1);
    expect(score.stdout).toMatch(
      /judges each session's.*The test run at line 4 failed.*logs\/bad\.jsonl:4.*Fix the rounding/s,
    );
    expect(await sandbox.obs(['health-report', ...UNTIL, '--fail-under', '0.6'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('Gate passed'),
    });

    const report = await sandbox.obs(['health-report', ...UNTIL, '--fail-under', '0.8', '--json']);
    expect([report.status, JSON.parse(report.stdout).gate]).toMatchObject([
      1,
      { judges: 'window_mean', passed: false },
    ]);
    expect(report.stderr).toContain('logs/bad.jsonl:1');
  });

  it.each([
    [['score']],
    [['score', 'data']],
    [['health-report']],
    [['health-report', 'logs', '--until', '2025-01-01']],
    [['health-report', 'logs', ...UNTIL, '--project', 'other']],
  ])('exits 2 when obs %j finds no sessions', async (args) => {
    expect((await withGoodAndBad().obs([...args, '--fail-under', '0'])).status).toBe(2);
  });
});

describe('output', () => {
  it('says how to see the newest session when the window is empty', async () => {
    const { status, stdout } = await withGoodAndBad().obs(['health-report', 'logs', '--until', '2026-09-01']);
    expect([status, stdout]).toEqual([0, expect.stringContaining('obs health-report logs --until 2026-03-02')]);
  });

  it("shows how a session ranks against the user's other sessions", async () => {
    const sandbox = withGoodAndBad();
    await sandbox.obs(['score', CAMPSITE]);
    expect((await sandbox.obs(['score', 'logs/bad.jsonl'])).stdout).toMatch(
      /Among your worst: \d+ of your 22 other sessions scored lower/,
    );
  });

  it('stays within 80 columns and strips control codes from transcript text', async () => {
    const sandbox = new Sandbox();
    const hostile = `\u001b]0;title\u0007\u001b[31m\u009b2J\u202e${'購物車の合計を直して😀'.repeat(12)}`;
    for (const name of ['a', 'b']) {
      const log = new ClaudeLog(name, undefined, { cwd: `/${hostile}`, sessionId: name + hostile }).user(hostile);
      log.model = hostile;
      for (let run = 0; run < 3; run++) log.step(hostile, { query: hostile }, hostile, { failed: true });
      sandbox.write(`logs/${'長'.repeat(50)}/${name}.jsonl`, log.say('I give up.'));
    }
    const one = `logs/${'長'.repeat(50)}/a.jsonl`;
    for (const args of [
      ['score', one, '--fail-under', '1'],
      ['score', 'logs'],
      ['health-report', ...UNTIL],
      ['receipt', one],
      ['search', '購物車', '--from', 'logs'],
    ]) {
      const { stdout } = await sandbox.obs(args);
      expect(stdout).toContain('購物車');
      expect(stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(Math.max(...stdout.split('\n').map((line) => stringWidth(line)))).toBeLessThanOrEqual(80);
    }
    expect((await sandbox.obs(['score', one, '--json'])).stdout.replaceAll('\n', '')).not.toMatch(/[\p{Cc}\u202e]/u);
  });

  it('aligns columns that follow CJK text', async () => {
    const sandbox = new Sandbox();
    sandbox.write(
      'a.jsonl',
      startSession('購物車の合計を直して')
        .say('直しました。')
        .user('Next, write a guide to the checkout')
        .say('Written.'),
    );
    const rows = (await sandbox.obs(['score', 'a.jsonl'])).stdout.match(/^ {2}[12] {2}.*?0\.\d\d/gm) ?? [];
    expect([rows.length, new Set(rows.map((row) => stringWidth(row))).size]).toEqual([2, 1]);
  });

  it('lets NO_COLOR override FORCE_COLOR', async () => {
    const sandbox = withGoodAndBad();
    expect((await sandbox.obs(['score', 'logs'], { env: { FORCE_COLOR: '1' } })).stdout).toContain('\u001b[');
    expect((await sandbox.obs(['score', 'logs'], { env: { FORCE_COLOR: '1', NO_COLOR: '1' } })).stdout).not.toContain(
      '\u001b',
    );
  });

  it.each([
    [[], 0],
    [['--fail-under', '0.7'], 1],
  ])('prints no error when stdout is closed early (flags %j, exit code %i)', async (flags, code) => {
    const { env, folder } = new Sandbox();
    const child = spawn(process.execPath, [PROGRAM, 'score', CAMPSITE, ...flags], { env, cwd: folder });
    child.stdout.destroy();
    const [[status], stderr] = await Promise.all([once(child, 'close'), child.stderr.toArray()]);
    expect([status, stderr.join('')]).toEqual([code, '']);
  });
});
