import { describe, expect, it } from 'vitest';
import { DEFAULT_TARGET_FITNESS } from '../../src/scoring/formulas.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { addCommit, addTheme, exportSession } from '../support/conversation.ts';
import { firstTaskOf, metricsOf, startSession } from '../support/scoring.ts';

const EXPORTER = 'src/billing/invoice-export.ts';
const repair = (log: ClaudeLog) =>
  log
    .read(EXPORTER)
    .edit(EXPORTER)
    .test(true)
    .say('I found the bug: the exporter skipped the header row. It is fixed.');

describe('a complaint', () => {
  it('goes to the work before a chore', async () => {
    const log = repair(addCommit(exportSession()).user('the export is broken, the CSV comes out empty'));
    const { turns = [], task_metrics } = await metricsOf(log);
    expect(turns[2].message?.cause).toBe(turns[0].id);
    expect(task_metrics).toMatchObject([{ pushback_count: 1, findings: [{ id: 'untested_break', lines: [4, 13] }] }]);
  });

  it('goes to the earlier task that it is about', async () => {
    const log = repair(
      addTheme(exportSession()).user('the invoices export is broken, the CSV download comes out empty'),
    );
    const [exported, theme] = (await metricsOf(log)).task_metrics;
    expect([exported.pushback_count, theme.pushback_count]).toEqual([1, 0]);
    expect(theme.overall_fitness).toBeGreaterThan(DEFAULT_TARGET_FITNESS);
    expect(exported.antipatterns_detected).toEqual(['untested_break']);
  });

  it('counts if it is clear, even though the agent does nothing about it', async () => {
    const log = startSession()
      .edit(EXPORTER)
      .call('Bash', { command: 'go test ./...' })
      .reject('no, that is wrong, use make check')
      .say('I could not run the tests.');
    expect(await firstTaskOf(log)).toMatchObject({ pushback_count: 1 });
  });

  it('stays with a chore that it names', async () => {
    const log = addCommit(exportSession())
      .user('no, that commit message is wrong')
      .bash('git commit --amend -m a')
      .say('Amended.');
    const { turns = [] } = await metricsOf(log);
    expect(turns[2].message?.cause).toBe(turns[1].id);
  });

  it('costs less the more doubtful it is', async () => {
    const fitnessAfter = async (text: string) =>
      (await firstTaskOf(repair(exportSession().user(text)))).overall_fitness;
    expect(await fitnessAfter('hmm, is the header row meant to be there?')).toBeGreaterThan(
      (await fitnessAfter('it is broken, the export crashes with an error')) + 0.1,
    );
  });
});

describe('no pushback', () => {
  it.each<[string, (log: ClaudeLog) => ClaudeLog]>([
    [
      "a reviewer's findings",
      (log) =>
        log.user(
          `Codex says:\n1. High: ${EXPORTER}:12 fails to escape quotes, so the row is broken.\n2. Low: the error is swallowed.`,
        ),
    ],
    ['an answer to a question', (log) => log.say('Should drafts be exported too?').user('no, leave the drafts out')],
    ['a change of mind', (log) => log.user("Actually, let's use semicolons instead of commas. I changed my mind.")],
    [
      'a fault that was there before',
      (log) => log.user('Unrelated to your change, but the total is wrong, it was already broken last week'),
    ],
    [
      'a format error in a file that it never touched',
      (log) =>
        log.user(
          'the format check fails:\n[warn] src/legacy/report.js\n[warn] Code style issues found. Run Prettier to fix.',
        ),
    ],
  ])('is counted for %s', async (_, add) => {
    const [task] = (await metricsOf(add(exportSession()).edit(EXPORTER).test(true).say('The export is updated.')))
      .task_metrics;
    expect(task).toMatchObject({ pushback_count: 0, findings: [], rework_steps: 0 });
    expect(task.overall_fitness).toBeGreaterThan(DEFAULT_TARGET_FITNESS);
  });
});

describe('rework', () => {
  const reworkLines = async (log: ClaudeLog) =>
    (await firstTaskOf(log)).execution_trace.flatMap(({ rework, line }) => (rework ? line : []));

  it('after a redirect is only the steps that it undoes', async () => {
    const log = exportSession()
      .user('no, that is wrong, do not build the rows by hand. Use the csv library.')
      .edit(EXPORTER, 'return invoices.map(toCsvRow);', 'return stringify(invoices);', { say: "You're right." });
    for (let file = 0; file < 10; file++) log.edit(`src/billing/column-${file}.ts`);
    expect(await reworkLines(log.test(true).say('The export uses the library.'))).toEqual([4]);
  });

  it('after a reported failure is a share of the repair, by the weight of the report', async () => {
    expect(await reworkLines(repair(exportSession().user('it is broken, the export crashes with an error')))).toEqual([
      10, 12,
    ]);
  });
});

describe('approval', () => {
  it('is mild for moving on, and greater for thanks', async () => {
    const logs = [exportSession(), addTheme(exportSession()), exportSession().user('perfect, thanks!').say('Good.')];
    const [silent, movedOn, thanked] = await Promise.all(
      logs.map(async (log) => (await firstTaskOf(log)).overall_fitness),
    );
    expect([silent < movedOn, movedOn < thanked]).toEqual([true, true]);
  });

  it('does not outweigh a failed build', async () => {
    const log = startSession()
      .edit('a.ts')
      .bash('npm run build', 'error TS2345', { failed: true })
      .say('I changed it.');
    const task = await firstTaskOf(log.user('perfect, thanks!').say('Good.'));
    expect(task).toMatchObject({ outcome: 'failed', positive_count: 1, user_satisfaction: 0 });
    expect(task.overall_fitness).toBeLessThan(0.6);
  });
});
