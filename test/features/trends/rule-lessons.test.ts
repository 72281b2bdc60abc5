import Database from 'better-sqlite3';
import { expect, it } from 'vitest';
import { compareSessions } from '../../../src/index.ts';
import {
  daysFromNow,
  PNPM_CORRECTIONS,
  runJson,
  saveCorrections,
  saveLog,
  taskLog,
} from '../../support/corrections.ts';
import { initRepository } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';

function setUp() {
  const sandbox = new Sandbox();
  const { git } = initRepository(sandbox);
  const here = { cwd: sandbox.folder };
  saveCorrections(sandbox, PNPM_CORRECTIONS, -60, here);
  const commit = (day: number) => {
    git(['add', 'CLAUDE.md']);
    git(['commit', '-m', 'Add a rule'], daysFromNow(day));
    return git(['rev-parse', '--short', 'HEAD']);
  };
  const addWork = (feedback: string[] = []) => {
    for (let day = -48; day < -40; day++)
      saveLog(sandbox, taskLog(`day ${day}`, day, day === -41 ? feedback : [], here));
  };
  const compare = (options = {}) => compareSessions({ ...sandbox.options, rules: 'CLAUDE.md', ...options });
  return { sandbox, commit, addWork, compare };
}

it('leads with the lesson that an applied rule was for, counted from its commit', async () => {
  const { sandbox, commit, addWork, compare } = setUp();
  sandbox.write('CLAUDE.md', '# Shop\n');
  commit(-70);
  await runJson(sandbox, ['suggest', '--apply', '--yes']);
  const added = commit(-50);
  addWork();
  expect((await compare()).lessons).toMatchObject([
    { commit: added, state: 'resolved', before: { occurrences: 4, tasks: 4 }, since: { occurrences: 0, tasks: 8 } },
  ]);
  expect((await sandbox.obs(['compare', '--rules', 'CLAUDE.md'])).stdout).toMatch(
    /^Comparison.*\n\nUse pnpm, not npm \(rule added .*\n +The rule works: it came up in 4 of 4 tasks before the rule, and 0 of 8 since/,
  );
  expect(JSON.stringify(await compare({ text: false }))).not.toContain('pnpm');
});

it('recognises a rule with no recorded fix, and says that the lesson came back', async () => {
  const { sandbox, commit, addWork, compare } = setUp();
  sandbox.write('CLAUDE.md', '# Shop\n\n- Use pnpm, not npm.\n- Prices are in cents.\n');
  commit(-50);
  addWork(['No, use pnpm, not npm.']);
  expect((await compare()).lessons).toMatchObject([{ state: 'reopened', since: { occurrences: 1, tasks: 8 } }]);
});

it('shows a rule that has not been committed yet', async () => {
  const { sandbox, commit } = setUp();
  sandbox.write('CLAUDE.md', '# Shop\n');
  commit(-70);
  await runJson(sandbox, ['suggest', '--apply', '--yes']);
  const { status, stdout } = await sandbox.obs(['compare', '--rules', 'CLAUDE.md']);
  expect([status, stdout]).toEqual([0, expect.stringMatching(/not committed\)\n +No work since the rule/)]);
});

it('leaves out a lesson that the file has no rule for', async () => {
  const { sandbox, commit, addWork, compare } = setUp();
  sandbox.write('CLAUDE.md', '- Prices are in cents.\n');
  commit(-50);
  addWork();
  expect((await compare()).lessons).toEqual([]);
});

it('still compares the revisions when the stored corrections cannot be read', async () => {
  const { sandbox, commit, addWork } = setUp();
  sandbox.write('CLAUDE.md', '- Use pnpm, not npm.\n');
  commit(-50);
  addWork();
  await runJson(sandbox, ['failures', 'list']);
  const database = new Database(sandbox.path('data/user.db'));
  database.exec('DROP TABLE work');
  database.close();
  const { status, stdout, stderr } = await sandbox.obs(['compare', '--rules', 'CLAUDE.md']);
  expect([status, stdout, stderr]).toEqual([
    0,
    expect.stringContaining('Too early to tell'),
    expect.stringContaining('left out'),
  ]);
});
