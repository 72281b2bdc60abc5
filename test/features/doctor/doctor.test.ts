import { existsSync, readFileSync, utimesSync } from 'node:fs';
import { expect, it } from 'vitest';
import { doctor } from '../../../src/index.ts';
import { cartFixSession } from '../../sources/formats/session-script.ts';
import { chatLines } from '../../sources/formats/writers/chat.ts';
import { codex } from '../../sources/formats/writers/codex.ts';
import { gemini } from '../../sources/formats/writers/gemini.ts';
import { writeLog } from '../../sources/formats/writers/index.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession } from '../../support/scoring.ts';

function claudeLog(sandbox: Sandbox, name: string, daysOld: number, log = goodSession(name)): string {
  const path = sandbox.write(`.claude/projects/shop/${name}.jsonl`, log);
  const written = new Date(Date.now() - (daysOld - 0.5) * 86_400_000);
  utimesSync(path, written, written);
  return path;
}

it('counts the sessions of each agent, on disk and in the store', async () => {
  const sandbox = new Sandbox();
  await sandbox.score([claudeLog(sandbox, 'a', 1), writeLog(sandbox, chatLines, cartFixSession())]);
  claudeLog(sandbox, 'b', 1);
  writeLog(sandbox, codex, cartFixSession());
  const { agents } = await doctor(sandbox.options);
  expect(agents.filter((each) => each.found || each.stored_sessions)).toMatchObject([
    { agent: 'claude-code', sessions: 2, unscored_sessions: 1, stored_sessions: 1 },
    { agent: 'codex', folder: sandbox.path('.codex'), sessions: 1, unscored_sessions: 1, stored_sessions: 0 },
    { agent: 'chat', folder: null, sessions: 0, stored_sessions: 1 },
  ]);
});

it("warns about unscored transcripts that the agent's retention setting will soon delete", async () => {
  const sandbox = new Sandbox();
  const warnings = async () => (await doctor(sandbox.options)).warnings;
  claudeLog(sandbox, 'a', 27);
  expect(await warnings()).toEqual([
    expect.stringMatching(/^claude-code deletes .* 30 days.* in 3 days.*cleanupPeriodDays/),
  ]);
  sandbox.write('.claude/settings.json', '\ufeff{"cleanupPeriodDays": 365}');
  expect(await warnings()).toEqual([]);
  writeLog(sandbox, gemini, cartFixSession());
  sandbox.write('.gemini/settings.json', '{"general": {"sessionRetention": {"maxAge": "1w"}}}');
  expect(await warnings()).toEqual([expect.stringMatching(/^gemini deletes transcripts after 7 days/)]);
  await sandbox.score([]);
  expect(await warnings()).toEqual([]);
});

it('lists unknown record types before scoring, after scoring and for a given path', async () => {
  const sandbox = new Sandbox();
  const path = claudeLog(sandbox, 'a', 1, goodSession('a').add({ type: 'day-dream' }).add({ type: 'day-dream' }));
  const types = async (paths?: string[]) =>
    (await doctor({ ...sandbox.options, paths })).agents[0].unknown_record_types;
  expect([await types(), await types([path])]).toEqual([{ 'day-dream': 2 }, { 'day-dream': 2 }]);
  await sandbox.score([]);
  expect(await types()).toEqual({ 'day-dream': 2 });
});

it('shows the source of each setting, and hides credentials in URLs', async () => {
  const sandbox = new Sandbox();
  const user = sandbox.write('data/obs.config.json', '{"target": 0.5, "weights": {"pattern_novelty": 0}}');
  const project = sandbox.write('obs.config.json', '{"target": 0.6, "weights": {"time_efficiency": 0}}');
  const env = { OBS_CHAT_MODEL: 'small', OPENAI_BASE_URL: 'https://me:hunter2@models.example/v1?key=hunter2' };
  const { stdout } = await sandbox.obs(['doctor', '--json', '--threads', '3'], { env });
  expect(Object.fromEntries(JSON.parse(stdout).settings.map(({ key, ...rest }) => [key, rest]))).toMatchObject({
    profile: { value: 'calibrated', from: [] },
    target: { value: 0.6, from: [project] },
    weights: { from: [user, project] },
    chat_model: { value: 'small', from: ['OBS_CHAT_MODEL'] },
    chat_base_url: { value: 'https://models.example/v1', from: ['OPENAI_BASE_URL'] },
    threads: { value: 3, from: ['flags'] },
  });
  expect(stdout).not.toContain('hunter2');
});

it('exits 0 and creates no files on a machine with no data', async () => {
  const sandbox = new Sandbox();
  const { status, stdout } = await sandbox.obs(['doctor']);
  expect([status, existsSync(sandbox.path('data'))]).toEqual([0, false]);
  expect(stdout).toContain('None found');
  expect(stdout).toMatch(/antipatterns +all on/);
});

it('reports bad settings and damaged databases in one run, and exits 2', async () => {
  const sandbox = new Sandbox();
  const junk = 'not a database, and long enough to be taken for one';
  claudeLog(sandbox, 'a', 1);
  sandbox.write('obs.config.json', '{"targt": 1}');
  sandbox.write('data/cache.db', junk);
  const path = sandbox.write('data/user.db', junk);
  const { status, stdout } = await sandbox.obs(['doctor', '--json']);
  expect([status, readFileSync(path, 'utf8')]).toEqual([2, junk]);
  const { agents, store, problems } = JSON.parse(stdout);
  expect(agents[0]).toMatchObject({ sessions: 1, stored_sessions: null });
  expect(store).toMatchObject({ cache: { state: 'rebuilt' }, user_database: { state: 'unusable' } });
  expect(problems).toEqual([expect.stringContaining('unknown key "targt"'), expect.stringContaining('is damaged')]);
});
