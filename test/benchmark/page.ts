import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../browser/launch.ts';
import { corpusFolder, historyFolder, scratchFolder } from '../evaluation/corpus.ts';
import { PROGRAM } from '../support/run.ts';
import { writeStoredCopies } from './copies.ts';
import { timeCommand, timeRequest } from './timing.ts';

const SESSIONS = 5000;
/** The copies are spread over this many sets of projects, because every project adds views to the page. */
const TEAMS = 10;

const scratch = scratchFolder();
const obs = (home: string, ...args: string[]) => ({
  args: [PROGRAM, ...args],
  env: () => ({ HOME: scratch, OBS_HOME: join(scratch, home) }),
});
const [metrics, file] = [join(scratch, 'many/metrics'), join(scratch, 'report.html')];

timeCommand(1, obs('history', 'score', historyFolder(corpusFolder())));
writeStoredCopies(join(scratch, 'history/metrics'), metrics, SESSIONS, 360, Date.now());
for (const [at, name] of readdirSync(metrics).entries()) {
  const text = readFileSync(join(metrics, name), 'utf8');
  writeFileSync(join(metrics, name), text.replace('"project": "', `$&team${at % TEAMS}-`));
}
timeCommand(1, obs('many', 'health-report', '--days', '365'));
for (const args of [
  ['health-report', '--days', '365', '--html', file],
  ['export', '--tasks'],
]) {
  const { seconds, mib } = timeCommand(3, obs('many', ...args));
  console.log(`obs ${args[0]}: ${seconds.toFixed(1)} s, ${Math.round(mib)} MiB`);
}
for (const route of ['view?days=365', 'view?days=30', 'view?days=365&model=opus', 'search?q=the']) {
  const { seconds } = await timeRequest(7, obs('many', 'serve', '--port', '0', '--json'), `/page/${route}`);
  console.log(`served ${route}: ${seconds.toFixed(2)} s`);
}

const browser = await launchBrowser();
const page = await browser.newPage();
async function time(name: string, act: () => Promise<unknown>, shows: string): Promise<void> {
  const started = performance.now();
  await act();
  await page.waitForFunction((selector) => document.querySelector(selector), shows);
  console.log(`${name}: ${Math.round(performance.now() - started)} ms`);
}
await time('first charts', () => page.goto(pathToFileURL(file).href, { waitUntil: 'commit' }), 'canvas');
await time('the rest of the file', () => page.waitForLoadState(), 'canvas');
const projects = await page.locator('#project option').count();
console.log(`${projects - 1} projects, ${(statSync(file).size / 1e6).toFixed(1)} MB`);
const goTo = (state: string) => () => page.evaluate((hash) => location.assign(hash), `#?${state}`);
await time('the list, sorted', goTo('sort=fitness'), '.pager');
await time('open a session', () => page.locator('a.title').first().dispatchEvent('click'), '.session');
await time('filter', goTo('agent=claude-code'), 'canvas');
await time('the first search', goTo('q=tomorrow'), 'a.match');
await browser.close();
