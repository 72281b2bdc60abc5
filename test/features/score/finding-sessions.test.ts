import { mkdirSync, symlinkSync, utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { ClaudeLog } from '../../support/claude-log.ts';
import { withGoodAndBad } from '../../support/sample-logs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession } from '../../support/scoring.ts';

describe('finding sessions', () => {
  const idsIn = (stdout: string) =>
    JSON.parse(stdout).sessions.map((session: { session_id: string }) => session.session_id);

  it('searches a folder recursively, skipping unrelated files, empty logs and symlink loops', async () => {
    const sandbox = new Sandbox();
    sandbox.write('logs/deep/any name.txt', goodSession('a'));
    sandbox.write('logs/a/tool-results/quoted.txt', goodSession('b'));
    sandbox.write('logs/package.json', '{\n  "name": "shop"\n}\n');
    sandbox.write('logs/events.jsonl', '{"event":"click"}\n');
    sandbox.write('logs/logo.png', Uint8Array.of(0x89, 0, 0x7b, 0));
    sandbox.write('logs/empty.jsonl', '');
    symlinkSync(sandbox.path('logs'), sandbox.path('logs/deep/loop'));
    expect(await sandbox.score(['logs', 'logs/deep'])).toMatchObject({
      sessions: [{ source: sandbox.path('logs/deep/any name.txt') }],
      errors: [],
    });
  });

  it("resolves a session's sub-agent folder to its transcript", async () => {
    const sandbox = withGoodAndBad();
    mkdirSync(sandbox.path('logs/good/subagents'), { recursive: true });
    expect(await sandbox.score(['logs/good'])).toMatchObject({
      sessions: [{ source: sandbox.path('logs/good.jsonl') }],
      errors: [],
    });
  });

  it("scores the default log folder, and with --last only this project's newest session", async () => {
    const sandbox = new Sandbox();
    mkdirSync(sandbox.path('shop/.git'), { recursive: true });
    const write = (sessionId: string, day: number, folder: string) =>
      sandbox.write(
        `config/projects/p/${sessionId}.jsonl`,
        new ClaudeLog(sessionId, `2026-03-0${day}T10:00:00Z`, { sessionId, cwd: sandbox.path(folder) })
          .user('hello')
          .say('Hello.'),
      );
    utimesSync(write('newer', 2, 'shop/.worktrees/x'), new Date(), new Date('2026-03-03'));
    write('older', 1, 'shop');
    write('other', 3, 'shopping');
    const env = { CLAUDE_CONFIG_DIR: sandbox.path('config') };
    expect(idsIn((await sandbox.obs(['score', '--json'], { env })).stdout)).toEqual(['newer', 'older', 'other']);
    expect(
      idsIn((await sandbox.obs(['score', '--last', '--json'], { env, cwd: sandbox.path('shop') })).stdout),
    ).toEqual(['newer']);
    expect(await sandbox.obs(['score', '--last'], { env, cwd: sandbox.path('config') })).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('no session of the project'),
    });
  });
});
