import { readFileSync, symlinkSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { type CompareOptions, compareSessions } from '../../../src/index.ts';
import {
  chatLogOnDay,
  type DayOptions,
  initRepository,
  timeOnDay,
  writeDays,
  writeSessionsOfDay,
} from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { goodSession } from '../../support/scoring.ts';

function setUp(count: number, dayAt: (at: number) => DayOptions, sandbox = new Sandbox()) {
  writeDays(sandbox, count, dayAt);
  const compare = (options: CompareOptions) => compareSessions({ ...sandbox.options, paths: ['logs'], ...options });
  return { sandbox, compare };
}

const verdictsOf = ({ metrics }) => Object.fromEntries(metrics.map(({ metric, verdict }) => [metric, verdict]));
const upgraded = (at: number): DayOptions =>
  at < 12 ? { work: 'bad', model: 'atlas-3', version: '1.0.1' } : { model: 'atlas-4', version: `2.0.${at % 2}` };

it.each([
  [{ date: '2026-03-14' }, 'better', ['model', 'version']],
  [{ models: ['atlas-3', 'LAS-4'] }, 'better', ['version']],
  [{ versions: ['2', '1.0.1'] }, 'worse', ['model']],
])('compares by %j, and lists what else changed between the sides', async (compareBy, verdict, others) => {
  const [comparison] = (await setUp(24, upgraded).compare(compareBy)).comparisons;
  expect(comparison).toMatchObject({
    verdict,
    before: { sessions: 12 },
    after: { sessions: 12 },
    also_changed: others.map((what) => ({ what })),
  });
  expect(verdictsOf(comparison)).toMatchObject({
    user_satisfaction: verdict,
    conformance: verdict,
    failed_rate: verdict,
    time_efficiency: verdict,
    wall_time: 'no_real_change',
    pushback_rate: 'too_early',
  });
});

it('counts a multi-task session once, on the side where it started', async () => {
  const { sandbox, compare } = setUp(4, () => ({}));
  const long = goodSession('long', timeOnDay(1));
  long
    .wait(3 * 86_400)
    .user('New task: add a page that lists all invoices')
    .edit('invoices.ts')
    .say('Added.');
  sandbox.write('logs/long.jsonl', long);
  const [{ metrics }] = (await compare({ date: '2026-03-04' })).comparisons;
  expect(metrics.find(({ metric }) => metric === 'unverified_rate')).toMatchObject({
    before: 0.25,
    basis: { before: { sessions: 3, tasks: 4, count: 1 }, after: { sessions: 2, count: 0 } },
    verdict: 'too_early',
  });
});

it('says "too early to tell" when there are no sessions after the date', async () => {
  const { sandbox } = setUp(6, () => ({}));
  const { stdout, status } = await sandbox.obs(['compare', 'logs', '--date', '2026-04-01']);
  expect([status, stdout.replace(/\s+/g, ' ')]).toEqual([
    0,
    expect.stringContaining('Too early to tell: B has no sessions. Each side needs 5 days of work, and B has 0.'),
  ]);
});

it('does not penalise an agent because its log records token usage', async () => {
  const { sandbox, compare } = setUp(0, () => ({}));
  for (let at = 0; at < 16; at++)
    sandbox.write(`logs/${at}.jsonl`, chatLogOnDay(at, at % 2 ? 'counted' : 'silent', at % 2 === 1));
  const [comparison] = (await compare({ agents: ['silent', 'counted'] })).comparisons;
  expect(comparison.metrics[0]).toMatchObject({ difference: 0, verdict: 'no_real_change' });
  expect(verdictsOf(comparison)).toMatchObject({ token_efficiency: 'not_recorded', tokens: 'not_recorded' });
  expect(comparison.notes).toEqual([expect.stringContaining('fitness leaves them out on both')]);
});

it('does not compare output tokens when the logs undercount them', async () => {
  const { sandbox, compare } = setUp(0, () => ({}));
  for (let at = 0; at < 16; at++) {
    const log = goodSession(`day ${at}`, timeOnDay(at)).respond(
      [{ type: 'text', text: 'Some more words. '.repeat(900) }],
      at < 8 ? 1 : 4000,
    );
    if (at < 8) log.records.at(-1).message.stop_reason = null;
    sandbox.write(`logs/${at}.jsonl`, log);
  }
  const [{ metrics, also_changed, notes }] = (await compare({ date: '2026-03-10' })).comparisons;
  expect(metrics.filter(({ difference }) => difference !== 0)).toEqual([]);
  expect([also_changed, notes.at(-1)]).toMatchObject([
    [{ what: 'logging' }],
    expect.stringContaining('counts only the tool calls'),
  ]);
});

it('does not treat steps with unknown token counts as free', async () => {
  const { sandbox, compare } = setUp(12, () => ({ tokens: 9000 }));
  const { sessions } = await sandbox.score(['logs']);
  for (const [at, session] of sessions.entries()) {
    const isOld = session.started_at < '2026-03-08';
    session.totals.output_is_lower_bound = isOld;
    sandbox.write(
      `metrics/${at}.json`,
      JSON.stringify(session, (key, value) => (isOld && key === 'step_tokens' ? null : value)),
    );
  }
  const efficiencyIn = async (path: string) =>
    (await compare({ date: '2026-03-08', paths: [path] })).comparisons[0].metrics.find(
      ({ metric }) => metric === 'token_efficiency',
    ).before;
  expect(await efficiencyIn('metrics')).toBe(await efficiencyIn('logs'));
});

it('leads with what is decided, and keeps undecided measures for --verbose', async () => {
  const { sandbox } = setUp(24, upgraded);
  const args = ['compare', 'logs', '--date', '2026-03-14'];
  const { stdout } = await sandbox.obs(args);
  expect(stdout).toMatch(/^Comparison.*\n\nBetter: fitness is 0.87 for B, against 0.50 for A\./);
  expect(stdout).toContain('may be the cause');
  expect(stdout).not.toContain('too early');
  expect((await sandbox.obs([...args, '--verbose'])).stdout).toMatch(/0 of 12 +0 of 12 .* too early/);
});

it('offers no cause when nothing differs', async () => {
  const { sandbox } = setUp(24, (at) => ({ model: at < 12 ? 'old' : 'new' }));
  const { stdout } = await sandbox.obs(['compare', 'logs', '--date', '2026-03-14']);
  expect([stdout.includes('No real change: fitness'), stdout.includes('cause')]).toEqual([true, false]);
});

it("counts one day's sessions once, but headless runs one by one", async () => {
  const { sandbox, compare } = setUp(0, () => ({}));
  writeSessionsOfDay(sandbox, 0, 8, { model: 'old' });
  writeSessionsOfDay(sandbox, 1, 8, { model: 'new', work: 'bad' });
  const verdictIn = async (path: string) =>
    (await compare({ models: ['old', 'new'], paths: [path] })).comparisons[0].verdict;
  for (const [at, session] of (await sandbox.score(['logs'])).sessions.entries())
    sandbox.write(`runs/${at}.json`, JSON.stringify({ ...session, totals: { ...session.totals, human_messages: 0 } }));
  expect([await verdictIn('logs'), await verdictIn('runs')]).toEqual(['too_early', 'worse']);
});

it.each([
  [3, 'Each side needs 5 headless runs or days of work, and B has 3.'],
  [8, 'It needs about'],
])('does not ask for more days when %i headless runs on a side are undecided', async (count, words) => {
  const { sandbox } = setUp(0, () => ({}));
  writeSessionsOfDay(sandbox, 0, count, { model: 'old' });
  writeSessionsOfDay(sandbox, 1, count - 1, { model: 'new' });
  writeSessionsOfDay(sandbox, 1, 1, { model: 'new', work: 'bad', cwd: '/srv/shop' });
  for (const [at, session] of (await sandbox.score(['logs'])).sessions.entries())
    sandbox.write(`runs/${at}.json`, JSON.stringify({ ...session, totals: { ...session.totals, human_messages: 0 } }));
  expect((await sandbox.obs(['compare', 'runs', '--models', 'old,new'])).stdout.replace(/\s+/g, ' ')).toContain(words);
});

describe('with git', () => {
  function repository() {
    const sandbox = new Sandbox();
    const dayAt = (at: number): DayOptions => ({
      work: at >= 8 && at < 16 ? 'bad' : 'good',
      cwd: at < 24 ? sandbox.folder : '/srv/other',
    });
    return { ...initRepository(sandbox), ...setUp(26, dayAt, sandbox) };
  }

  it("splits this project's sessions at a commit", async () => {
    const { commit, git, compare } = repository();
    commit(4, 'AGENTS.md');
    commit(8, 'CLAUDE.md');
    git(['tag', '-a', 'v2', '-m', 'Release']);
    const report = await compare({ commit: 'v2', until: '2026-03-17' });
    expect(report.comparisons).toMatchObject([
      { verdict: 'worse', after: { sessions: 8 }, also_changed: [{ what: 'rules_file', to: 'AGENTS.md' }] },
    ]);
    expect((await compare({ commit: 'HEAD' })).notes).toEqual(['Left out 2 sessions of other projects.']);
    await expect(compare({ commit: '--output=stolen' })).rejects.toThrow(/^git: /);
    expect(git(['status', '--porcelain'])).not.toContain('stolen');
  });

  it('compares each revision of a rules file, following renames and symlinks', async () => {
    const { sandbox, commit, git, compare } = repository();
    const [first, , third] = [
      commit(8, 'old name.md'),
      commit(16, 'old name.md', 'unused\n'),
      commit(16, 'old name.md'),
    ];
    git(['mv', 'old name.md', 'AGENTS.md']);
    git(['commit', '-m', 'Rename'], timeOnDay(20));
    symlinkSync('AGENTS.md', sandbox.path('CLAUDE.md'));
    const { comparisons } = await compare({ rules: 'CLAUDE.md' });
    expect(comparisons).toMatchObject([
      {
        before: { label: 'no CLAUDE.md', sessions: 8 },
        after: { label: `${first} (2026-03-10)`, sessions: 8 },
        verdict: 'worse',
      },
      { after: { label: `${third} (2026-03-18)`, sessions: 8 }, verdict: 'better', also_changed: [] },
    ]);
    commit(40, 'AGENTS.md');
    sandbox.write('AGENTS.md', `${readFileSync(sandbox.path('AGENTS.md'))}More\n`);
    const { stdout } = await sandbox.obs(['compare', 'logs', '--rules', 'CLAUDE.md']);
    expect(stdout).toMatch(/\(2026-04-11\) +0 +– +too early to tell/);
    expect(stdout).toContain('CLAUDE.md has uncommitted changes');
  });

  it('rejects a file with no git history, and a shallow clone', async () => {
    const { sandbox, commit, git, compare } = repository();
    for (const day of [1, 2]) commit(day, 'CLAUDE.md');
    await expect(compare({ rules: 'CLAUDE.mdx' })).rejects.toThrow('no commit has changed CLAUDE.mdx');
    git(['clone', '--depth', '1', `file://${sandbox.folder}`, 'shallow']);
    await expect(compare({ rules: 'shallow/CLAUDE.md' })).rejects.toThrow('git fetch --unshallow');
  });
});

it.each([
  [{}, 'say what to compare'],
  [{ date: '2026-03-03', commit: 'HEAD' }, 'say what to compare'],
  [{ date: '2026-02-30' }, '--date must be a date like 2026-01-31'],
  [{ commit: 'HEAD' }, 'is not in a git repository'],
  [{ models: ['atlas-3', 'gpt'] }, 'no model "gpt" in these sessions; they are: atlas-3, atlas-4'],
  [{ models: ['atlas', 'atlas-4'] }, 'both "atlas" and "atlas-4" match the model atlas-4'],
])('rejects the invalid options %j', async (compareBy, message) => {
  await expect(setUp(2, (at) => upgraded(12 * at)).compare(compareBy)).rejects.toThrow(message);
});
