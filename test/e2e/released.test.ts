import { cpSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { packageVersion } from '../../src/workspace/package-files.ts';
import { readStoredData } from '../released/scenario.ts';
import { codingSession } from '../support/agent.ts';
import { runJson } from '../support/corrections.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { readJson } from '../support/scoring.ts';

const FOLDERS = join(ROOT, 'test/released/folders');

/** The ids of findings and commands have changed since version 0.1.0. */
function withoutAnchoredIds<Data extends { entries: string[] }>(data: Data): Data {
  const entries = data.entries.map((entry) => entry.replace(/^\w+ \| (?=antipattern|command)/, ''));
  return { ...data, entries: entries.sort() };
}

it('has a saved data folder for the current version', () => {
  expect(readdirSync(FOLDERS)).toContain(packageVersion());
});

describe.each(readdirSync(FOLDERS))('the data folder written by version %s', (version) => {
  const opened = () => {
    const sandbox = new Sandbox();
    cpSync(join(FOLDERS, version), sandbox.folder, { recursive: true });
    return { sandbox, expected: readJson(sandbox.path('expected.json')) };
  };

  it.each(['with', 'without'])('can be read in full, %s its cache', async (cache) => {
    const { sandbox, expected } = opened();
    if (cache === 'without') rmSync(sandbox.path('data/cache.db'));
    expect(withoutAnchoredIds(await readStoredData(sandbox))).toMatchObject(withoutAnchoredIds(expected));
    expect((await runJson(sandbox, ['doctor'])).problems).toEqual([]);
  });

  it('accepts new sessions, and still excludes the forgotten one', async () => {
    const { sandbox, expected } = opened();
    for (const [name, day] of [
      ['forgotten', 8],
      ['new', 9],
    ] as const)
      sandbox.write(`.claude/projects/shop/${name}.jsonl`, codingSession(name, day));
    expect((await runJson(sandbox, ['export'])).total_tasks).toBe(expected.tasks.length + 1);
  });

  it('has a failures export that another machine can import', async () => {
    const { sandbox, expected } = opened();
    expect(await runJson(new Sandbox(), ['failures', 'import', sandbox.path('failures.json')])).toMatchObject({
      new_entries: expected.entries.length,
      new_decisions: expected.decisions.length,
      new_ratings: expected.ratings.length,
    });
  });
});
