import { rmSync } from 'node:fs';
import { build } from 'esbuild';

// Node takes longer to find and link some 400 modules than obs takes to score a session, so the program is bundled.
// The library in dist/ is not. Both lie two folders below the root, from which data files are found.
rmSync('dist/bundle', { recursive: true, force: true });
await build({
  entryPoints: {
    main: 'src/cli/main.ts',
    hook: 'src/cli/hook-main.ts',
    chores: 'src/cli/chores-main.ts',
    worker: 'src/pipeline/worker.ts',
  },
  outdir: 'dist/bundle',
  bundle: true,
  splitting: true,
  format: 'esm',
  platform: 'node',
  target: 'node20',
  minifyWhitespace: true,
  // The first three find files of their own at run time, and few runs load the others.
  external: ['better-sqlite3', 'piscina', 'jsonc-parser', 'openai', 're2js'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
