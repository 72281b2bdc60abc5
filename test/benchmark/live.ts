import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, copyFileSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { median } from 'simple-statistics';
import { round } from '../../src/base/numbers.ts';
import { corpusFolder, historyFolder, scratchFolder } from '../evaluation/corpus.ts';
import { ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import { longSession } from '../support/long-session.ts';
import { filesUnder, writeLongSession } from './copies.ts';

const PROGRAM = fileURLToPath(new URL('../../bin/obs.js', import.meta.url));
const RUNS = 11;
/** Time to let a background process finish, so it does not slow the next run. */
const BACKGROUND_MS = 5000;

const scratch = scratchFolder();
const env = { HOME: scratch, OBS_HOME: join(scratch, 'data') };
const history = historyFolder(corpusFolder());
const [largest] = filesUnder(history)
  .map((name) => join(history, name))
  .sort((a, b) => statSync(b).size - statSync(a).size);

function writeLog(name: string, log: ClaudeLog): string {
  const path = join(scratch, `${name}.jsonl`);
  writeFileSync(path, String(log));
  return path;
}

const logs = {
  '20 turns': writeLog('short', longSession(20, 'many tasks')),
  '2,000 turns': writeLog('long', longSession(2000, 'many tasks')),
  '20 MB of real work': join(scratch, 'real.jsonl'),
};
writeLongSession(largest, logs['20 MB of real work'], 20 << 20);

function run(args: string[], input = '') {
  const started = performance.now();
  const { stdout, stderr, status } = spawnSync(process.execPath, args, { env, cwd: scratch, input, encoding: 'utf8' });
  if (status !== 0) throw new Error(stderr);
  return { ms: performance.now() - started, stdout };
}

// Score the history first, so the store has failure patterns.
run([PROGRAM, 'score', history]);
const correction = "No, don't commit unless I ask you to.";
const complaint =
  'The page is broken again, and I do not see why. You changed the header, but the footer is wrong. Do not touch the styles. Look at the logs, then fix it. It should show two rows, not three.';
const correctionLogs = ['first', 'second'].map((name) =>
  writeLog(name, new ClaudeLog(name).user('Fix the cart').say('Committed.').user(correction).say('Sorry.')),
);
run([PROGRAM, 'score', ...correctionLogs]);

const retryLoopLog = new ClaudeLog('stuck').user('Fix the cart').edit('src/cart.ts').test(false).test(false);
for (const path of Object.values(logs)) appendFileSync(path, String(retryLoopLog));
const call = { tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_use_id: 'toolu_last' };
const rows: object[] = [];

type Payload = (path: string, at: number) => object;

/** Adds a row with the median milliseconds for each log. */
async function measure(name: string, flag: string, payload: Payload, pause = 0) {
  const row: Record<string, string | number> = { name };
  const bare = [];
  for (const [size, path] of Object.entries(logs)) {
    const results = [];
    for (let at = 0; at < RUNS; at++) {
      const fields = { session_id: `${name} ${size} ${at}`, transcript_path: path, cwd: scratch, ...payload(path, at) };
      bare.push(run(['-e', '0']).ms);
      results.push(run([PROGRAM, 'hook', flag], JSON.stringify(fields)));
      await sleep(size === '20 turns' ? pause / 10 : pause);
    }
    row[size] = Math.round(median(results.map(({ ms }) => ms)));
    row.said = results[RUNS - 1].stdout.slice(0, 44);
  }
  const { said, ...times } = row;
  rows.push({ ...times, 'node -e 0': Math.round(median(bare)), said });
}

const nameOfCopy = (path: string, suffix: string) => path.replace(/\.jsonl$/, `-${suffix}.jsonl`);

function copyOf(path: string, suffix: string): { transcript_path: string } {
  copyFileSync(path, nameOfCopy(path, suffix));
  return { transcript_path: nameOfCopy(path, suffix) };
}

const hook = (name: string, hook_event_name: string, fields: Payload, pause = 0) =>
  measure(name, '--nudges', (path, at) => ({ hook_event_name, ...fields(path, at) }), pause);

await hook('session start', 'SessionStart', () => ({}), 500);
await hook('a call that passes', 'PostToolUse', () => ({ ...call, tool_response: { stdout: '42 passed' } }));
await hook('a retry loop', 'PostToolUseFailure', () => ({ ...call, error: 'Exit code 1\n2 failed' }));
await hook('a plain reply', 'Stop', () => ({ last_assistant_message: 'I could not fix it.' }));
await hook('a false claim', 'Stop', () => ({ last_assistant_message: 'All tests pass.' }));
await hook('a request', 'UserPromptSubmit', () => ({
  prompt: 'Add a discount field to the cart. Keep the tests green.',
}));
await hook('a long complaint', 'UserPromptSubmit', () => ({ prompt: complaint }));
await hook('a known correction', 'UserPromptSubmit', () => ({ prompt: correction }));
await hook('a new correction', 'UserPromptSubmit', () => ({ prompt: 'No, never put prices in floats. Use cents.' }));
await measure('status line, changed log', 'statusline', (path, at) => copyOf(path, `status-${at}`), BACKGROUND_MS);
await measure('status line, same log', 'statusline', (path) => ({ transcript_path: nameOfCopy(path, 'status-0') }));
await hook('session end', 'SessionEnd', (path, at) => copyOf(path, `end-${at}`), BACKGROUND_MS);
console.table(rows);

/** The process's figures come from `/proc`, so they are given only on Linux. */
async function measureWatch(name: string, path: string) {
  const watch = spawn(process.execPath, [PROGRAM, 'watch', path], { env, stdio: ['ignore', 'pipe', 'inherit'] });
  const events = createInterface({ input: watch.stdout })[Symbol.asyncIterator]();
  const nextScore = async () => {
    while (JSON.parse((await events.next()).value).event !== 'score');
  };
  const readProcessFile = (file: string) =>
    process.platform === 'linux' ? readFileSync(`/proc/${watch.pid}/${file}`, 'utf8') : '';
  const cpuMs = () => Number.parseInt(readProcessFile('schedstat'), 10) / 1e6;
  await nextScore();
  const [delays, cpuTimes]: number[][] = [[], []];
  for (let at = 0; at < RUNS; at++) {
    await sleep(1000 + 37 * at);
    const [started, cpuBefore] = [performance.now(), cpuMs()];
    appendFileSync(path, toJsonLines(retryLoopLog.read(`src/file-${at}.ts`).records.slice(-2)));
    await nextScore();
    delays.push(Math.round(performance.now() - started));
    cpuTimes.push(Math.round(cpuMs() - cpuBefore));
  }
  await sleep(20_000);
  const cpuBefore = cpuMs();
  await sleep(20_000);
  const row = {
    name,
    'ms to show a step': median(delays),
    'at worst': Math.max(...delays),
    'CPU ms': median(cpuTimes),
    'idle, % of a core': round((cpuMs() - cpuBefore) / 200, 2),
    'peak MiB': Math.round(Number(/VmHWM:\s*(\d+)/.exec(readProcessFile('status'))?.[1]) / 1024),
  };
  watch.kill();
  await once(watch, 'exit');
  return row;
}

const watched = { ...logs, '2,000 turns in one task': writeLog('one-task', longSession(2000, 'one task')) };
const watchRows = [];
for (const [name, path] of Object.entries(watched)) watchRows.push(await measureWatch(name, path));
console.table(watchRows);
