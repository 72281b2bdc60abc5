import { readFileSync, writeFileSync } from 'node:fs';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { writeStoredCopies } from '../benchmark/copies.ts';
import { codingSession } from '../support/agent.ts';
import { toJsonLines } from '../support/claude-log.ts';
import { HISTORY_FLAGS, HISTORY_WINDOW, timeOnDay } from '../support/history.ts';
import { writeDecliningHistory, writePrivateSessions } from '../support/page.ts';
import { Sandbox } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';
import { launchChromium } from './chromium.ts';

const PHONE = { viewport: { width: 360, height: 740 }, isMobile: true, hasTouch: true };

let browser: Browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser?.close());

/** Fails the test on any page error, and on any request other than to the page itself or its server. */
async function open(url: string, options: BrowserContextOptions = {}, allowConsoleOutput = false) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const problems: string[] = [];
  page.on('pageerror', (error) => problems.push(error.message));
  page.on('console', (message) => allowConsoleOutput || problems.push(message.text()));
  page.on('dialog', (dialog) => problems.push(dialog.message()));
  page.on('request', (request) => request.url().startsWith(url.split('?')[0]) || problems.push(request.url()));
  onTestFinished(async () => {
    await context.close();
    expect(problems).toEqual([]);
  });
  await page.goto(url);
  await page.locator('main .card').first().waitFor();
  return page;
}

async function fileUrl(sandbox: Sandbox, flags = HISTORY_FLAGS): Promise<string> {
  expect((await sandbox.obs(['health-report', ...flags, '--html', 'report.html'])).status).toBe(0);
  return pathToFileURL(sandbox.path('report.html')).href;
}

const serverUrl = async (sandbox: Sandbox, flags = HISTORY_FLAGS) => (await startServer(sandbox, flags)).url;
const withDecline = () => {
  const sandbox = new Sandbox();
  writeDecliningHistory(sandbox);
  return sandbox;
};
const fitnessOn = (page: Page) => page.locator('.figures .value').first().textContent();
const countOn = (page: Page) => page.locator('.pager [role=status]').textContent();
const scoresOn = async (page: Page) => (await page.locator('.sessions td.score').allTextContents()).map(Number);
const overflowOf = (page: Page, selector: string) =>
  page.locator(selector).evaluate((node) => node.scrollWidth - node.clientWidth);

async function violationsOn(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run()');
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

describe.each([
  ['a file', fileUrl],
  ['a server', serverUrl],
])('the report page, loaded from %s', (_, urlOf) => {
  it("matches the CLI's figures under each filter in any time zone, and Back undoes a filter", async () => {
    const sandbox = withDecline();
    const page = await open(await urlOf(sandbox), { timezoneId: 'Pacific/Kiritimati' });
    const expectReportFigures = async (filters: object) => {
      const { avg_fitness, total_sessions, verdict } = await sandbox.report({ ...HISTORY_WINDOW, ...filters });
      await expect.poll(() => countOn(page)).toMatch(new RegExp(` of ${total_sessions}$`));
      expect(await fitnessOn(page)).toBe(avg_fitness.toFixed(2));
      expect(await page.locator('.verdict p').first().textContent()).toBe(verdict.text);
    };
    await expectReportFigures({});
    expect(await page.locator('.verdict.worse').textContent()).toContain('fitness fell');
    expect(await page.locator('.changes').textContent()).toContain(
      '2026-04-01 · Model: claude-sonnet-4-5 → claude-haiku-4-5',
    );
    expect(await page.locator('td.started').first().textContent()).toBe('2026-04-30 12:00');
    await expect.poll(() => page.locator('.plot .mark.model').count()).toBe(5);

    await page.getByLabel('Project').selectOption('blog');
    await expectReportFigures({ project: 'blog' });
    expect(await page.getByLabel('Agent').locator('option').allTextContents()).toEqual(['All agents', 'claude-code']);
    await page.getByLabel('Model').selectOption('claude-haiku-4-5');
    await expectReportFigures({ project: 'blog', model: 'claude-haiku-4-5' });
    await page.goBack();
    await expectReportFigures({ project: 'blog' });
    await page.getByLabel('Project').selectOption('');
    await page.getByLabel('Agent').selectOption('inhouse');
    await expectReportFigures({ agent: 'inhouse' });
    await page.reload();
    await expectReportFigures({ agent: 'inhouse' });
  });

  it('works with the keyboard alone, from the session table to a receipt and back', async () => {
    const page = await open(await urlOf(withDecline()));
    const press = async (...keys: string[]) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await press('Tab', 'Enter');
    await page.keyboard.type('inhouse');
    expect(await countOn(page)).toBe('1–3 of 3');
    await press('Control+a', 'Delete', ...Array(11).fill('Tab'), 'Enter');
    const worst = await scoresOn(page);
    expect(worst).toEqual(worst.toSorted());
    expect(await page.locator('th[aria-sort=ascending]').textContent()).toBe('Fitness');

    await press('Tab', 'Enter');
    await page.getByRole('dialog').waitFor();
    const receipt = await page.getByRole('dialog').innerText();
    for (const text of ['Fix the rounding', 'src/cart.ts', 'claimed success without proof', 'fit to the request'])
      expect(receipt).toContain(text);
    await press('Escape');
    await expect.poll(() => page.url()).not.toContain('session=');
    await press('Shift+Tab', 'Enter');
    expect(Math.min(...(await scoresOn(page)))).toBeGreaterThan(Math.max(...worst));

    await page.locator('.plot').first().focus();
    await press('Home', 'ArrowRight');
    expect(await page.locator('.readout').first().textContent()).toMatch(/^2026-03-04: 0\.\d\d over 7 sessions$/);
  });

  it('escapes HTML in prompts and in tool, project, agent and model names', async () => {
    const sandbox = withDecline();
    const markup = (what: string) => `"><img src=x onerror=alert(1)>${what}&amp;#`;
    const prompt = `</script><!--<script>alert(1)</script>${markup('prompt')} $& \${1}`;
    for (let at = 0; at < 12; at++) {
      const call = {
        id: 'call_1',
        function: { name: markup('tool'), arguments: JSON.stringify({ command: markup('step') }) },
      };
      sandbox.write(
        `logs/hostile-${at}.jsonl`,
        toJsonLines([
          {
            role: 'user',
            content: prompt,
            timestamp: timeOnDay(70 + at),
            agent: markup('agent'),
            project: markup('project'),
            session_id: markup(`id${at}`),
          },
          { role: 'assistant', tool_calls: [call], model: markup('model') },
          { role: 'tool', tool_call_id: 'call_1', content: 'done' },
          { role: 'user', content: `No, that is wrong. Never use ${markup('signal')}` },
          { role: 'assistant', content: 'Sorry.', model: markup('model') },
        ]),
      );
    }
    const page = await open(await urlOf(sandbox));
    for (const name of ['Project', 'Agent', 'Model'])
      await page.getByLabel(name, { exact: true }).selectOption(markup(name.toLowerCase()));
    await expect.poll(() => countOn(page)).toBe('1–12 of 12');
    expect(await page.locator('.sessions tbody a').first().textContent()).toBe(prompt);
    await page.locator('.sessions tbody tr').first().click();
    await page.getByRole('dialog').waitFor();
    const shown = await page.getByRole('dialog').textContent();
    for (const what of ['prompt', 'tool', 'project', 'agent', 'model', 'signal']) expect(shown).toContain(markup(what));
    expect(await page.locator('img').count()).toBe(0);
  });

  it('shows an error and no figures for a link to an unknown project', async () => {
    const page = await open(await urlOf(withDecline()), {}, true);
    await page.evaluate("location.hash = '?project=nothing'");
    await page.getByText('Could not load that').waitFor();
    expect(await page.locator('.figures').count()).toBe(0);
    await page.getByRole('link', { name: 'Show everything' }).click();
    await expect.poll(() => countOn(page)).toBe('1–25 of 63');
  });
});

describe('the report page', () => {
  it.each([
    ['light', {}],
    ['dark', {}],
    ['dark', PHONE],
  ] as const)(
    'passes accessibility checks and does not overflow, in %s mode on device %j',
    async (colorScheme, device) => {
      const sandbox = withDecline();
      writePrivateSessions(sandbox, 'logs/private');
      const page = await open(await fileUrl(sandbox), { colorScheme, ...device });
      const isDark = () => page.evaluate('getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128');
      expect(await isDark()).toBe(colorScheme === 'dark');
      expect([await violationsOn(page), await overflowOf(page, 'html')]).toEqual([[], 0]);
      await page.getByRole('button', { name: 'Dark' }).click();
      expect(await isDark()).toBe(colorScheme !== 'dark');
      await page.locator('a.task-line').first().click();
      await page.locator('.receipt').waitFor();
      expect([await violationsOn(page), await overflowOf(page, 'dialog')]).toEqual([[], 0]);
      const cells = page.locator('.receipt td');
      expect(
        await cells.evaluateAll((all) => all.filter((cell) => cell.scrollWidth > cell.clientWidth + 1).length),
      ).toBe(0);
    },
  );

  it('paginates 5,000 sessions, and can open the oldest', async () => {
    const sandbox = withDecline();
    await sandbox.score(['logs']);
    writeStoredCopies(sandbox.path('data/metrics'), sandbox.path('many'), 5000, 100, Date.parse(timeOnDay(110)));
    const page = await open(await fileUrl(sandbox, ['many', ...HISTORY_FLAGS.slice(1)]));
    await page.getByRole('button', { name: 'Next' }).click();
    expect(await countOn(page)).toBe('26–50 of 5,000');
    expect(await page.locator('*').count()).toBeLessThan(2000);
    await page.getByRole('button', { name: 'Started' }).click();
    await page.locator('.sessions tbody a').first().click();
    expect(await page.locator('dialog[open] header').textContent()).toContain('2026-03-12');
  });

  it('renders fully with one session, and points to the newest session when the window is empty', async () => {
    const sandbox = new Sandbox();
    sandbox.write('logs/a.jsonl', codingSession('a', 0));
    const one = await open(await fileUrl(sandbox));
    expect([await countOn(one), await one.locator('canvas').count()]).toEqual(['1–1 of 1', 5]);
    expect(await one.locator('.verdict').textContent()).toContain('Too early to tell');
    const none = await open(await fileUrl(sandbox, ['logs', '--until', '2026-06-30']));
    expect(await none.locator('main').textContent()).toContain('--until 2026-03-02');
  });

  it('shows an error if the HTML file is truncated', async () => {
    const sandbox = withDecline();
    const url = await fileUrl(sandbox);
    writeFileSync(
      sandbox.path('report.html'),
      readFileSync(sandbox.path('report.html'), 'utf8').split('<script type="application/gzip"')[0],
    );
    const page = await open(url);
    await page.locator('.sessions tbody a').first().click();
    await expect.poll(() => page.getByRole('alert').textContent()).toContain('is truncated');
  });

  it('when served, accepts a password, links out of an empty window and picks up new sessions', async () => {
    const sandbox = withDecline();
    const { url } = await startServer(sandbox, ['logs', '--until', '2026-06-30', '--token', 'sesame']);
    const page = await open(url, { httpCredentials: { username: 'me', password: 'sesame' } });
    await page.getByRole('link', { name: 'See the 30 days up to 2026-04-30' }).click();
    await expect.poll(() => countOn(page)).toBe('1–25 of 31');
    sandbox.write('logs/new.jsonl', codingSession('new', 58));
    await page.getByLabel('Window').selectOption('7 days');
    await expect.poll(() => countOn(page)).toBe('1–8 of 8');
    await page.getByLabel('Project').selectOption('blog');
    await expect.poll(() => countOn(page)).toBe('1–2 of 2');
  });
});
