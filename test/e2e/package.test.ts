import { execSync, spawnSync } from 'node:child_process';
import { cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, it } from 'vitest';
import { writeDays } from '../support/history.ts';
import { codeBlocksIn, readPage } from '../support/manual.ts';
import { CAMPSITE, ROOT, Sandbox } from '../support/sandbox.ts';
import { goodSession } from '../support/scoring.ts';

const MAX_BYTES = 10e6;
const BUILD_INPUTS = ['src', 'build.mjs', 'bundle.mjs', 'tsconfig.json', 'tsconfig.library.json'];

/**
 * Builds a copy of the project, since other tests are using `dist/`. Then copies the files that `npm pack` includes
 * into the sandbox's `node_modules`, with only the declared dependencies.
 */
function install(sandbox: Sandbox) {
  const { scripts: _scripts, ...manifest } = JSON.parse(readPage('package.json'));
  // Drop the scripts, because some npm versions would build the package a second time.
  const source = dirname(sandbox.write('source/package.json', JSON.stringify(manifest)));
  const published = [...manifest.files.filter((name: string) => name !== 'dist'), 'README.md', 'LICENSE'];
  for (const name of [...published, ...BUILD_INPUTS]) cpSync(join(ROOT, name), join(source, name), { recursive: true });
  symlinkSync(join(ROOT, 'node_modules'), join(source, 'node_modules'), 'junction');
  const PATH = join(ROOT, 'node_modules/.bin') + delimiter + process.env.PATH;
  const options = { cwd: source, env: { ...sandbox.env, PATH }, encoding: 'utf8' } as const;
  execSync('node build.mjs', options);
  const [packed] = JSON.parse(execSync('npm pack --dry-run --json --offline --no-update-notifier', options));
  // npm prints a UUID as "***", so the sample sessions are copied as a folder.
  for (const path of new Set<string>(packed.files.map((file) => file.path.replace(/\/\*{3}.*/, ''))))
    cpSync(join(source, path), sandbox.path(`node_modules/agent-obs/${path}`), { recursive: true });
  for (const name of Object.keys(manifest.dependencies)) {
    mkdirSync(dirname(sandbox.path(`node_modules/${name}`)), { recursive: true });
    symlinkSync(join(ROOT, 'node_modules', name), sandbox.path(`node_modules/${name}`), 'junction');
  }
  const node = (...args: string[]) => {
    const { status, stdout, stderr } = spawnSync(process.execPath, args, { ...options, cwd: sandbox.folder });
    expect(status, stdout + stderr).toBe(0);
    return stdout;
  };
  return { packed, node };
}

it("the npm package is under the size limit, its CLI runs, and the docs' examples compile and run against it", () => {
  const sandbox = new Sandbox();
  const { packed, node } = install(sandbox);
  expect(packed.unpackedSize).toBeLessThan(MAX_BYTES);
  const program = 'node_modules/agent-obs/bin/obs.js';
  const [, demo] = /^obs (health-report .*)$/m.exec(node(program));
  expect(node(program, ...demo.split(' '))).toContain('Worse: ');
  writeDays(sandbox, 12, () => ({}));
  expect(node(program, 'score', 'logs', CAMPSITE, '--threads', '2')).toContain('34 sessions');
  expect(node(program, 'health-report', '--until', '2026-03-31', '--html', '-')).toContain('<!doctype html>');

  sandbox.write('run.jsonl', goodSession('run', new Date().toISOString()));
  sandbox.write('package.json', '{"type": "module"}');
  sandbox.write(
    'tsconfig.json',
    '{"compilerOptions": {"strict": true, "module": "nodenext", "target": "es2022"}, "include": ["*.ts"]}',
  );
  sandbox.write('library.ts', codeBlocksIn('docs/api.md', 'ts')[0]);
  sandbox.write('checks.ts', codeBlocksIn('docs/api.md', 'ts')[1]);
  sandbox.write(
    'typed.ts',
    "import { healthReport } from 'agent-obs';\n// @ts-expect-error\n(await healthReport({ days: 1 })).avg_fitness.toFixed();",
  );
  node(join(ROOT, 'node_modules/typescript/bin/tsc'));
  expect(node('library.js')).toBe(codeBlocksIn('docs/api.md', 'text')[1]);
  expect(node('checks.js')).toBe('');
  expect(node('-p', "require('agent-obs/schemas/metrics.schema.json').required[0]")).toBe('schema_version\n');
});
