import { mkdirSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { listSessions } from '../../../src/index.ts';
import { ClaudeLog } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { cartFixSession, FOLDER } from './session-script.ts';
import { LAYOUTS, type Layout } from './writers/index.ts';

/** These layouts do not hold the folder as text that can be replaced. */
const FIXED_FOLDER_FORMATS = ['openclaw-database', 'cursor', 'opencode-database'];

/** Writes the layout's log as if the session ran in `folder`. */
function writeLogIn(sandbox: Sandbox, layout: Layout, folder: string): string {
  const write = sandbox.write.bind(sandbox);
  const inJson = JSON.stringify(folder).slice(1, -1);
  sandbox.write = (name, content) => write(name, String(content).replaceAll(FOLDER, inJson));
  const path = layout.write(sandbox, cartFixSession());
  sandbox.write = write;
  return path;
}

function writeClaudeLog(sandbox: Sandbox, cwd: string): string {
  return sandbox.write('other/log.jsonl', new ClaudeLog(cwd, undefined, { cwd }).user('Add paging').say('Added.'));
}

async function projectsOf(sandbox: Sandbox, paths: string[], options = {}): Promise<string[]> {
  const { sessions } = await listSessions({ ...sandbox.options, paths, ...options });
  return sessions.map(({ project }) => project).sort();
}

describe.each(LAYOUTS.filter(({ lacks }) => !lacks?.includes('folder')))('$name', (layout) => {
  it('is told apart from another repository of that name, by a log that names the remote of its folder', async () => {
    const sandbox = new Sandbox();
    const withRemote = (name: string, cwd: string) =>
      sandbox.write(
        `${name}.jsonl`,
        [
          { role: 'user', content: `Add paging for the ${name}`, cwd, project: `git@example.com:${name}/shop.git` },
          { role: 'assistant', content: 'Added.' },
        ]
          .map((record) => JSON.stringify(record))
          .join('\n'),
      );
    const paths = [
      layout.write(sandbox, cartFixSession()),
      withRemote('town', FOLDER),
      withRemote('school', '/x/shop'),
    ];
    expect(await projectsOf(sandbox, paths)).toEqual(['school/shop', 'town/shop', 'town/shop']);
  });

  if (FIXED_FOLDER_FORMATS.includes(layout.format)) return;

  it('is in one project with another spelling of its Windows folder', async () => {
    const sandbox = new Sandbox();
    const paths = [writeLogIn(sandbox, layout, 'c:/work/shop/'), writeClaudeLog(sandbox, 'C:\\Work\\Shop')];
    expect(await projectsOf(sandbox, paths, { project: 'C:\\WORK\\shop' })).toEqual(['Shop', 'Shop']);
  });

  it("belongs to its worktree's repository, which --project . finds", async () => {
    const sandbox = new Sandbox();
    mkdirSync(sandbox.path('library/.git'), { recursive: true });
    sandbox.write('overdue/.git', `gitdir: ${sandbox.path('library/.git/worktrees/overdue')}\n`);
    const paths = [writeLogIn(sandbox, layout, sandbox.path('overdue')), writeClaudeLog(sandbox, '/srv/garden')];
    expect(await projectsOf(sandbox, paths, { cwd: sandbox.path('library'), project: '.' })).toEqual(['library']);
  });
});
