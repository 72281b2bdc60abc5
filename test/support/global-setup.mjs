// Plain JavaScript, because Vitest loads this file without a TypeScript loader.
import { execFileSync } from 'node:child_process';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

const ROOT = fileURLToPath(new URL('../..', import.meta.url));
/** The file that `bundle.mjs` writes last. */
const LAST_OUTPUT = 'dist/browser/main.js';

function modifiedAt(path) {
  return statSync(join(ROOT, path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

function bundleIfStale() {
  const sources = readdirSync(join(ROOT, 'src'), { recursive: true, encoding: 'utf8' }).map((name) => `src/${name}`);
  const builtAt = modifiedAt(LAST_OUTPUT);
  if (['bundle.mjs', 'package-lock.json', ...sources].some((path) => modifiedAt(path) >= builtAt))
    execFileSync(process.execPath, ['bundle.mjs'], { cwd: ROOT, stdio: 'inherit' });
}

/** Child processes, worker threads and the HTML report use the bundles in `dist/`, so those must match `src/`. */
export function setup(project) {
  bundleIfStale();
  project.onTestsRerun(bundleIfStale);
}
