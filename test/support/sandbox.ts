import { existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { type HealthReportOptions, healthReport, type ScoreOptions, scorePaths } from '../../src/index.ts';
import { type RunOptions, runAsProcess, runInProcess } from './run.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const CAMPSITE = join(ROOT, 'fixtures/campsite');

/** A home folder of its own for one test, so that no test meets the machine's logs or settings. */
export class Sandbox {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'obs-test-')));
  readonly env: Record<string, string> = { HOME: this.folder, OBS_HOME: this.path('data'), TZ: 'UTC' };

  constructor() {
    // A hook's background job may still be writing. Only the asynchronous `rm` lists the folder again on each retry.
    onTestFinished(() => rm(this.folder, { recursive: true, force: true, maxRetries: 8 }));
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: Uint8Array | { toString(): string }): string {
    const path = this.path(name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content instanceof Uint8Array ? content : String(content));
    return path;
  }

  read(name: string): string {
    return readFileSync(this.path(name), 'utf8');
  }

  list(name = 'data/metrics'): string[] {
    return existsSync(this.path(name)) ? readdirSync(this.path(name)).sort() : [];
  }

  score(paths: string[], options: ScoreOptions = {}) {
    return scorePaths(paths, { ...this.options, ...options });
  }

  report(options: HealthReportOptions = {}) {
    return healthReport({ ...this.options, until: '2026-03-31', ...options });
  }

  /** Runs a command in this process, which takes a fraction of the time that starting one does. */
  obs(args: string[], { input = '', env = {}, cwd = this.folder }: Partial<RunOptions> = {}) {
    return runInProcess(args, { input, env: { ...this.env, ...env }, cwd });
  }

  /** Starts the built program, for what needs a process: hook calls, Node's own flags, several runs at once. */
  obsProcess(args: string[], { input = '', env = {}, cwd = this.folder }: Partial<RunOptions> = {}) {
    return runAsProcess(args, { input, env: { ...this.env, ...env }, cwd });
  }

  /** The options by which a library function runs in this sandbox. */
  get options() {
    return { env: this.env, cwd: this.folder };
  }
}
