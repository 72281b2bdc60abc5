import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { uuidFrom } from '../support/claude-log.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'obs-demo-'));

const COMMANDS = [
  ['score', 'fixtures/campsite'],
  ['score', `fixtures/campsite/${uuidFrom('campsite 03-26')}.jsonl`],
  ['health-report', '--days', '14', '--until', '2026-04-05', '--no-scan'],
];

try {
  for (const args of COMMANDS) {
    console.log(`\n$ obs ${args.join(' ')}\n`);
    const env = { ...process.env, OBS_HOME: scratch };
    execFileSync(process.execPath, [join(root, 'bin/obs.js'), ...args], { cwd: root, env, stdio: 'inherit' });
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
