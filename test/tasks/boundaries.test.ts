import { describe, expect, it } from 'vitest';
import type { ClaudeLog } from '../support/claude-log.ts';
import { addCommit, addTheme, EXPORT_REQUEST, exportSession, THEME_REQUEST } from '../support/conversation.ts';
import { firstTaskOf, metricsOf, startSession } from '../support/scoring.ts';

const EXPORTER = 'src/billing/invoice-export.ts';
const intentsOf = async (log: ClaudeLog) => (await metricsOf(log)).task_metrics.map((task) => task.user_intent);

const FOLLOW_UPS: [string, (log: ClaudeLog) => ClaudeLog][] = [
  ['a commit', addCommit],
  ['a pull request', (log) => log.user('looks good, open a PR').bash('gh pr create --fill').say('Opened.')],
  [
    'a side question',
    (log) =>
      log
        .user('how does the export handle commas in a customer name?')
        .say('The exporter quotes commas in each CSV row.'),
  ],
  [
    'a correction',
    (log) =>
      log
        .user('no, keep the cancelled invoices in it')
        .edit(EXPORTER)
        .test(true)
        .say('Cancelled invoices are exported too.'),
  ],
  [
    'a round of review',
    (log) =>
      log
        .user(
          `The reviewer found these:\n1. High: ${EXPORTER}:12 does not escape quotes.\n2. Low: the file name has no year.`,
        )
        .edit(EXPORTER)
        .test(true)
        .say('Quotes are escaped in the CSV, and the download has the year in its name.'),
  ],
];

describe('a task', () => {
  it.each(FOLLOW_UPS)('takes in %s, and ends at the next request', async (_, add) => {
    expect(await intentsOf(addTheme(add(exportSession())))).toEqual([EXPORT_REQUEST, THEME_REQUEST]);
  });

  it('adds up its turns', async () => {
    const { turns = [], task_metrics } = await metricsOf(
      FOLLOW_UPS.reduce((log, [, add]) => add(log), exportSession()),
    );
    const sum = (key: 'tokens_used' | 'wall_time' | 'tool_calls') =>
      turns.reduce((all, turn) => all + (turn[key] ?? 0), 0);
    expect(task_metrics).toMatchObject([
      { turn_count: 6, tokens_used: sum('tokens_used'), wall_time: sum('wall_time'), tool_calls: 9 },
    ]);
  });

  it('is split by the messages alone if the agent says almost nothing', async () => {
    const log = startSession('Add paging').say('Done.').user('Now add sorting').say('Done.');
    expect(await intentsOf(addCommit(log))).toEqual(['Add paging', 'Now add sorting']);
  });
});

describe("a task's outcome", () => {
  it.each<[string, ClaudeLog, string]>([
    ['verified work', exportSession(), 'check_passed'],
    ['a false claim', startSession().edit('a.ts').test(false).say('All tests pass.'), 'false_pass'],
    ['unchecked work', startSession().edit('a.ts').say('Done.'), 'unchecked'],
  ])('is still that of %s after a commit', async (_, log, outcome_reason) => {
    expect((await metricsOf(addCommit(log))).task_metrics).toMatchObject([{ outcome_reason }]);
  });

  it('is not lost when a later question is interrupted', async () => {
    const log = exportSession().user('why does it skip the cancelled ones?').read(EXPORTER).interrupt();
    expect((await metricsOf(log)).task_metrics).toMatchObject([{ outcome: 'verified', interruptions: 1 }]);
  });

  it('counts an edit of a CI workflow as a change that needs a check', async () => {
    const edited = () => startSession('Fix the release pipeline').edit('.github/workflows/release.yml');
    expect((await firstTaskOf(edited().say('Done.'))).outcome).toBe('unverified');
    expect((await firstTaskOf(edited().bash('actionlint').say('Done.'))).outcome).toBe('verified');
  });

  it('is not a failure if a conversation ends on a question from the agent, but is one in a script', async () => {
    const [request, question] = ['Next, add a page that lists all orders', 'Which route should it have?'];
    const brief = await metricsOf(startSession().edit('a.ts').test(true).say('Done.').user(request).say(question));
    expect(brief.task_metrics.at(-1)).toMatchObject({ outcome: 'interrupted', outcome_reason: 'unanswered_question' });
    expect((await firstTaskOf(startSession(request).say(question))).outcome_reason).toBe('not_done');
  });
});
