import { expect, it } from 'vitest';
import { MIGRATION_CORRECTIONS, PNPM_CORRECTIONS, taskLog } from '../../support/corrections.ts';
import { timeOnDay, writeDays, writeSessionsOfDay } from '../../support/history.ts';
import { CAMPSITE, Sandbox } from '../../support/sandbox.ts';
import { runSuggestions, splitInShell } from '../../support/suggestions.ts';

const STATISTICS_REGEX = /R²|slope|p-value|conformance|novelty|█|per month|target|\bverified/i;
const UNTIL = ['--until', timeOnDay(59).slice(0, 10)];

/** Every part of the report has more than it can show, and the names are long. */
function withCrowdedHistory(): Sandbox {
  const sandbox = new Sandbox();
  const long = (name: string) => `${name}-with-a-name-that-is-much-longer-than-anyone-needs`;
  for (let day = 0; day < 60; day++)
    for (const project of [0, 1, 2, 3])
      writeSessionsOfDay(sandbox, day, 1, {
        cwd: `/srv/${long(`project${project}`)}`,
        model: long(day < 47 ? 'old' : 'new'),
        ...(day >= 47 && { work: project % 2 ? 'bad' : 'unchecked', pushback: true, tokens: 9000 * (1 + project) }),
      });
  sandbox.write(
    'logs/torn.jsonl',
    `${taskLog('torn', 0)
      .toString()
      .replaceAll(/\d{4}-\d\d-\d\d/g, UNTIL[1])}not json\n{"type":"novel"}\n`,
  );
  return sandbox;
}

it.each([[[]], [['--days', '7']], [['--days', '365']], [['--markdown']]])('fits in 50 lines with %j', async (flags) => {
  const { stdout } = await withCrowdedHistory().obs(['health-report', 'logs', ...UNTIL, ...flags]);
  expect(stdout.trimEnd().split('\n').length).toBeLessThanOrEqual(50);
  expect(stdout).toMatch(/Worse:.*Trend.*Drift.*Commonest faults.*Worth reading.*What to change/s);
  expect(stdout).not.toMatch(STATISTICS_REGEX);
});

it('keeps the statistics and undecided rows for --verbose', async () => {
  const args = ['health-report', CAMPSITE, '--until', '2026-04-05'];
  const [short, long] = [await new Sandbox().obs(args), await new Sandbox().obs([...args, '--verbose'])];
  for (const detail of ['R²', '█', 'Too early to tell for atlas-3-lite'])
    expect([short.stdout.includes(detail), long.stdout.includes(detail)]).toEqual([false, true]);
  expect(short.stdout).not.toMatch(/project +campsite|agent +claude-code/);
});

it('names a target only if the user set one', async () => {
  const sandbox = new Sandbox();
  sandbox.write('obs.config.json', '{"target": 0.9}');
  const { stdout } = await sandbox.obs(['health-report', CAMPSITE, '--until', '2026-04-05']);
  expect(stdout).toContain('Fitness 0.69, below the target of 0.90.');
});

it('has one kind of week, which ends on the last day', async () => {
  const sandbox = new Sandbox();
  writeDays(sandbox, 40, (at) => ({ work: at % 3 ? 'good' : 'bad' }));
  const { periods, recent } = await sandbox.report({ paths: ['logs'], until: '2026-04-08' });
  expect(periods.map(({ start, until }) => `${start} ${until}`)).toEqual([
    '2026-03-10 2026-03-11',
    '2026-03-12 2026-03-18',
    '2026-03-19 2026-03-25',
    '2026-03-26 2026-04-01',
    '2026-04-02 2026-04-08',
  ]);
  expect(periods.at(-1)).toMatchObject({
    start: recent.week.from,
    avg_fitness: expect.closeTo(recent.week.avg_fitness, 4),
  });
});

it('gives no monthly slope for less than a month of sessions', async () => {
  const sandbox = new Sandbox();
  writeDays(sandbox, 20, (at) => ({ work: at < 10 ? 'good' : 'bad' }));
  expect((await sandbox.report({ paths: ['logs'] })).health_trend).toMatchObject({
    status: 'degrading',
    slope_per_month: null,
  });
});

it.skipIf(process.platform === 'win32').each([[[]], [['--verbose']]])(
  'suggests commands that run, with its paths, filters and dates, with %j',
  async (flags) => {
    const sandbox = new Sandbox();
    for (let day = -40; day < 0; day++) {
      const feedback = day >= -12 ? [[...PNPM_CORRECTIONS, ...MIGRATION_CORRECTIONS][-day % 8]] : [];
      sandbox.write(`Ann's logs/${-day}.jsonl`, taskLog(`part ${day}`, day, feedback));
    }
    const chosen = [
      "Ann's logs",
      '--project',
      'shop',
      '--agent',
      'claude-code',
      '--until',
      new Date().toISOString().slice(0, 10),
    ];
    const commands = await runSuggestions(sandbox, ['health-report', ...chosen, ...flags]);
    expect(commands.map((each) => each.split(' ')[1])).toEqual(
      expect.arrayContaining(['receipt', 'compare', 'suggest']),
    );
    for (const command of commands)
      expect(splitInShell(command)).toEqual(expect.arrayContaining(command.startsWith('obs receipt') ? [] : chosen));
  },
);
