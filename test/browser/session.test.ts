import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { HISTORY_FLAGS } from '../support/history.ts';
import {
  COMPLAINT,
  disputedSession,
  expectText,
  fileUrl,
  goTo,
  isInSight,
  open,
  PHONE,
  REQUEST,
  SOURCES,
  scrollOf,
  sessionOfTasks,
  textOf,
  withHistory,
} from './open-page.ts';

const ID = disputedSession().sessionId.slice(0, 8);

describe.each(SOURCES)('a session, loaded from %s', (_, urlOf) => {
  it('shows the whole request, each error, the claim and the complaint in order, without the transcript', async () => {
    const sandbox = withHistory(disputedSession());
    await sandbox.score(['logs']);
    rmSync(sandbox.path('logs'), { recursive: true });
    const page = await open(`${await urlOf(sandbox, HISTORY_FLAGS.slice(1))}#?session=${ID}`);
    expect(await textOf(page, '.work-verdict')).toMatch(/^Went badly/);
    expect(await page.locator('.message .text').first().innerText()).toBe(REQUEST);
    const text = await textOf(page, '.conversation');
    const parts = ['3 steps: read', 'AssertionError: refund 0 is 0', 'refund 11 is 0', 'All tests pass.', COMPLAINT];
    expect(parts.filter((part) => text.includes(part)).sort((a, b) => text.indexOf(a) - text.indexOf(b))).toEqual(
      parts,
    );
    expect(await page.locator('.step', { hasText: '| tail' }).locator('.status').textContent()).toBe(
      'result not known',
    );
  });

  it('opens at its top, and Back returns to where the list was', async () => {
    const page = await open(`${await urlOf(withHistory(disputedSession()))}#?view=sessions`);
    await page.locator('a.title').first().click();
    await page.locator('.notes').scrollIntoViewIfNeeded();
    expect(await scrollOf(page)).toBeGreaterThan(500);
    await page.goBack();
    await page.locator('a.title').last().scrollIntoViewIfNeeded();
    const scroll = await scrollOf(page);
    await page.locator('a.title').last().click();
    await page.locator('.session').waitFor();
    expect([scroll > 0, await scrollOf(page)]).toEqual([true, 0]);
    await page.goBack();
    await expect.poll(() => scrollOf(page)).toBe(scroll);
  });

  it('changes what is shown with every press of Back', async () => {
    const page = await open(`${await urlOf(withHistory())}#?view=sessions`);
    for (const at of [0, 1, 2]) {
      await page.locator('a.title').nth(at).click();
      await page.getByRole('link', { name: 'Back to the list' }).click();
      await page.locator('.list').waitFor();
    }
    for (const view of ['.session', '.list', '.session']) {
      await page.goBack();
      await expect.poll(() => page.locator(view).count()).toBe(1);
    }
  });

  it('has an address for each task, and for the sections that are open', async () => {
    const log = sessionOfTasks(12);
    const page = await open(`${await urlOf(withHistory(log))}#?session=${log.sessionId}`);
    await page.locator('.index a').last().click();
    await page.locator('.target .arithmetic summary').click();
    const other = await open(page.url());
    expect([await textOf(other, '.target h2'), await isInSight(other, '.target')]).toEqual(['Task 12 of 12', true]);
    expect(await textOf(other, '.target .arithmetic')).toContain('weighted sum');
  });

  it('opens from a link with a filter that has no work, or with parameters before the #', async () => {
    const url = await urlOf(withHistory(disputedSession()));
    const query = `${url.includes('?') ? '&' : '?'}utm_source=x&project=blog`;
    const page = await open(`${url}${query}#?agent=codex&days=7&session=${ID}`);
    expect(await textOf(page, '.session-head')).toContain(`Session ${ID}`);
    await page.getByRole('link', { name: '← Overview' }).click();
    await expectText(page, '.toolbar').toContain('project blog');
  });

  it('is replaced by an error in sight if the id changes to an unknown one', async () => {
    const page = await open(`${await urlOf(withHistory(disputedSession()))}#?session=${ID}&line=50`, {}, true);
    await goTo(page, 'session=ffffffff');
    await expectText(page, '[role=alert]').toContain('Could not load session ffffffff');
    expect([await isInSight(page, '[role=alert]'), await page.locator('.session').count()]).toEqual([true, 0]);
  });

  it('under --no-text says that messages are hidden, and offers no label', async () => {
    const url = await urlOf(withHistory(disputedSession()), [...HISTORY_FLAGS, '--no-text']);
    const page = await open(`${url}#?session=${ID}`);
    expect(await textOf(page, '.message')).toContain('Hidden');
    expect(await textOf(page, 'main')).not.toMatch(/refund|checkout|Correct this/);
  });
});

describe('a session', () => {
  it('on a phone has one scroll, and names the unit of each figure', async () => {
    const page = await open(`${await fileUrl(withHistory(disputedSession()))}#?session=${ID}`, PHONE);
    const scrolling = await page
      .locator('main *')
      .evaluateAll(
        (all) =>
          all.filter(
            (node) => /auto|scroll/.test(getComputedStyle(node).overflowY) && node.scrollHeight > node.clientHeight,
          ).length,
      );
    expect([scrolling, await textOf(page, '.step p')]).toEqual([0, 'Bash failed · 1.0s, 500 tokens']);
  });

  it('lets text be selected by a drag that ends outside it', async () => {
    const page = await open(`${await fileUrl(withHistory(disputedSession()))}#?session=${ID}`);
    const { x, y } = await page.locator('.message .text').first().boundingBox();
    await page.mouse.move(x + 1, y + 8);
    await page.mouse.down();
    await page.mouse.move(1270, y + 8, { steps: 4 });
    await page.mouse.up();
    expect(await page.evaluate('String(getSelection())')).toContain('a script that tests the checkout');
  });

  it('shows an error if the HTML file is truncated', async () => {
    const sandbox = withHistory();
    const [url, path] = [await fileUrl(sandbox), sandbox.path('report.html')];
    writeFileSync(path, readFileSync(path, 'utf8').split('<script type="application/gzip"')[0]);
    const page = await open(url);
    await page.locator('a.title').first().click();
    await expectText(page, '[role=alert]').toContain('is truncated');
  });
});
