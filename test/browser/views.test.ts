import axe from 'axe-core';
import type { Page } from 'playwright-core';
import { describe, expect, it } from 'vitest';
import { toJsonLines } from '../support/claude-log.ts';
import { timeOnDay } from '../support/history.ts';
import { writePrivateSessions } from '../support/page.ts';
import {
  disputedSession,
  expectText,
  fileUrl,
  goTo,
  open,
  SOURCES,
  sessionOfTasks,
  textOf,
  withHistory,
} from './open-page.ts';

async function violationsOn(page: Page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run()');
  return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
}

/** The numbers and short words that are split over two lines. */
const BROKEN_WORDS = String.raw`{
  const [broken, range] = [[], document.createRange()];
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  for (let node; (node = walker.nextNode()); )
    for (const { 0: word, index } of node.data.matchAll(/(?<!\S)[≥~$\w,.%]{2,12}(?!\S)/g)) {
      range.setStart(node, index);
      range.setEnd(node, index + word.length);
      const tops = [...range.getClientRects()].filter(({ width }) => width > 0).map(({ top }) => top);
      if (new Set(tops).size > 1 && !node.parentElement.closest('.unseen, .skip')) broken.push(word);
    }
  broken;
}`;

it.each([
  [1280, 'light'],
  [1280, 'dark'],
  [390, 'dark'],
  [320, 'light'],
] as const)('every view is accessible and fits %i px in %s mode, with no word split', async (width, theme) => {
  const [disputed, long] = [disputedSession(), sessionOfTasks(3)];
  const sandbox = withHistory(disputed, long);
  writePrivateSessions(sandbox, 'logs/private');
  // A high spend is the widest figure.
  sandbox.write(
    'obs.config.json',
    '{"prices": {"claude-haiku-4-5": {"input": 9000, "output": 9000, "cache_read": 9000}}}',
  );
  const page = await open(await fileUrl(sandbox), { viewport: { width, height: 800 } });
  if (theme === 'dark') await page.getByRole('button', { name: 'Dark' }).click();
  expect(await page.evaluate('getComputedStyle(document.body).backgroundColor.match(/\\d+/)[0] < 128')).toBe(
    theme === 'dark',
  );
  for (const [state, shows] of [
    ['', '.plot canvas'],
    ['view=sessions', '.pager'],
    ['q=zebra', 'a.match'],
    [`session=${disputed.sessionId}`, '.error'],
    [`session=${long.sessionId}`, '.index'],
    ['session=ffffffff', '.alert'],
  ]) {
    await goTo(page, state);
    await page.locator(shows).first().waitFor();
    await page.locator('summary').evaluateAll((all) => all.map((summary) => summary.click()));
    const overflow = await page.evaluate('document.documentElement.scrollWidth - document.documentElement.clientWidth');
    expect([state, await violationsOn(page), overflow, await page.evaluate(BROKEN_WORDS)]).toEqual([state, [], 0, []]);
  }
});

// Playwright cannot set the theme of an ordinary Firefox.
it.skipIf(process.env.FIREFOX)("follows the system's theme", async () => {
  const page = await open(await fileUrl(withHistory()), { colorScheme: 'dark' });
  expect(await page.getAttribute('html', 'data-theme')).toBe('dark');
});

describe.each(SOURCES)('the page, loaded from %s', (_, urlOf) => {
  it('shows markup in messages, replies, errors, names and a search as text', async () => {
    const sandbox = withHistory();
    const markup = (what: string) => `"><img src=x onerror=alert(1)>${what}&amp;#`;
    const prompt = `</script><!--<script>alert(1)</script>${markup('prompt')} $& \${1}`;
    const reply = `${markup('reply')} ![a](x) [b](javascript:alert(1)) **${markup('bold')}**`;
    for (let at = 0; at < 12; at++) {
      const call = {
        id: 'call_1',
        function: { name: markup('tool'), arguments: JSON.stringify({ command: markup('step') }) },
      };
      const names = { agent: markup('agent'), project: markup('project'), session_id: markup(`id${at}`) };
      sandbox.write(
        `logs/hostile-${at}.jsonl`,
        toJsonLines([
          { role: 'user', content: prompt, timestamp: timeOnDay(70 + at), ...names },
          { role: 'assistant', tool_calls: [call], model: markup('model') },
          { role: 'tool', tool_call_id: 'call_1', content: `Error: ${markup('error')}`, is_error: true },
          { role: 'user', content: `No, that is wrong. Never use ${markup('signal')}` },
          { role: 'assistant', content: reply, model: markup('model') },
        ]),
      );
    }
    const page = await open(await urlOf(sandbox));
    for (const name of ['project', 'agent', 'model']) {
      await page.selectOption(`#${name}`, markup(name));
      await expectText(page, '.toolbar p').toContain(markup(name));
    }
    await page.getByRole('searchbox').fill(markup('signal'));
    await expectText(page, '.count').toContain('12 sessions');
    expect(await textOf(page, 'a.title')).toBe(prompt);
    await page.locator('a.title').first().click();
    await page.locator('.arithmetic summary').first().click();
    const shown = await textOf(page, '.session');
    for (const what of ['prompt', 'tool', 'project', 'agent', 'model', 'signal', 'error'])
      expect(shown).toContain(markup(what));
    expect(shown).toContain(reply);
    expect(await page.locator('img, a:not([href^="#"])').count()).toBe(0);
  });

  it('shows no figures for a link to an unknown project, and a way back', async () => {
    const page = await open(`${await urlOf(withHistory())}#?project=nothing`);
    expect(await page.locator('.figures').count()).toBe(0);
    await page.getByRole('link', { name: 'Clear the filters' }).click();
    await expectText(page, '.verdict').toContain('fitness fell');
  });
});
