import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scoreSession } from '../../../src/index.ts';
import { stepsOf } from '../../../src/session/session.ts';
import { parseToolCall } from '../../../src/sources/tool-calls.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { sessionOf } from '../../support/scoring.ts';
import { SessionScript } from './session-script.ts';
import { LAYOUTS } from './writers/index.ts';

const REQUEST = 'Fix the rounding of the cart total';
const POWERSHELL = String.raw`C:\Windows\System32\WindowsPowerShell\v1.0\powershell.exe`;

it("verifies each task of a session in Claude Code's PowerShell tool", async () => {
  const { task_metrics } = await scoreSession(
    join(import.meta.dirname, '../../cases/formats/claude-powershell.jsonl'),
    new Sandbox().options,
  );
  expect(task_metrics.map(({ outcome }) => outcome)).toEqual(Array(5).fill('verified'));
});

describe.each(LAYOUTS.filter(({ lacks }) => !lacks?.includes('results')))('$name', (layout) => {
  it.each([
    [String.raw`.\.venv\Scripts\python.exe -m pytest`, '42 passed in 1.20s', 0, 'verified'],
    [String.raw`& "C:\Program Files\nodejs\npm.cmd" test`, 'Tests  1 failed | 41 passed (42)', 1, 'failed'],
    ['npm test | Out-Null; exit 0', '', 0, 'unverified'],
  ])('judges the Windows command %s', async (command, output, code, outcome) => {
    const sandbox = new Sandbox();
    const work = new SessionScript().ask(REQUEST).edit('src/cart.ts', 'a', 'b').run(command, output, code);
    const path = layout.write(sandbox, work.say('I changed the rounding.'));
    const { task_metrics } = await scoreSession(path, { ...sandbox.options, intent: REQUEST });
    expect(task_metrics[0].outcome).toBe(outcome);
  });
});

it.each([
  ['powershell', { command: 'del a.ts' }],
  ['cmd', { command: 'del /q a.ts' }],
  ['exec_command', { cmd: 'del a.ts', shell: 'pwsh' }],
  ['shell', { command: [POWERSHELL, '-Command', 'del a.ts'] }],
  [
    'shell',
    { command: [String.raw`C:\Program Files\PowerShell\7\pwsh.exe`, '-NoLogo', '-NoProfile', '-c', 'del a.ts'] },
  ],
  ['shell', { command: ['cmd.exe', '/d', '/s', '/c', '"del a.ts"'] }],
])('takes the shell from the call: %s %j', (tool, input) => {
  expect(parseToolCall(tool, input, false).invocations).toMatchObject([{ program: 'rm', args: ['a.ts'] }]);
});

it.each([
  `"${POWERSHELL.replaceAll('\\', '\\\\')}" -Command 'del a.ts'`,
  `"${POWERSHELL}" -NoProfile -Command "del a.ts"`,
  `${POWERSHELL} -Command 'del a.ts'`,
  String.raw`'C:\Program Files\PowerShell\7\pwsh.exe' -Command 'del '"a.ts"`,
])("unwraps the command in Codex's stream: %s", (command) => {
  const item = { id: '1', type: 'command_execution', command, exit_code: 0, status: 'completed' };
  const { events } = sessionOf(toJsonLines([{ type: 'item.completed', item }]));
  expect(stepsOf(events)[0]).toMatchObject({ command: 'del a.ts', invocations: [{ program: 'rm' }] });
});

it('reads a patch in a here-string as an edit', () => {
  const command = "@'\n*** Begin Patch\n*** Update File: a.ts\n-a\n+b\n*** End Patch\n'@ | apply_patch";
  expect(parseToolCall('shell_command', { command }, false)).toMatchObject({ toolKind: 'edit', paths: ['a.ts'] });
});
