import { createHash } from 'node:crypto';
import { cpSync, mkdirSync, readFileSync, realpathSync, rmSync, statSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { once } from '../../src/base/once.ts';
import { corpusFolder, historyFolder, scratchFolder } from '../evaluation/corpus.ts';
import { filesUnder, writeCopies, writeLongSession, writeStoredCopies } from './copies.ts';
import { type Command, timeCommand, timeRequest } from './timing.ts';

const COPIES = 38;
/** The end of the busiest 30 days in the corpus. */
const BUSIEST_UNTIL = '2025-11-29';
const PROGRAM = fileURLToPath(new URL('../../bin/obs.js', import.meta.url));

const { values: flags } = parseArgs({
  allowPositionals: true,
  options: {
    ccusage: { type: 'string' },
    'first-release': { type: 'string' },
    only: { type: 'string' },
    repo: { type: 'string' },
  },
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

const health = (days: number, home: string) => obs(['health-report', '--days', String(days)], home);

/** Fills a data folder with a year of copies of what `program` stores for the transcripts. The transcripts are gone. */
function fillStore(home: string, program: string, sessions: number): void {
  const expiring = join(scratch, 'expiring');
  cpSync(transcripts, expiring, { recursive: true });
  timeCommand(1, { ...obs([], 'originals', { fresh: true }), args: [program, 'score', expiring] });
  rmSync(expiring, { recursive: true });
  writeStoredCopies(metricsIn('originals'), metricsIn(home), sessions, 365, Date.now());
  report(`indexing ${sessions} sessions of one year`, timeCommand(1, health(365, home)));
}

const SCENARIOS: Record<string, () => void | Promise<void>> = {
  copies() {
    const first = (home: string, ...more: string[]) => obs(['score', ...more], home, { fresh: true, logs: logs() });
    report('first score of the copies', timeCommand(3, first('usual'), ccusage), 'ccusage');
    const recent = (...more: string[]) => obs(['health-report', '--days', '30', ...more], 'usual', { logs: logs() });
    report('health report, nothing new', timeCommand(5, recent(), ccusage), 'ccusage');
    report('the same, of the busiest days', timeCommand(5, recent('--until', BUSIEST_UNTIL), ccusage), 'ccusage');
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
  async store() {
    fillStore('store', PROGRAM, 50_000);
    for (const days of [7, 30, 365])
      report(`health report of ${days} days of them`, timeCommand(5, health(days, 'store')));
    for (const args of [['failures', 'list'], ['efficiency'], ['efficiency', '--days', '365']])
      report(args.join(' '), timeCommand(5, obs(args, 'store')));
    // A word that nearly every session has, a prefix of many words, and a rare phrase.
    for (const words of ['the', 'con', '"shadow branch"'])
      for (const json of [[], ['--json']])
        report(['search', words, ...json].join(' '), timeCommand(5, obs(['search', words, ...json], 'store')));
    report(
      'a page of /api/sessions',
      await timeRequest(5, obs(['serve', '--port', '0', '--json'], 'store'), '/api/sessions'),
    );
    report('forget', timeCommand(1, obs(['forget', filesUnder(metricsIn('store'))[0].slice(0, 16)], 'store')));
    rmSync(join(scratch, 'store'), { recursive: true });
  },
  year() {
    fillStore('year', PROGRAM, 10_000);
    const plain = health(365, 'year');
    report('health report of the year', timeCommand(9, plain, bareNode), 'node -e 0');
    cpSync(join(scratch, 'year'), join(scratch, 'labelled'), { recursive: true, preserveTimestamps: true });
    timeCommand(1, health(365, 'labelled'));
    timeCommand(1, obs(['signals', 'label', '--text', 'yes', 'positive'], 'labelled'));
    report('the first one after a label', timeCommand(1, health(365, 'labelled')));
    report('later ones', timeCommand(9, health(365, 'labelled'), plain), 'no label');
    if (!flags['first-release']) return;
    fillStore('first release', realpathSync(flags['first-release']), 10_000);
    report('on files of the first release', timeCommand(9, health(365, 'first release'), plain), 'current files');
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
  shipped() {
    if (!flags.repo) return;
    timeCommand(1, obs(['score', historyFolder(corpus)], 'shipped'));
    const all = ['health-report', '--days', '3650'];
    const [without, withGit] = [obs(all, 'shipped'), obs([...all, '--repo', realpathSync(flags.repo)], 'shipped')];
    timeCommand(1, without);
    report('the first report on the history that asks git', timeCommand(1, withGit));
    report('later ones', timeCommand(15, withGit, without), 'no repository');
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
  await SCENARIOS[name]();
}
