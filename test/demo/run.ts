import { spawnSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { uuidFrom } from '../support/claude-log.ts';

const root = fileURLToPath(new URL('../..', import.meta.url));
const scratch = mkdtempSync(join(tmpdir(), 'obs-demo-'));

const sample = (name: string) => `fixtures/campsite/${uuidFrom(`campsite ${name}`)}.jsonl`;

const STEPS = [
  { title: 'After a session', args: ['score', sample('03-30'), '--no-store'] },
  { title: 'Every week', args: ['health-report', 'fixtures/campsite', '--until', '2026-04-05'] },
  // With --json the gate explains itself on stderr, which spares the demo a second scorecard.
  { title: 'In CI', args: ['score', sample('03-26'), '--fail-under', '0.7', '--json'], exitCode: 1 },
];

try {
  for (const { title, args, exitCode = 0 } of STEPS) {
    const isGate = exitCode !== 0;
    console.log(`\n# ${title}\n$ obs ${args.join(' ')}${isGate ? ' > score.json' : ''}\n`);
    const { status } = spawnSync(process.execPath, [join(root, 'bin/obs.js'), ...args], {
      cwd: root,
      env: { ...process.env, OBS_HOME: scratch },
      stdio: isGate ? ['ignore', 'ignore', process.stdout] : 'inherit',
    });
    if (status !== exitCode) throw new Error(`obs exited ${status}, and not ${exitCode}`);
    if (isGate) console.log(`\nThe exit code is ${status}, which fails the job.`);
  }
} finally {
  rmSync(scratch, { recursive: true, force: true });
}
