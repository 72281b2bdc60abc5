import type { Page } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { searchSessions } from '../../src/index.ts';
import { writeStoredCopies } from '../benchmark/copies.ts';
import { ClaudeLog } from '../support/claude-log.ts';
import { HISTORY_FLAGS, HISTORY_WINDOW, timeOnDay } from '../support/history.ts';
import {
  disputedSession,
  expectText,
  fileUrl,
  goTo,
  isInSight,
  open,
  PHONE,
  SOURCES,
  textOf,
  withHistory,
} from './open-page.ts';

const scoresOn = async (page: Page) => (await page.locator('.sessions td.score').allTextContents()).map(Number);
const titlesOn = (page: Page) => page.locator('a.title').allTextContents();

async function search(page: Page, words: string) {
  await page.getByRole('searchbox').fill(words);
  await expectText(page, 'h1').toContain(words.replaceAll('"', ''));
}

describe.each(SOURCES)('the list of sessions, loaded from %s', (_, urlOf) => {
  it('finds the same sessions as the command, in the same order', async () => {
    const log = disputedSession();
    const sandbox = withHistory(
      log,
      new ClaudeLog('ja', timeOnDay(3)).user('購物車の合計を直して').say('直しました。'),
    );
    const page = await open(await urlOf(sandbox));
    for (const [words, count] of [
      ['tomorrow', 1],
      ['shadow branch', 1],
      ['"still does not"', 6],
      ['wrong', 7],
      ['AssertionErr', 1],
      ['合計', 1],
      [log.sessionId, 1],
      ['claude', 0],
    ] as const) {
      await search(page, words);
      const { matches } = await searchSessions(words, { ...sandbox.options, ...HISTORY_WINDOW });
      const keys = [...new Set(matches.map(({ session_key }) => `row-${session_key}`))];
      const ids = await page.locator('a.title').evaluateAll((all) => all.map(({ id }) => id));
      expect([words, ids.length, ids]).toEqual([words, count, keys]);
    }
  });

  it('opens a match at its message, with the words marked', async () => {
    const page = await open(await urlOf(withHistory(disputedSession())));
    await search(page, 'tomorr');
    await page.locator('a.match').click();
    await expectText(page, '.target mark').toBe('tomorrow');
    expect(await isInSight(page, '.target')).toBe(true);
  });

  it('keeps a search and its order after a reload, and when a project is chosen', async () => {
    const page = await open(await urlOf(withHistory()));
    await search(page, 'wrong');
    await page.click('#sort-fitness');
    await expectText(page, 'th[aria-sort=ascending]').toBe('Fitness');
    const scores = await scoresOn(page);
    expect([scores.length, scores]).toEqual([6, scores.toSorted()]);
    await page.reload();
    await expect.poll(() => scoresOn(page)).toEqual(scores);
    await page.selectOption('#project', 'blog');
    await expectText(page, '.count').toContain('2 sessions');
    expect([await page.getByRole('searchbox').inputValue(), await textOf(page, 'th[aria-sort]')]).toEqual([
      'wrong',
      'Fitness',
    ]);
  });

  it('works with the keyboard alone, from a search to a session and back', async () => {
    const page = await open(await urlOf(withHistory(disputedSession())));
    for (let count = 0; count < 4; count++) await page.keyboard.press('Tab');
    await page.keyboard.type('shadow\n');
    await expectText(page, '.count').toContain('1 session');
    const focused = () => page.evaluate<string>('document.activeElement.className');
    for (let count = 0; count < 25 && (await focused()) !== 'title'; count++) await page.keyboard.press('Tab');
    await page.keyboard.press('Enter');
    await expect.poll(focused).toContain('target');
    await page.goBack();
    await expect.poll(focused).toBe('title');
  });
});

describe('the list of sessions', () => {
  it('gives plans and sessions that start with an attachment titles that differ', async () => {
    const plans = ['Add paging', 'Drop the cache'].map((name, at) =>
      new ClaudeLog(name, timeOnDay(70 + at))
        .user(`Implement the following plan:\n\n# ${name}\n\n## Context\nMore.`)
        .say('Done.'),
    );
    const image = new ClaudeLog('image', timeOnDay(72)).user([{ type: 'image', source: {} }]).say('What about it?');
    const page = await open(await fileUrl(withHistory(...plans, image.user('The logo is too wide').say('Fixed.'))));
    expect((await titlesOn(page)).slice(0, 3)).toEqual([
      'The logo is too wide',
      'Plan: Drop the cache',
      'Plan: Add paging',
    ]);
  });

  it('on a phone shows the first new row after Next, and can be sorted', async () => {
    const page = await open(`${await fileUrl(withHistory())}#?view=sessions`, PHONE);
    await page.getByRole('link', { name: 'Next' }).click();
    await expectText(page, '.pager span').toBe('26–50 of 63');
    expect(await isInSight(page, 'a.title')).toBe(true);
    await page.selectOption('#order', 'Lowest fitness');
    await expectText(page, '.pager span').toBe('1–25 of 63');
    const scores = await scoresOn(page);
    expect(scores).toEqual(scores.toSorted());
  });

  it('paginates 5,000 sessions, and can open the oldest', async () => {
    const sandbox = withHistory();
    await sandbox.score(['logs']);
    writeStoredCopies(sandbox.path('data/metrics'), sandbox.path('many'), 5000, 100, Date.parse(timeOnDay(110)));
    const page = await open(await fileUrl(sandbox, ['many', ...HISTORY_FLAGS.slice(1)]));
    await goTo(page, 'view=sessions&page=2');
    await expectText(page, '.pager span').toBe('26–50 of 5,000');
    expect(await page.locator('*').count()).toBeLessThan(2000);
    await page.click('#sort-time');
    await expectText(page, 'th[aria-sort=ascending]').toBe('Started');
    await page.locator('a.title').first().click();
    await expectText(page, '.session-head').toContain('2026-03-12');
  });
});
