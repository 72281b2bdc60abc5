import { execSync } from 'node:child_process';
import { rmSync } from 'node:fs';

rmSync('dist', { recursive: true, force: true });
// Editors show the comments of the type declarations, so the code does not need them too.
for (const flags of ['--emitDeclarationOnly', '--declaration false --removeComments --noCheck'])
  execSync(`tsc -p tsconfig.library.json ${flags}`, { stdio: 'inherit' });
// Bundling is a separate script, because the tests need only that step and it is much faster than tsc.
await import('./bundle.mjs');
