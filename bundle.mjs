import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

// Node takes longer to find and link some 400 modules than obs takes to score a session, so the program is bundled.
// The library in dist/ is not. Both lie two folders below the root, from which data files are found.
const common = {
  outdir: 'dist/bundle',
  bundle: true,
  platform: 'node',
  target: 'node20',
  minify: true,
  // The first three find files of their own at run time, and few runs load the others.
  external: ['better-sqlite3', 'piscina', 'jsonc-parser', 'openai', 're2js'],
};
await build({
  ...common,
  entryPoints: { 'background-jobs': 'src/cli/background-jobs-main.ts', worker: 'src/scan/worker.ts' },
  splitting: true,
  format: 'esm',
  banner: {
    js: "import { createRequire as requireFrom } from 'node:module'; const require = requireFrom(import.meta.url);",
  },
});

// One CommonJS file loads Node's own modules only as far as they are used.
const oneFile = {
  ...common,
  format: 'cjs',
  // An `import()` of one of Node's own modules would start the slower loader for ES modules.
  supported: { 'dynamic-import': false },
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'importMetaUrl' },
};
const opening = "'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;";
await build({
  ...oneFile,
  entryPoints: { hook: 'src/cli/hook-main.ts', main: 'src/cli/main.ts' },
  banner: { js: opening },
});

// Every report page carries these two, and so uPlot, whose licence asks for its notice in each copy.
await build({
  entryPoints: ['src/browser/main.ts', 'src/browser/style.css'],
  outdir: 'dist/browser',
  bundle: true,
  minify: true,
  target: 'es2022',
  banner: { js: `/* uPlot: ${readFileSync('node_modules/uplot/LICENSE', 'utf8')}*/` },
});
