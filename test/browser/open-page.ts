import { pathToFileURL } from 'node:url';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';
import { ClaudeLog } from '../support/claude-log.ts';
import { HISTORY_FLAGS, timeOnDay } from '../support/history.ts';
import { writeDecliningHistory } from '../support/page.ts';
import { Sandbox } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';
import { launchBrowser } from './launch.ts';

export const PHONE = { viewport: { width: 390, height: 740 }, hasTouch: true };

let browser: Browser;
beforeAll(async () => {
  browser = await launchBrowser();
});
afterAll(() => browser?.close());

/** Fails the test on any page error, and on any request other than to the page itself or its server. */
export async function open(url: string, options: BrowserContextOptions = {}, allowConsoleOutput = false) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => allowConsoleOutput || problems.push(message.text()));
  page.on('dialog', (dialog) => problems.push(dialog.message()));
  page.on('request', (request) => request.url().startsWith(url.split(/[?#]/)[0]) || problems.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  await page.locator('main h1').waitFor({ state: 'attached' });
  return page;
}

export async function fileUrl(sandbox: Sandbox, flags = HISTORY_FLAGS): Promise<string> {
  expect((await sandbox.obs(['health-report', ...flags, '--html', 'report.html'])).status).toBe(0);
  return pathToFileURL(sandbox.path('report.html')).href;
}

export const serverUrl = async (sandbox: Sandbox, flags = HISTORY_FLAGS) => (await startServer(sandbox, flags)).url;

export const SOURCES = [
  ['a file', fileUrl],
  ['a server', serverUrl],
] as const;

export const REQUEST = `Write a script that tests the checkout:\n\n  - it pays\n  - it refunds\n${'Keep the steps apart. '.repeat(40)}Then restore the shadow branch.`;
export const COMPLAINT = 'No, that is wrong. The refund still fails, so fix it by tomorrow.';

/** A session that went badly. It has one task, which is several screens long. */
export function disputedSession(): ClaudeLog {
  const log = new ClaudeLog('disputed', timeOnDay(60)).user(REQUEST).read('pay.ts').read('refund.ts').edit('check.sh');
  for (let run = 0; run < 12; run++)
    log.bash('npm test', `AssertionError: refund ${run} is 0`, { failed: true }).edit('refund.ts');
  log.bash('go test ./... 2>&1 | tail -1', 'refund.go:12').say('The script is ready. All tests pass.');
  return log.user(COMPLAINT).say('Sorry, I see.');
}

export function sessionOfTasks(count: number): ClaudeLog {
  const log = new ClaudeLog('many tasks', timeOnDay(61, 0));
  const subjects = ['a dark theme', 'paging', 'a CSV export', 'a sitemap', 'rate limits', 'a coupon field'];
  for (let at = 0; at < count; at++) {
    log.wait(6000).user(`New task: add ${subjects[at % subjects.length]} to site ${at + 1}`);
    log
      .edit(`site-${at}/index.ts`)
      .test(true)
      .bash('git commit -am Add')
      .say(`It is added to site ${at + 1}.`);
  }
  return log;
}

/** Has 63 sessions, and one more for each log. */
export function withHistory(...logs: ClaudeLog[]): Sandbox {
  const sandbox = new Sandbox();
  writeDecliningHistory(sandbox);
  for (const log of logs) sandbox.write(`logs/${log.sessionId}.jsonl`, log);
  return sandbox;
}

export const textOf = (page: Page, selector: string) => page.locator(selector).first().textContent();
export const expectText = (page: Page, selector: string) => expect.poll(() => textOf(page, selector));
export const scrollOf = (page: Page) => page.evaluate<number>('Math.round(scrollY)');
export const goTo = (page: Page, state: string) => page.evaluate((hash) => location.assign(hash), `#?${state}`);

/** True if the element starts on the screen. */
export const isInSight = (page: Page, selector: string) =>
  page
    .locator(selector)
    .first()
    .evaluate((node) => node.getBoundingClientRect().top >= 0 && node.getBoundingClientRect().top < innerHeight - 20);
