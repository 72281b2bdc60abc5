import { describe, expect, it } from 'vitest';
import { total } from '../../src/base/numbers.ts';
import { findBlameSigns } from '../../src/signals/blame-signs.ts';
import { readMessage } from '../../src/signals/message-reading.ts';
import { isPushback, pushbackProbability, type SignalVerdict } from '../../src/signals/signal.ts';
import { syntheticMessages } from '../evaluation/synthetic-messages.ts';
import { Sandbox } from '../support/sandbox.ts';
import { engineFor } from '../support/scoring.ts';

const REVIEWS = [
  'Reviewer feedback:\n1. High: the token is compared with ==, which leaks timing (auth.py:31).\n2. Low: the docstring is wrong.',
  '[P1] Off-by-one in the window calculation (stats/window.ts:44). The last sample is dropped, so averages are incorrect.',
  'Race condition in upload handler\n\nHigh Severity\n\nTwo uploads with the same name overwrite each other.',
  'there are new comments on the pull request, please address them',
];

async function classify(text: string, previousReply = 'Done.'): Promise<SignalVerdict> {
  const { classifier } = await engineFor().modelsFor();
  return (await classifier.classify([{ text, first: false, previousReply }]))[0];
}

describe('roles', () => {
  it.each([
    ...REVIEWS.map((text) => [text, 'review']),
    ['from now on, run the linter before every commit', 'standing'],
    ['we use pnpm in this repo, never npm', 'standing'],
    ["don't commit until I tell you to", 'standing'],
    ["add to CLAUDE.md that we don't use mocks", 'standing'],
    ['great, commit this and open a pull request', 'wrap-up'],
    ['push it to origin please', 'wrap-up'],
    ['write a summary of the changes for the PR', 'wrap-up'],
    ['提交并推送', 'wrap-up'],
    ['fix the bug, then commit', 'none'],
    ['commit failed with this error: pre-commit hook exited 1', 'none'],
    ["what's in the last commit?", 'none'],
    ['revert the last commit', 'none'],
    ['add push notifications', 'none'],
    ['add comments to the parser', 'none'],
    ['review my changes and list any problems', 'none'],
  ])('%j has the role %s', async (text, role) => {
    const verdict = await classify(text);
    expect(verdict.role).toBe(role);
    expect(total(Object.values(verdict.roleProbabilities))).toBeCloseTo(1, 9);
  });

  it('never calls pushback a wrap-up', async () => {
    const { classifier } = await engineFor().modelsFor();
    const verdicts = await classifier.classify(syntheticMessages().filter(({ text }) => /commit|push/.test(text)));
    expect(verdicts.filter(({ signal, role }) => isPushback(signal) && role === 'wrap-up')).toEqual([]);
  });

  it('is printed by obs signals classify, unless it is none', async () => {
    const { stdout } = await new Sandbox().obs(['signals', 'classify', 'commit and push', 'add a login page']);
    expect(stdout.match(/role \S+/g)).toEqual(['role wrap-up;']);
  });
});

describe('pushback', () => {
  it.each([
    ...REVIEWS.map((text) => [text, 'Done.']),
    ['cursor bot says the migration will fail on tables with null emails. can you check', 'Done.'],
    ['from the review: "this will crash when config is missing". fix if valid', 'Done.'],
    ['no, only the web one', 'Should I also update the mobile client?'],
    ["No, it's not used anywhere, you can remove it", 'Is this used anywhere else?'],
    ["no they shouldn't", 'Should deleted users appear in the export?'],
    ['no not yet', 'Do you want me to commit this?'],
    ["actually, let's use vitest instead", 'I set it up with Jest.'],
    ['hmm, I changed my mind, make it not sticky', 'The header is now sticky.'],
    ["scratch that, we don't need the banner after all. remove it", 'I added the banner.'],
    ['unrelated to this, the login page throws a 500 when the email is empty', 'Added the filter.'],
    ['that test was already failing before your change, ignore it', 'Done.'],
  ])('is unlikely for %j after %j', async (text, previousReply) => {
    const { signal, probabilities } = await classify(text, previousReply);
    expect(isPushback(signal)).toBe(false);
    expect(pushbackProbability(probabilities)).toBeLessThan(0.35);
  });

  it.each([
    ['no, only the web one', 'I updated the web and mobile clients.'],
    ['no, same error', 'Fixed. Does it work now?'],
    ['no, the page is blank now', 'Done. Want me to commit?'],
    ['no, you changed the wrong file', 'Done. Should I add tests?'],
    ['commit failed with this error: pre-commit hook exited 1', 'Committed.'],
    ["actually that's wrong, you removed the validation", 'Done.'],
    ['it worked before your change and now it crashes', 'Done.'],
    ['you made a bunch of unrelated changes, revert them', 'Done.'],
    ["1. the button doesn't work\n2. the list is empty now\n3. you forgot the title", 'Done.'],
    ['the reviewer found the same bug again, I told you twice to fix it. this is ridiculous', 'Fixed the findings.'],
  ])('is found in %j after %j', async (text, previousReply) => {
    expect(isPushback((await classify(text, previousReply)).signal)).toBe(true);
  });
});

it.each([
  ["not caused by your change: the avatar doesn't load", true],
  ["don't tell me it was already broken, it passed until you touched it", false],
  ['that one is pre-existing, but the login broke after your change', false],
])('%j is blameless: %s', (text, isBlameless) => {
  expect(findBlameSigns(readMessage(text), 'Done.').isBlameless).toBe(isBlameless);
});

it('gives a first message the probability 1 of opening a task', async () => {
  const { classifier } = await engineFor().modelsFor();
  const [first, later] = await classifier.classify(
    [true, false].map((isFirst) => ({ text: 'yes', first: isFirst, previousReply: '' })),
  );
  expect(first.opensProbability).toBe(1);
  expect(later.opensProbability).toBeLessThan(0.3);
});
