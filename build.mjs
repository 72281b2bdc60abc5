import { rmSync } from 'node:fs';
import { build } from 'esbuild';

// Node takes longer to find and link some 400 modules than obs takes to score a session, so the program is bundled.
// The library in dist/ is not. Both lie two folders below the root, from which data files are found.
rmSync('dist/bundle', { recursive: true, force: true });
const common = { outdir: 'dist/bundle', bundle: true, platform: 'node', target: 'node20', minifyWhitespace: true };
await build({
  ...common,
  entryPoints: { main: 'src/cli/main.ts', chores: 'src/cli/chores-main.ts', worker: 'src/pipeline/worker.ts' },
  splitting: true,
  format: 'esm',
  // The first three find files of their own at run time, and few runs load the others.
  external: ['better-sqlite3', 'piscina', 'jsonc-parser', 'openai', 're2js'],
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});
// A hook has a tenth of a second in all. One CommonJS file loads Node's own modules only as far as they are used.
await build({
  ...common,
  entryPoints: { hook: 'src/cli/hook-main.ts' },
  format: 'cjs',
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'importMetaUrl' },
  banner: { js: "'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;" },
});
