import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { once } from '../../src/base/once.ts';
import { corpusFolder, historyFolder, scratchFolder } from '../evaluation/corpus.ts';
import { filesUnder, writeCopies, writeLongSession, writeStoredCopies } from './copies.ts';
import { type Command, timeCommand } from './timing.ts';

const COPIES = 38;
const STORED_SESSIONS = 50_000;
/** The end of the busiest 30 days in the corpus. */
const BUSIEST_UNTIL = '2025-11-29';
const PROGRAM = fileURLToPath(new URL('../../bin/obs.js', import.meta.url));

const { values: flags } = parseArgs({
  allowPositionals: true,
  options: { ccusage: { type: 'string' }, only: { type: 'string' } },
});
const corpus = corpusFolder();
const transcripts = join(corpus, 'transcripts', 'claude-code');
const scratch = scratchFolder();
const metricsIn = (home: string): string => join(scratch, home, 'metrics');

/** With `fresh`, the home folder is emptied before each run, so the timing includes all writes. */
function obs(args: string[], home: string, { fresh = false, logs = join(scratch, 'no logs') } = {}): Command {
  const HOME = join(scratch, home);
  return {
    args: [PROGRAM, ...args],
    env: () => {
      if (fresh) rmSync(HOME, { recursive: true, force: true });
      mkdirSync(HOME, { recursive: true });
      return { HOME, OBS_HOME: HOME, CLAUDE_CONFIG_DIR: logs };
    },
  };
}

function copiesIn(name: string, copies: number): string {
  writeCopies(transcripts, join(scratch, name), copies);
  return join(scratch, name);
}

function writeSessionOfSize(bytes: number): string {
  const [largest] = filesUnder(transcripts)
    .map((name) => join(transcripts, name))
    .sort((a, b) => statSync(b).size - statSync(a).size);
  const path = join(scratch, `${bytes}.jsonl`);
  writeLongSession(largest, path, bytes);
  return path;
}

const logs = once(() => copiesIn('copies', COPIES));
const bareNode: Command = { args: ['-e', '0'], env: () => ({ HOME: scratch }) };
const ccusage: Command | undefined = flags.ccusage
  ? {
      args: [realpathSync(flags.ccusage), 'claude', 'daily', '--offline', '--json'],
      env: () => ({ HOME: scratch, CLAUDE_CONFIG_DIR: logs() }),
    }
  : undefined;

function report(name: string, { seconds, mib, ratio }: ReturnType<typeof timeCommand>, against = ''): void {
  const comparison = ratio === undefined ? '' : `, ${ratio.toFixed(2)}× ${against} (${(seconds / ratio).toFixed(3)} s)`;
  console.log(`${name}: ${seconds.toFixed(2)} s, ${Math.round(mib)} MiB${comparison}`);
}

function digestOfStore(home: string): string {
  const all = createHash('sha256');
  for (const name of filesUnder(metricsIn(home))) all.update(name).update(readFileSync(join(metricsIn(home), name)));
  return all.digest('hex');
}

const SCENARIOS: Record<string, () => void> = {
  copies() {
    const first = (home: string, ...more: string[]) => obs(['score', ...more], home, { fresh: true, logs: logs() });
    report('first score of the copies', timeCommand(3, first('usual'), ccusage), 'ccusage');
    const health = (...more: string[]) => obs(['health-report', '--days', '30', ...more], 'usual', { logs: logs() });
    report('health report, nothing new', timeCommand(5, health(), ccusage), 'ccusage');
    report('the same, of the busiest days', timeCommand(5, health('--until', BUSIEST_UNTIL), ccusage), 'ccusage');
    for (const threads of ['1', '4']) {
      report(`first score with --threads ${threads}`, timeCommand(1, first('threads', '--threads', threads)));
      if (digestOfStore('threads') !== digestOfStore('usual')) throw new Error('the metrics files differ');
    }
  },
  tenfold() {
    const many = copiesIn('tenfold', 10 * COPIES);
    report('first score of ten times the copies', timeCommand(1, obs(['score'], 'many', { fresh: true, logs: many })));
    rmSync(many, { recursive: true });
  },
  sessions() {
    const score = (bytes: number) => obs(['score', writeSessionOfSize(bytes)], 'one', { fresh: true });
    report('one session of 5 MB', timeCommand(15, score(5e6), bareNode), 'node -e 0');
    for (const mb of [60, 600]) report(`one session of ${mb} MB`, timeCommand(3, score(mb * 1e6)));
  },
  store() {
    timeCommand(1, obs(['score', transcripts], 'originals'));
    writeStoredCopies(metricsIn('originals'), metricsIn('store'), STORED_SESSIONS, 365, Date.now());
    const health = (days: number) => obs(['health-report', '--days', String(days)], 'store');
    report(`indexing ${STORED_SESSIONS} sessions of one year`, timeCommand(1, health(30)));
    for (const days of [7, 30, 365]) report(`health report of ${days} days of them`, timeCommand(5, health(days)));
  },
  agent() {
    timeCommand(1, obs(['score', historyFolder(corpus)], 'agent'));
    const vitals = (home: string, ...more: string[]) =>
      timeCommand(15, obs(['agent', 'vitals', ...more], home), bareNode);
    report('vitals of the history', vitals('agent'), 'node -e 0');
    report('the same, in its busiest week', vitals('agent', '--until', '2026-02-12'), 'node -e 0');
    writeStoredCopies(metricsIn('agent'), metricsIn('busy'), 5000, 365, Date.now());
    timeCommand(1, obs(['health-report'], 'busy'));
    report('vitals of 5,000 sessions of one year', vitals('busy'), 'node -e 0');
    report(
      'a vent',
      timeCommand(15, obs(['agent', 'vent', 'slow', '--owner', 'tooling'], 'agent'), bareNode),
      'node -e 0',
    );
  },
  history() {
    report(
      'first score of the history',
      timeCommand(5, obs(['score', historyFolder(corpus)], 'history', { fresh: true })),
    );
  },
};

console.log(`Node ${process.version}, ${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of flags.only?.split(',') ?? Object.keys(SCENARIOS)) {
  if (!(name in SCENARIOS)) throw new Error(`--only takes some of ${Object.keys(SCENARIOS).join(',')}`);
  SCENARIOS[name]();
}
