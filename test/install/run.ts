import { execSync } from 'node:child_process';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { scratchFolder } from '../evaluation/corpus.ts';
import { CAMPSITE, ROOT } from '../support/sandbox.ts';

// Installs the last commit as a user would, under each Node executable given as an argument (by default, this one). It
// needs the npm registry, and may compile SQLite for each install.

const scratch = scratchFolder();
const [clone, nodes] = [join(scratch, 'clone'), process.argv.slice(2)];
const run = (command: string, cwd: string, env = process.env) =>
  execSync(command, { cwd, env, encoding: 'utf8', stdio: 'pipe' });

run(`git clone --quiet "${ROOT}" "${clone}"`, scratch);
run('npm ci && npm pack', clone);
const tarball = join(
  clone,
  readdirSync(clone).find((name) => name.endsWith('.tgz')),
);
const INSTALL_METHODS = {
  'the tarball': { command: `npm install --global --prefix . "${tarball}"`, programs: 'bin' },
  'a git URL': { command: `npm install "git+${pathToFileURL(clone)}"`, programs: 'node_modules/.bin' },
  'a git URL, globally': {
    command: `npm install --global --install-links --prefix "$PWD" "git+${pathToFileURL(clone)}"`,
    programs: 'bin',
  },
};

for (const [at, node] of (nodes.length > 0 ? nodes : [process.execPath]).entries()) {
  const PATH = dirname(node) + delimiter + process.env.PATH;
  for (const [method, { command, programs }] of Object.entries(INSTALL_METHODS)) {
    const folder = join(scratch, `${at} ${method}`);
    mkdirSync(folder);
    writeFileSync(join(folder, 'package.json'), '{}');
    // SQLite must compile against this Node's headers, whatever npm is configured to use.
    run(command, folder, { ...process.env, PATH, npm_config_nodedir: dirname(dirname(node)) });
    const env = { HOME: folder, PATH: join(folder, programs) + delimiter + PATH };
    const { sessions } = JSON.parse(run(`obs score "${CAMPSITE}" --json`, folder, env));
    const report = JSON.parse(
      run('agent-obs health-report --days 60 --until 2026-04-05 --html report.html --json', folder, env),
    );
    if (sessions.length === 0 || report.total_sessions !== sessions.length)
      throw new Error(`${method}: the report lacks sessions`);
    console.log(
      `Node ${run('node --version', folder, env).trim()}, from ${method}: ${sessions.length} sessions, fitness ${report.avg_fitness}`,
    );
  }
}
