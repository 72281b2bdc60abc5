import { readdirSync, readFileSync, rmSync, statSync, utimesSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { forget } from '../../../src/features/forget/index.ts';
import {
  judgeFailures,
  labelMessage,
  mergeFailures,
  rate,
  recordFix,
  reflect,
  runChecks,
  searchFailures,
  splitFailure,
} from '../../../src/index.ts';
import { ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import {
  dateFromNow,
  daysFromNow,
  MIGRATION_CORRECTIONS,
  PNPM_CORRECTIONS,
  patternsIn,
  runJson,
  saveCorrections,
  saveLog,
  taskLog,
} from '../../support/corrections.ts';
import { writeDays } from '../../support/history.ts';
import { mockEndpoint } from '../../support/mock-endpoint.ts';
import { Sandbox } from '../../support/sandbox.ts';

const entriesIn = async (sandbox: Sandbox, words = '') =>
  (await searchFailures(words, { ...sandbox.options, limit: 100 })).entries;

function saveUncorrectedSessions(sandbox: Sandbox, count: number, firstDay: number, common = {}) {
  for (let at = 0; at < count; at++)
    saveLog(sandbox, taskLog(`quiet ${firstDay} ${at}`, firstDay + at / 2, [], common));
}

it('takes one pattern from first correction to rule to resolved, and another to reopened', async () => {
  const sandbox = new Sandbox();
  const states = async (...flags: string[]) =>
    (await runJson(sandbox, ['failures', 'list', ...flags])).patterns.map(({ state }: { state: string }) => state);
  const rules = sandbox.write('CLAUDE.md', '# Shop\n\n## Commands\n\n- Build with `make`.\n');
  saveCorrections(sandbox, PNPM_CORRECTIONS.slice(0, 1), -12);
  expect(await states()).toEqual([]);
  saveCorrections(sandbox, PNPM_CORRECTIONS.slice(1, 2), -11);
  const [{ id }] = (await runJson(sandbox, ['failures', 'list'])).patterns;
  expect(await states()).toEqual(['candidate']);
  expect((await runJson(sandbox, ['suggest'])).suggestions).toEqual([]);

  const [, last] = saveCorrections(sandbox, PNPM_CORRECTIONS.slice(2), -10);
  saveCorrections(sandbox, MIGRATION_CORRECTIONS.slice(0, 2), -8);
  saveUncorrectedSessions(sandbox, 4, -6);
  expect((await sandbox.obs(['score', last])).stdout).not.toContain('Failure patterns');
  const [pnpm, migrations] = (await runJson(sandbox, ['failures', 'list'])).patterns;
  expect(pnpm).toMatchObject({ id, title: 'Use pnpm, not npm', kind: null, state: 'recurring', count: 4 });
  expect(pnpm.occurrences.at(-1)).toMatchObject({
    session_id: expect.any(String),
    line: 9,
    text: PNPM_CORRECTIONS[3],
    file: last,
    severity: expect.any(String),
  });
  expect((await sandbox.obs(['score', last])).stdout).toMatch(new RegExp(`${id} +recurring +1 +4 +Use pnpm, not npm`));
  expect((await sandbox.obs(['health-report'])).stdout).toMatch(/4 tasks +You had to say: Use pnpm/);

  await runJson(sandbox, ['failures', 'confirm', migrations.id]);
  const applied = await runJson(sandbox, ['suggest', '--apply', '--yes', '--cause', 'The README says npm']);
  expect(readFileSync(rules, 'utf8')).toBe(
    '# Shop\n\n## Commands\n\n- Build with `make`.\n- Use pnpm, not npm.\n\n## Rules\n\n- Do not modify existing migrations, create a new one.\n',
  );
  expect(applied.commit_message).toContain(pnpm.occurrences[0].id.slice(0, 8));
  await runJson(sandbox, ['failures', 'fix', id, '--commit', 'abc1234']);
  expect(await states()).toEqual(['watching', 'watching']);
  expect((await sandbox.obs(['failures', 'list', '--until', dateFromNow(40)])).stdout).toContain(
    'too early, too little comparable work',
  );

  saveUncorrectedSessions(sandbox, 20, 1);
  saveCorrections(sandbox, MIGRATION_CORRECTIONS.slice(2, 3), 12);
  expect(await states('--until', dateFromNow(11))).toEqual(['watching', 'watching']);
  expect(await states('--until', dateFromNow(20))).toEqual(['reopened', 'watching']);
  expect(await states('--until', dateFromNow(31))).toEqual(['reopened', 'resolved']);
  expect((await runJson(sandbox, ['failures', 'show', id, '--until', dateFromNow(31)])).watch).toMatchObject({
    evidence: '4 in 11 tasks before, 0 in 21 since',
    p_value: 0.0092,
    fix: { cause: 'The README says npm', rule: 'Use pnpm, not npm.', commit: 'abc1234' },
  });
  expect((await runJson(sandbox, ['suggest'])).suggestions).toMatchObject([
    { pattern: migrations.id, status: 'did_not_hold' },
  ]);
}, 60_000);

describe('a failure pattern', () => {
  it.each([
    ['4 in 30 days', [-40, -30, -20, -11], {}, 'recurring'],
    ['4 in 33 days', [-44, -30, -20, -11], {}, 'candidate'],
    ['4 in 33 days, with 40 allowed', [-44, -30, -20, -11], { recurring_days: 40 }, 'recurring'],
    ['3, with 3 enough', [-3, -2, -1], { recurring_count: 3 }, 'recurring'],
  ])('gets the right state for its occurrences: %s', async (_, days, settings, state) => {
    const sandbox = new Sandbox();
    for (const [at, day] of days.entries()) saveCorrections(sandbox, [PNPM_CORRECTIONS[at]], day);
    expect(await patternsIn(sandbox, { settings })).toMatchObject([{ state }]);
  });

  it('counts one occurrence per task, and needs at least two sessions', async () => {
    const sandbox = new Sandbox();
    saveLog(sandbox, taskLog('first', -5, PNPM_CORRECTIONS));
    expect(await patternsIn(sandbox)).toEqual([]);
    saveCorrections(sandbox, [PNPM_CORRECTIONS[0]], -4);
    const [pattern] = await patternsIn(sandbox);
    expect(pattern).toMatchObject({ state: 'candidate', count: 2, sessions: 2 });
    expect(pattern.occurrences[0].repeats).toHaveLength(3);
  });

  it('forms from standing instructions in requests, but not from the work requested', async () => {
    const sandbox = new Sandbox();
    for (const [at, thing] of ['cart', 'search box', 'footer', 'invoice'].entries()) {
      const log = new ClaudeLog(thing, daysFromNow(at - 9))
        .user(`Build the ${thing}. Always use tailwind for styling.`)
        .edit('a.ts')
        .say('Built.');
      saveLog(sandbox, log.user('commit and push').bash('git push').say('Pushed.').user('7').say('Seven what?'));
    }
    expect(await patternsIn(sandbox)).toMatchObject([
      { title: 'Always use tailwind for styling', sources: ['instruction'], state: 'recurring' },
    ]);
    expect((await sandbox.report({ until: undefined })).ratings.month.count).toBe(0);
  });

  it('forms from a repeatedly corrected command, and from a repeated antipattern', async () => {
    const sandbox = new Sandbox();
    for (const day of [-3, -2]) {
      const log = new ClaudeLog(`day ${day}`, daysFromNow(day)).user('Run the script');
      for (let tries = 0; tries < 3; tries++)
        log.bash(`python job${day}.py`, 'zsh: command not found: python', { failed: true });
      saveLog(sandbox, log.bash(`python3 job${day}.py`, 'ok').say('It ran.'));
    }
    expect(await patternsIn(sandbox)).toMatchObject([
      { title: 'python fails; python3 works', count: 2, sources: ['command'] },
      { title: 'Bad habit: kept retrying a failing call', count: 2, sources: ['antipattern'] },
    ]);
  });

  it('keeps its id and state after new sessions, a deleted cache and a change of embedder', async () => {
    const sandbox = new Sandbox();
    saveCorrections(sandbox, PNPM_CORRECTIONS.slice(2));
    const [{ id }] = await patternsIn(sandbox);
    await judgeFailures('dismiss', [id.slice(0, 5)], sandbox.options);
    saveCorrections(sandbox, PNPM_CORRECTIONS.slice(0, 2), -50);
    rmSync(sandbox.path('data/cache.db'));
    expect(await patternsIn(sandbox)).toMatchObject([{ id, state: 'dismissed', count: 4 }]);
    const settings = { embedder: 'openai', base_url: (await mockEndpoint()).url } as const;
    expect(await patternsIn(sandbox, { settings })).toMatchObject([{ id, state: 'dismissed' }]);
    expect(await judgeFailures('confirm', [id], sandbox.options)).toMatchObject([{ id, state: 'confirmed', count: 4 }]);
  });

  it('can be merged and split, and new entries join the merged pattern', async () => {
    const sandbox = new Sandbox();
    saveCorrections(sandbox, [...PNPM_CORRECTIONS.slice(0, 3), ...MIGRATION_CORRECTIONS.slice(0, 2)]);
    const [pnpm, migrations] = await patternsIn(sandbox);
    expect(await mergeFailures([pnpm.id, migrations.id], sandbox.options)).toMatchObject([{ id: pnpm.id, count: 5 }]);
    saveCorrections(sandbox, [MIGRATION_CORRECTIONS[2]], -3);
    expect(await judgeFailures('confirm', [migrations.id], sandbox.options)).toMatchObject([{ id: pnpm.id, count: 6 }]);
    expect(await splitFailure(pnpm.id, [migrations.id], sandbox.options)).toMatchObject([
      { count: 3 },
      { id: migrations.id, count: 3 },
    ]);
    const [, apart] = await splitFailure(pnpm.id, [pnpm.occurrences[1].id], { ...sandbox.options, title: 'Apart' });
    expect(await patternsIn(sandbox)).toMatchObject([
      { id: pnpm.id, count: 2 },
      { id: migrations.id },
      { id: apart.id, title: 'Apart', count: 1 },
    ]);
    await expect(splitFailure(apart.id, [pnpm.occurrences[1].id], sandbox.options)).rejects.toThrow(
      'the split would leave',
    );
    await expect(mergeFailures([pnpm.id, pnpm.id], sandbox.options)).rejects.toThrow('two different patterns');
    await expect(judgeFailures('confirm', ['ffffffff'], sandbox.options)).rejects.toThrow('no such pattern');
  });

  it('listed for given paths covers only those paths, stores nothing and supports --no-text', async () => {
    const sandbox = new Sandbox();
    const paths = saveCorrections(sandbox, PNPM_CORRECTIONS);
    const { patterns } = await runJson(sandbox, ['failures', 'list', ...paths.slice(0, 2), '--no-text']);
    expect(patterns).toMatchObject([{ count: 2, title: '' }]);
    expect(JSON.stringify(patterns)).not.toMatch(/npm|\.claude/);
    expect(sandbox.list('data')).toEqual([]);
  });
});

describe('watching a fix', () => {
  async function withRecordedFix(options = {}) {
    const sandbox = new Sandbox();
    saveCorrections(sandbox, PNPM_CORRECTIONS, -60);
    const [{ id }] = await patternsIn(sandbox);
    await recordFix(id, { ...sandbox.options, rule: 'Use pnpm', date: dateFromNow(-55), ...options });
    return { sandbox, id, watch: async () => (await patternsIn(sandbox))[0].watch };
  }

  it('does not count other projects or tasks without edits towards resolving the pattern', async () => {
    const { sandbox, watch } = await withRecordedFix();
    saveUncorrectedSessions(sandbox, 20, -40, { cwd: '/home/dev/blog' });
    for (let day = -30; day < -10; day++)
      saveLog(sandbox, new ClaudeLog(`chat ${day}`, daysFromNow(day)).user('What is a monad?').say('A pattern.'));
    expect(await watch()).toMatchObject({ state: 'watching', since: { tasks: 0 } });
    saveUncorrectedSessions(sandbox, 8, -9);
    expect(await watch()).toMatchObject({ state: 'resolved', evidence: '4 in 4 tasks before, 0 in 8 since' });
  });

  it("reopens only on a later occurrence in the fix's project, and a new fix restarts the watch", async () => {
    const { sandbox, id, watch } = await withRecordedFix({ project: 'shop' });
    saveCorrections(sandbox, [PNPM_CORRECTIONS[0]], -70);
    saveCorrections(sandbox, [PNPM_CORRECTIONS[1]], -20, { cwd: '/home/dev/blog' });
    expect((await watch())?.state).toBe('watching');
    saveCorrections(sandbox, [PNPM_CORRECTIONS[2]], -10);
    expect((await watch())?.state).toBe('reopened');
    expect(await recordFix(id, { ...sandbox.options, cause: 'A stale README' })).toMatchObject([
      { state: 'watching', watch: { days_left: 30 } },
    ]);
  });
});

describe('a failure entry', () => {
  it('is never duplicated, and survives deletion of its transcript and metrics', async () => {
    const sandbox = new Sandbox();
    const log = taskLog('first', -5, [PNPM_CORRECTIONS[0]]);
    const path = saveLog(sandbox, log);
    const [entry] = await entriesIn(sandbox);
    await sandbox.score([path], { settings: { antipatterns: { retry_loop: false } } });
    saveLog(sandbox, log.user('Thanks').say('Welcome.'));
    const resumed = new ClaudeLog('resumed', daysFromNow(-4)).user('Now add a total row').say('Added.');
    sandbox.write(
      '.claude/projects/shop/a.jsonl',
      toJsonLines([...log.records.map((each) => ({ ...each, sessionId: resumed.sessionId })), ...resumed.records]),
    );
    expect(await entriesIn(sandbox)).toEqual([entry]);
    for (const folder of ['.claude', 'data/metrics']) rmSync(sandbox.path(folder), { recursive: true });
    expect(await entriesIn(sandbox, 'PNPM npm')).toEqual([entry]);
    expect(await entriesIn(sandbox, 'pnpm %')).toEqual([]);
  });

  it('from a log without timestamps keeps its date when the file changes', async () => {
    const sandbox = new Sandbox();
    const turns = ['Install the packages', 'Ran npm install.', PNPM_CORRECTIONS[0], 'Sorry.'].map((content, at) => ({
      role: at % 2 ? 'assistant' : 'user',
      content,
    }));
    const path = sandbox.write('run.jsonl', toJsonLines(turns));
    utimesSync(path, new Date('2026-01-05'), new Date('2026-01-05'));
    await sandbox.score([path]);
    await sandbox.score([
      sandbox.write(
        'run.jsonl',
        toJsonLines([...turns, { role: 'user', content: 'Thanks' }, { role: 'assistant', content: 'Bye' }]),
      ),
    ]);
    expect(await entriesIn(sandbox)).toMatchObject([{ at: '2026-01-05T00:00:00.000Z' }]);
  });

  it('is hidden while its message is labelled as neutral', async () => {
    const sandbox = new Sandbox();
    const [path] = saveCorrections(sandbox, ['No, that is wrong. It still does not work.']);
    const sources = async () => (await entriesIn(sandbox)).map(({ source }) => source).sort();
    expect(await sources()).toEqual(['antipattern', 'pushback']);
    await labelMessage(`${path}:9`, 'neutral', sandbox.options);
    expect(await entriesIn(sandbox)).toEqual([]);
    await labelMessage(`${path}:9`, 'frustration', sandbox.options);
    expect(await entriesIn(sandbox)).toMatchObject([{ severity: 'high' }, { severity: 'high' }]);
  });

  it('is created once for a drift alert or a failed assertion, however often reports run', async () => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 30, (at) => ({ work: at < 15 ? 'good' : 'unchecked' }));
    await sandbox.score(['logs']);
    const settings = { assertions: [{ name: 'tested', command_passed: 'npm test' }] };
    const counts = [];
    for (const until of ['2026-03-30', '2026-03-31']) {
      await sandbox.report({ until });
      await runChecks({ ...sandbox.options, until: '2026-03-31', settings });
      counts.push((await entriesIn(sandbox)).length);
    }
    expect(counts[1]).toBe(counts[0]);
    expect(await entriesIn(sandbox, 'fitness fell')).toMatchObject([
      { source: 'drift', severity: 'high', file: sandbox.path('logs/15.jsonl') },
    ]);
    expect(await patternsIn(sandbox)).toMatchObject([{ title: 'Failed assertion: tested', count: 15 }]);
  });

  it.each(['entry', 'session'])(
    'is erased from disk when the %s is forgotten, and a rescan does not restore it',
    async (what) => {
      const sandbox = new Sandbox();
      const log = taskLog('first', -5, ['No, never use zebrafish, that is wrong.']);
      saveLog(sandbox, log);
      saveCorrections(sandbox, [PNPM_CORRECTIONS[0]]);
      const [{ id }] = await entriesIn(sandbox, 'zebrafish');
      await forget(what === 'entry' ? id.slice(0, 8) : log.sessionId, sandbox.options);
      const traces = () =>
        readdirSync(sandbox.path('data'), { recursive: true, encoding: 'utf8' })
          .map((name) => sandbox.path(`data/${name}`))
          .filter((path) => statSync(path).isFile() && readFileSync(path).includes('zebrafish'));
      expect(traces()).toEqual([]);
      saveLog(sandbox, log.user('Thanks').say('Welcome.'));
      expect(await entriesIn(sandbox)).toMatchObject([{ text: PNPM_CORRECTIONS[0] }]);
      expect(traces()).toEqual([]);
      await forget(what === 'entry' ? id : log.sessionId, { ...sandbox.options, undo: true });
      expect(await entriesIn(sandbox, 'zebrafish')).toMatchObject([{ id }]);
    },
  );
});

describe('ratings and reflections', () => {
  it('shows average ratings in the health report, and records a low rating as a failure entry', async () => {
    const sandbox = new Sandbox();
    const log = taskLog('now', -0.01, [], { cwd: sandbox.folder });
    saveLog(sandbox, log);
    expect((await sandbox.obs(['rate', '9'])).stdout).toContain(`Rated session ${log.sessionId.slice(0, 8)} 9 of 10.`);
    const low = await rate(2, 'leaked password=hunter2x9', sandbox.options);
    expect(low.averages).toMatchObject({ day: { count: 2, average: 5.5 }, week: { count: 2 }, month: { count: 2 } });
    expect(await entriesIn(sandbox)).toMatchObject([
      { source: 'rating', severity: 'high', text: 'Rated 2 of 10: leaked password=[redacted]', line: 1 },
    ]);
    expect((await sandbox.obs(['health-report'])).stdout).toMatch(/Your rating, out of 10 +5.5 \(2 ratings\)/);
    expect((await sandbox.report({ until: dateFromNow(3) })).ratings).toMatchObject({
      day: { average: null },
      week: { average: 5.5 },
      periods: [{ count: 2 }],
    });
    await forget(low.rating.id, sandbox.options);
    expect((await rate(7, '', sandbox.options)).averages.day.average).toBe(8);
  });

  it.each(['0', '11', '7.5', 'good'])('rejects the rating %s', async (value) => {
    expect(await new Sandbox().obs(['rate', value])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('from 1 to 10'),
    });
  });

  it('records reflections from concurrent processes, and groups them across sessions', async () => {
    const sandbox = new Sandbox();
    const results = await Promise.all(
      [1, 2, 3, 4].map((at) => sandbox.obsProcess(['agent', 'reflect', `slip ${at}`, '--cause', 'haste'])),
    );
    expect(results.map(({ status }) => status)).toEqual([0, 0, 0, 0]);
    expect((await runJson(sandbox, ['agent', 'reflect'])).entries).toHaveLength(4);
    expect(await patternsIn(sandbox)).toEqual([]);
    for (const [at, what] of [
      'Edited the generated protobuf stubs',
      'I edited generated protobuf stubs by hand',
    ].entries())
      await reflect(what, {
        ...sandbox.options,
        cause: `reason ${'xy'[at]}`,
        session: saveLog(sandbox, taskLog(what, -at - 1)),
      });
    expect(await patternsIn(sandbox)).toMatchObject([{ sources: ['reflection'], sessions: 2 }]);
    await expect(reflect(' ', sandbox.options)).rejects.toThrow('say what went wrong');
  });
});

it('a damaged user.db also stops obs score, because it lists the forgotten sessions', async () => {
  const sandbox = new Sandbox();
  const [path] = saveCorrections(sandbox, PNPM_CORRECTIONS);
  sandbox.write('data/user.db', 'not a database, and long enough to have a header');
  expect(await sandbox.obs(['failures', 'list'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('recorded failures'),
  });
  expect(await sandbox.obs(['score', path, '--no-store', '--profile', 'reference'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('user.db'),
  });
});
