import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { launchBrowser } from '../browser/launch.ts';
import { scratchFolder } from '../evaluation/corpus.ts';
import { PROGRAM } from '../support/run.ts';
import { CAMPSITE, ROOT } from '../support/sandbox.ts';

const scratch = scratchFolder();
const args = ['health-report', CAMPSITE, '--until', '2026-04-05', '--html', join(scratch, 'report.html')];
execFileSync(process.execPath, [PROGRAM, ...args], { cwd: ROOT, env: { HOME: scratch, TZ: 'UTC' }, stdio: 'pipe' });

const browser = await launchBrowser();
const page = await browser.newPage({ viewport: { width: 1280, height: 1200 } });
await page.goto(pathToFileURL(join(scratch, 'report.html')).href);
await page.locator('.mark').first().waitFor();
const { y, height } = await page.locator('.trend').boundingBox();
await page.screenshot({
  path: join(ROOT, 'docs/report.png'),
  clip: { x: 0, y: 0, width: 1280, height: y + height + 12 },
});
await browser.close();
