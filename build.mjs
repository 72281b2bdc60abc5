import { execFileSync, execSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';

rmSync('dist', { recursive: true, force: true });
execSync('tsc -p tsconfig.library.json', { stdio: 'inherit' });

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
  entryPoints: { chores: 'src/cli/chores-main.ts', worker: 'src/pipeline/worker.ts' },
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
  outExtension: { '.js': '.cjs' },
  define: { 'import.meta.url': 'importMetaUrl' },
};
const opening = "'use strict'; const importMetaUrl = require('node:url').pathToFileURL(__filename).href;";
await build({ ...oneFile, entryPoints: { hook: 'src/cli/hook-main.ts' }, banner: { js: opening } });
await build({
  ...oneFile,
  entryPoints: { main: 'src/cli/main.ts' },
  // bin/program.cjs runs it as a plain script, which has no `import()`.
  supported: { 'dynamic-import': false },
  banner: { js: `(function (module, require, __filename) {${opening}` },
  footer: { js: '})' },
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

// Only what has run gets bytecode, so the program first scores the fixtures, with none of this machine's settings.
const scratch = mkdtempSync(join(tmpdir(), 'obs-build-'));
const warmUp = `const { load, bytecodeFile } = require(process.argv[1]);
const { main, script } = load();
(async () => {
  for (const words of [['score', process.argv[2]], ['agent', 'vitals']]) await main(['', '', ...words]);
  // Bytecode is tied to V8's flags, and is loaded before the program sets this one.
  require('node:v8').setFlagsFromString('--heap-growing-percent=0');
  require('node:fs').writeFileSync(bytecodeFile, script.createCachedData());
  process.exit(0);
})();`;
const options = { cwd: scratch, env: { HOME: scratch, OBS_HOME: scratch }, stdio: 'pipe' };
execFileSync(process.execPath, ['-e', warmUp, resolve('bin/program.cjs'), resolve('fixtures/campsite')], options);
rmSync(scratch, { recursive: true });
