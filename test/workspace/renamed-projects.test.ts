import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { runJson } from '../support/corrections.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';

/** Version 0.1.0 wrote this folder, with the projects `Library`, `library` and `api`. Its transcripts are gone. */
const OLD_FOLDER = join(ROOT, 'test/workspace/written-by-0.1.0');

it('shows what version 0.1.0 stored under the projects as they are named now', async () => {
  const sandbox = new Sandbox();
  cpSync(OLD_FOLDER, sandbox.path('data'), { recursive: true });
  cpSync(join(OLD_FOLDER, 'forgotten.jsonl'), sandbox.path('.claude/projects/library/forgotten.jsonl'));
  cpSync(join(ROOT, 'test/cases/reports/same-folder-name'), sandbox.path('.codex/sessions'), { recursive: true });

  const storedIn = async (project: string) => {
    const run = (...args: string[]) => runJson(sandbox, [...args, '--project', project, '--agent', 'claude-code']);
    return {
      sessions: (await run('export')).sessions.map((row) => row.project),
      ratings: (await run('failures', 'search', '--source', 'rating', 'e')).entries.map((each) => [
        each.project,
        each.text,
      ]),
      vents: (await run('agent', 'friction')).vents.map((each) => each.project),
      labels: (await run('signals', 'list', '--labelled')).messages.some(({ signal }) => signal === 'frustration'),
      isTagged: (await run('agent', 'next')).posteriors.some((each) => each.category === 'triage' && each.sessions > 0),
      patterns: (await run('failures', 'list')).patterns.map((each) => [each.id, each.projects]),
    };
  };
  expect(await storedIn('C:\\work\\LIBRARY')).toMatchObject({
    sessions: ['Library', 'Library'],
    ratings: [['Library', expect.stringContaining('ignored the lock file')]],
    vents: [],
    patterns: [['5e424c3d', ['Library']]],
  });
  expect(await storedIn('school/api')).toEqual({
    sessions: ['school/api', 'school/api'],
    ratings: [['school/api', expect.stringContaining('wrong table')]],
    vents: ['school/api'],
    labels: true,
    isTagged: true,
    patterns: [['5e424c3d', ['school/api']]],
  });
  expect(await storedIn('town/api')).toMatchObject({
    sessions: ['town/api', 'town/api'],
    ratings: [],
    vents: [],
    isTagged: false,
  });
  const { decisions } = JSON.parse((await sandbox.obs(['failures', 'export'])).stdout);
  expect(decisions.map(({ projects }) => projects)).toEqual([['Library'], ['school/api', 'town/api']]);
});
