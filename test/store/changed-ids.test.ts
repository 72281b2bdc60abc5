import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { forget } from '../../src/features/forget/index.ts';
import { getEfficiency } from '../../src/index.ts';
import { messageEntryId } from '../../src/metrics/entry-ids.ts';
import { withFailureTables } from '../../src/store/failure-corpus.ts';
import { setSessionForgotten } from '../../src/store/user-database.ts';
import { ALL_DAYS, casePath } from '../support/cases.ts';
import { runJson } from '../support/corrections.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';

/** Version 0.1.0 scored some of the cases from `/tmp/logs`. It rated each session, and labelled two messages. */
const OLD_FOLDER = join(ROOT, 'test/store/written-by-0.1.0');
const OLD_FILES = readdirSync(join(OLD_FOLDER, 'metrics')).map((name) => ({
  name,
  text: readFileSync(join(OLD_FOLDER, 'metrics', name), 'utf8').replaceAll('/tmp/logs/', casePath('/')),
}));
const OLD_SESSIONS = OLD_FILES.map(({ text }) => JSON.parse(text));
const PATHS = OLD_SESSIONS.map(({ source }) => source).filter((source) => !source.includes('subagent-artifacts'));
const oldSession = (part: string) => OLD_SESSIONS.find(({ source }) => source.includes(part));

function withOldData(): Sandbox {
  const sandbox = new Sandbox();
  for (const { name, text } of OLD_FILES) sandbox.write(`data/metrics/${name}`, text);
  cpSync(join(OLD_FOLDER, 'user.db'), sandbox.path('data/user.db'));
  return sandbox;
}

const totalsOf = async (sandbox: Sandbox) => {
  const { total_sessions, total_tasks, billed_tokens } = await getEfficiency({ ...sandbox.options, ...ALL_DAYS });
  return { total_sessions, total_tasks, billed_tokens };
};
const storedIn = (sandbox: Sandbox) => sandbox.list().map((name) => JSON.parse(sandbox.read(`data/metrics/${name}`)));

it('replaces what version 0.1.0 misread, so that nothing counts twice', async () => {
  const fresh = new Sandbox();
  await fresh.score(PATHS);
  expect(await totalsOf(withOldData())).toEqual(await totalsOf(fresh));
});

it('keeps each rating, label and failure entry with its session', async () => {
  const sandbox = withOldData();
  await runJson(sandbox, ['failures', 'list', '--days', '9999', '--until', ALL_DAYS.until]);
  const stored = storedIn(sandbox);
  const { ratings, entries } = withFailureTables(sandbox.path('data'), 'read', (tables) => ({
    ratings: tables.ratings.all(),
    entries: tables.entries.all(),
  }));
  expect(ratings).toHaveLength(PATHS.length);
  for (const { session_key, session_id } of [...ratings, ...entries])
    expect(stored).toContainEqual(expect.objectContaining({ session_key, session_id }));
  // The last of three sendings was labelled, and is now part of the first.
  const { messages } = await runJson(sandbox, [
    'signals',
    'list',
    '--labelled',
    '--days',
    '9999',
    '--until',
    ALL_DAYS.until,
  ]);
  expect(
    messages
      .filter(({ labelled_by }) => labelled_by === 'person')
      .map(({ signal }) => signal)
      .sort(),
  ).toEqual(['frustration', 'neutral']);
});

it('leaves forgotten the sessions that were forgotten under their old keys, until that is undone', async () => {
  const sandbox = new Sandbox();
  for (const { session_key } of OLD_SESSIONS) setSessionForgotten(sandbox.path('data'), session_key, [], true);
  await sandbox.score(PATHS);
  expect(sandbox.list()).toEqual([]);
  await forget(oldSession('relay').source, { ...sandbox.options, undo: true });
  await sandbox.score(PATHS);
  expect(storedIn(sandbox)).toMatchObject([{ source: oldSession('relay').source }]);
});

it("stores no text of a sub-agent's log that was forgotten as a session of its own", async () => {
  const sandbox = new Sandbox();
  setSessionForgotten(sandbox.path('data'), oldSession('run-0').session_key, [], true);
  await sandbox.score([casePath('reports/pi-subagents')]);
  const [{ task_metrics }] = storedIn(sandbox);
  expect(task_metrics.map((task) => task.user_intent)).toEqual(['', expect.stringContaining('overdue')]);
});

it('keeps a message forgotten when it becomes part of another', async () => {
  const sandbox = withOldData();
  const { source, task_metrics } = oldSession('sent-again');
  await forget(messageEntryId(task_metrics[0].user_signals[2].id), sandbox.options);
  await sandbox.score([source]);
  expect(JSON.stringify(storedIn(sandbox))).not.toContain('renewals too');
});
