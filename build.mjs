import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execSync('tsc -p tsconfig.library.json', { stdio: 'inherit' });
// A script of its own, because the tests need only the bundles, which take a fraction of the time.
await import('./bundle.mjs');
