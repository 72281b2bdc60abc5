import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, chromium, firefox } from 'playwright-core';

/** Uses the program in the `FIREFOX` or `CHROMIUM` variable, or else the Chromium on the PATH. */
export function launchBrowser(): Promise<Browser> {
  const { FIREFOX, CHROMIUM, PATH = '' } = process.env;
  // This channel drives an ordinary Firefox. Playwright 1.66 sends it a command that Firefox ESR lacks.
  if (FIREFOX) return firefox.launch({ channel: 'moz-firefox', executablePath: FIREFOX });
  const executablePath =
    CHROMIUM ??
    PATH.split(delimiter)
      .map((folder) => join(folder, 'chromium'))
      .find(existsSync);
  if (!executablePath) throw new Error('Install Chromium, or set CHROMIUM to its program.');
  return chromium.launch({ executablePath });
}
