import { execFile, spawnSync } from 'node:child_process';
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { onTestFinished } from 'vitest';
import { type HealthReportOptions, healthReport, type ScoreOptions, scorePaths } from '../../src/index.ts';

export const ROOT = fileURLToPath(new URL('../..', import.meta.url));
export const PROGRAM = join(ROOT, 'bin/obs.js');
export const CAMPSITE = join(ROOT, 'fixtures/campsite');

/** A home folder of its own for one test, so that no test meets the machine's logs or settings. */
export class Sandbox {
  readonly folder = realpathSync(mkdtempSync(join(tmpdir(), 'obs-test-')));
  readonly env: Record<string, string> = { HOME: this.folder, OBS_HOME: this.path('data'), TZ: 'UTC' };

  constructor() {
    onTestFinished(() => rmSync(this.folder, { recursive: true, force: true }));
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

  /** Runs the built program. */
  obs(args: string[], { input = '', env = {}, cwd = this.folder } = {}) {
    const options = { cwd, env: { ...this.env, ...env }, input, encoding: 'utf8' } as const;
    const { status, stdout, stderr } = spawnSync(process.execPath, [PROGRAM, ...args], options);
    return { status, stdout, stderr };
  }

  /** As `obs`, but leaves this process free to answer as a mock server. */
  obsAsync(args: string[], env = {}): Promise<{ status: number | null; stdout: string; stderr: string }> {
    return new Promise((resolve) => {
      const options = { cwd: this.folder, env: { ...this.env, ...env } };
      const child = execFile(process.execPath, [PROGRAM, ...args], options, (_, stdout, stderr) =>
        resolve({ status: child.exitCode, stdout, stderr }),
      );
      child.stdin?.end();
    });
  }

  /** The options by which a library function runs in this sandbox. */
  get options() {
    return { env: this.env, cwd: this.folder };
  }
}
