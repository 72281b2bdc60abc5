import { spawnSync } from 'node:child_process';
import { expect, it } from 'vitest';
import { quotePath } from '../../../src/config/hook-command.ts';
import { runJson } from '../../support/corrections.ts';
import { HookCaller, hookStatus } from '../../support/hooks.ts';
import { installCopy } from '../../support/installed-copy.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { badSession, readJson } from '../../support/scoring.ts';

const FILE = '.claude/settings.json';

// Each of these forms runs in PowerShell, where a command that starts with a quote is a syntax error.
it.each([
  ['/usr/bin/node', '/usr/bin/node'],
  ['C:/Program Files/nodejs/node.exe', "C:/'Program Files/nodejs/node.exe'"],
  ['/home/$me & co/node', "/'home/$me & co/node'"],
  ["C:/Users/O'Neil/obs.js", `C:/'Users/O'"'"'Neil/obs.js'`],
  ['/Ann’s/obs.js', `/'Ann'"’"'s/obs.js'`],
  ['/a,b/obs.js', "/'a,b/obs.js'"],
])('quotes %s for both sh and PowerShell', (path, word) => {
  expect(quotePath(path)).toBe(word);
});

it.skipIf(process.platform === 'win32')('installs hooks that run from a folder with shell syntax in its name', () => {
  const sandbox = new Sandbox();
  const { obs } = installCopy(sandbox, "Ann’s \"apps\" & O''Neil's $HOME `x`; (1)");
  obs(['hook', 'install', '--nudges', '--statusline']);
  const { hooks, statusLine } = readJson(sandbox.path(FILE));
  const input = new HookCaller(sandbox, badSession('one')).payload('Stop');
  const run = (command: string) => spawnSync(command, { shell: true, input, env: sandbox.env, encoding: 'utf8' });
  expect(run(hooks.Stop[0].hooks[0].command).stdout).toContain('The reply says that the tests pass');
  expect(run(statusLine.command)).toMatchObject({ status: 0, stderr: '', stdout: expect.stringContaining('obs') });
  expect(obs(['hook', 'install']).stdout).toMatch(/^Nothing to change/);
  expect(JSON.parse(obs(['doctor', '--json']).stdout)).toMatchObject({
    hooks: { installed: [{ scoring: true, nudges: true, statusline: true }] },
    warnings: [],
  });
  obs(['hook', 'uninstall']);
  expect(readJson(sandbox.path(FILE))).toEqual({});
});

it.each([
  ['0.1.0', { command: "'C:/Program Files/nodejs/node.exe' 'C:/Users/O'\\''Neil/bin/obs.js' hook" }],
  ['0.1.0 for a project', { command: 'agent-obs hook || true' }],
  ['a user, for PowerShell', { command: "& 'C:/Program Files/nodejs/node.exe' C:/obs/bin/obs.js hook" }],
  ['a user, with args', { command: 'C:\\Program Files\\nodejs\\node.exe', args: ['C:\\obs\\bin\\obs.js', 'hook'] }],
])('shows, replaces and uninstalls a hook written by %s', async (_, handler) => {
  const sandbox = new Sandbox();
  const old = JSON.stringify({ hooks: { SessionEnd: [{ hooks: [{ type: 'command', ...handler }] }] } });
  const path = sandbox.write(FILE, old);
  expect((await hookStatus(sandbox)).installed).toMatchObject([{ scoring: true }]);
  await runJson(sandbox, ['hook', 'install']);
  const { SessionStart, SessionEnd } = readJson(path).hooks;
  expect(SessionEnd).toEqual([{ hooks: [{ type: 'command', command: SessionStart[0].hooks[0].command }] }]);
  sandbox.write(FILE, old);
  await runJson(sandbox, ['hook', 'uninstall']);
  expect(readJson(path)).toEqual({});
});
