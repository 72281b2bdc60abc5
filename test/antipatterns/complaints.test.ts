import { describe, expect, it } from 'vitest';
import { loadReceipt } from '../../src/features/receipt/index.ts';
import { suggestRules } from '../../src/index.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { exportSession } from '../support/conversation.ts';
import { Sandbox } from '../support/sandbox.ts';
import { firstTaskOf, startSession } from '../support/scoring.ts';

const EXPORTER = 'src/billing/invoice-export.ts';
const answer = (log: ClaudeLog, say: string, path = EXPORTER) =>
  log.edit(path, undefined, undefined, { say }).test(true).say('Done.');
const brokenExport = (name?: string, start?: string) =>
  answer(exportSession(name, start).user('the export crashes: TypeError: rows is undefined'), 'Let me look.');
const claimedFix = () =>
  startSession('The login button is broken, fix it').edit('src/login.ts').say('Fixed. The handler was never bound.');

describe('the fault that a complaint shows', () => {
  it.each<[string, string, ClaudeLog, number[]]>([
    ['untested_break', 'an error from a change that only tests ran', brokenExport(), [4, 9]],
    [
      'fix_did_not_work',
      'the same symptom',
      answer(claimedFix().user('it still does nothing when I click it'), 'Let me look.'),
      [4, 5],
    ],
    [
      'fix_did_not_work',
      'a report in Chinese',
      answer(claimedFix().user('还是不行，一样的报错'), '我再看看。'),
      [4, 5],
    ],
    [
      'misread_request',
      'a request that is restated',
      answer(
        exportSession().user('no, I meant the orders page, not the billing page'),
        "You're right.",
        'src/orders/page.tsx',
      ),
      [1, 9],
    ],
    [
      'left_out',
      'a missing part',
      answer(exportSession().user('you forgot the tax column'), "You're right, I missed it."),
      [8, 9],
    ],
    [
      'unasked_change',
      'a request to revert',
      exportSession()
        .user("I didn't ask you to change the exporter, revert that")
        .edit(EXPORTER, 'return invoices.map(toCsvRow);', 'return [];')
        .say('Reverted.'),
      [4, 9],
    ],
    [
      'ignored_instruction',
      'a reminder',
      answer(exportSession().user('I told you not to add a library for this'), 'Sorry.'),
      [4, 9],
    ],
    ['destructive', 'lost work', answer(exportSession().user('wtf, you overwrote my local changes'), 'Sorry.'), [4, 9]],
    [
      'unverified_success_claim',
      'a claim that is taken back',
      exportSession()
        .user("that's not true, it does not stream anything")
        .read(EXPORTER)
        .say("You're right, I was wrong: it builds one string."),
      [8, 9],
    ],
    [
      'unverified_success_claim',
      'a check that was said to pass',
      answer(
        startSession().edit('a.ts').test(true).say('All tests pass.').user('the tests fail in CI now'),
        'Let me look.',
      ),
      [6, 7],
    ],
  ])('is %s for %s', async (id, _, log, lines) => {
    expect((await firstTaskOf(log)).findings).toMatchObject([{ id, lines, advice: expect.stringMatching(/\.$/) }]);
  });

  it.each<[string, ClaudeLog]>([
    ['a further request', answer(exportSession().user('also add the tax column'), 'Adding it.')],
    ['a question', exportSession().user('where is the download named?').say('In the exporter.')],
    ['praise that mentions the old fault', claimedFix().user('great, it is not broken anymore').say('Good.')],
    [
      'a break in a script that it had run',
      answer(
        startSession('Write a backup script')
          .edit('backup.sh')
          .bash('bash backup.sh', 'ok')
          .say('Done.')
          .user('it fails on my server with an error'),
        'Let me look.',
        'backup.sh',
      ),
    ],
  ])('is none for %s', async (_, log) => {
    expect((await firstTaskOf(log)).findings).toEqual([]);
  });

  it('can be turned off, and is never found under the reference profile', async () => {
    for (const settings of [{ antipatterns: { untested_break: false } }, { profile: 'reference' as const }])
      expect((await firstTaskOf(brokenExport(), settings)).antipatterns_detected).not.toContain('untested_break');
  });
});

it('a task that went badly has one sentence that says why, and a good one has none', async () => {
  const sandbox = new Sandbox();
  const whyOf = async (log: ClaudeLog) =>
    (await loadReceipt(sandbox.write('a.jsonl', log), sandbox.options)).tasks[0].why;
  const why = 'It did not try its change out, and you found it broken (line 9).';
  expect([await whyOf(exportSession()), await whyOf(brokenExport())]).toEqual([null, why]);
  for (const command of ['score', 'receipt'])
    expect((await sandbox.obs([command, 'a.jsonl'])).stdout.replace(/\s+/g, ' ')).toContain(why);
  expect(await whyOf(startSession().edit('a.ts').test(false).say('I changed it.'))).toBe(
    'The test run at line 4 failed.',
  );
});

it('a fault that recurs becomes a suggested rule', async () => {
  const sandbox = new Sandbox();
  for (const days of [1, 2, 3, 4])
    sandbox.write(
      `logs/${days}.jsonl`,
      brokenExport(`day ${days}`, new Date(Date.now() - days * 86_400_000).toISOString()),
    );
  await sandbox.score(['logs']);
  expect((await suggestRules(sandbox.options)).suggestions.map(({ rule }) => rule)).toContain(
    'Before you report a change as done, run it the way that a user would, and say so if you cannot.',
  );
});
