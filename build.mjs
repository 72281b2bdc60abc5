import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
execSync('tsc -p tsconfig.library.json', { stdio: 'inherit' });
// Bundling is a separate script, because the tests need only that step and it is much faster than tsc.
await import('./bundle.mjs');
