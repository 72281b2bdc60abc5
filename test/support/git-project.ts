import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import type { HealthReportOptions } from '../../src/index.ts';
import { ClaudeLog } from './claude-log.ts';
import { Sandbox } from './sandbox.ts';

/** Lines of code that no other name shares. */
export function codeFor(name: string, count = 4): string {
  return Array.from({ length: count }, (_, at) => `export const ${name}Value${at} = compute('${name}', ${at});\n`).join(
    '',
  );
}

export interface TaskOptions {
  /** `none` leaves the edit uncommitted. */
  commit?: 'printed' | 'quiet' | 'none';
  subject?: string;
  folder?: string;
  file?: string;
  /** False changes the file in a way that the log does not show. */
  logsEdit?: boolean;
}

/** A real repository, and sessions that work in it. Every action moves one shared clock on. */
export class GitProject {
  readonly sandbox = new Sandbox();
  readonly folder = this.sandbox.path('shop');
  time = Date.parse('2026-03-02T10:00:00Z');

  constructor(branch = 'main') {
    this.sandbox.env.PATH = process.env.PATH;
    mkdirSync(this.folder);
    this.git('init', '-b', branch);
    this.commit('README.md', 'A shop\n', 'Start the shop');
  }

  gitAt(time: number, ...args: string[]): string {
    const date = new Date(time).toISOString();
    return execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], {
      cwd: this.folder,
      env: { ...this.sandbox.env, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date, GIT_EDITOR: 'true' },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  }

  git(...args: string[]): string {
    this.time += 600_000;
    return this.gitAt(this.time, ...args);
  }

  /** A person's commit. Returns its hash as a receipt shows it. */
  commit(file: string, text: string, subject: string): string {
    this.sandbox.write(`shop/${file}`, text);
    return this.commitAll(subject);
  }

  commitAll(subject: string): string {
    this.git('add', '-A');
    this.git('commit', '-m', subject);
    return this.head();
  }

  head(): string {
    return this.git('rev-parse', '--short=12', 'HEAD');
  }

  startSession(name: string, folder = 'shop'): ClaudeLog {
    this.time += 600_000;
    const cwd = this.sandbox.path(folder);
    const gitBranch = this.gitAt(this.time, '-C', cwd, 'branch', '--show-current');
    return new ClaudeLog(name, new Date(this.time).toISOString(), { cwd, gitBranch }).user(`Add the ${name} values`);
  }

  /** Runs git during a step of the session, and logs what it printed. */
  runInSession(log: ClaudeLog, command: string, args: string[], folder = 'shop'): void {
    log.call('Bash', { command });
    const time = Date.parse(log.records.at(-1).timestamp as string);
    const cwd = this.sandbox.path(folder);
    this.gitAt(time, '-C', cwd, 'add', '-A');
    log.result(this.gitAt(time, '-C', cwd, ...args));
  }

  save(log: ClaudeLog): ClaudeLog {
    this.sandbox.write(`logs/${log.sessionId}.jsonl`, log.say('Done.'));
    return log;
  }

  /** A session in which the agent adds code to a file, and by default commits it. */
  task(name: string, options: TaskOptions = {}): ClaudeLog {
    const {
      commit = 'printed',
      subject = `Add the values for the ${name} page`,
      folder = 'shop',
      file = `${name}.ts`,
    } = options;
    const log = this.startSession(name, folder);
    const path = this.sandbox.path(`${folder}/${file}`);
    this.sandbox.write(`${folder}/${file}`, (existsSync(path) ? readFileSync(path, 'utf8') : '') + codeFor(name));
    if (options.logsEdit !== false) log.edit(file, '', codeFor(name));
    const flags = commit === 'quiet' ? ['-q'] : [];
    const command = `git add -A && git commit ${flags} -m "$(cat <<'EOF'\n${subject}\n\nWith a body.\nEOF\n)"`;
    if (commit !== 'none') this.runInSession(log, command, ['commit', ...flags, '-m', subject], folder);
    return this.save(log);
  }

  /** Removes the commits that no branch has, as in a fresh clone. */
  collectGarbage(): void {
    this.git('reflog', 'expire', '--expire-unreachable=all', '--all');
    this.git('gc', '--quiet', '--prune=now');
  }

  report(options: HealthReportOptions = {}) {
    return this.sandbox.report({ paths: ['logs'], days: 120, until: '2026-05-31', ...options });
  }

  /** The fates that are not zero, of tasks and of commits. */
  async fates(options: HealthReportOptions = {}) {
    const { tasks, commits } = (await this.report(options)).shipped;
    return [tasks, commits].map((counts) =>
      Object.fromEntries(Object.entries(counts).filter(([, count]) => count > 0)),
    );
  }

  async shippedOf(log: ClaudeLog, ...flags: string[]) {
    const { stdout } = await this.sandbox.obs(['receipt', `logs/${log.sessionId}.jsonl`, '--json', ...flags]);
    return JSON.parse(stdout).tasks[0].shipped;
  }
}
