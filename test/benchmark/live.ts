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
const longLog = join(scratch, 'long.jsonl');
writeLongSession(largest, longLog, 20 << 20);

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
const correctionLogs = ['first', 'second'].map((name) => {
  const path = join(scratch, `${name}.jsonl`);
  writeFileSync(
    path,
    String(new ClaudeLog(name).user('Fix the cart').say('Committed.').user(correction).say('Sorry.')),
  );
  return path;
});
run([PROGRAM, 'score', ...correctionLogs]);

const retryLoopLog = new ClaudeLog('stuck').user('Fix the cart').edit('src/cart.ts').test(false).test(false);
appendFileSync(longLog, String(retryLoopLog));
const call = { tool_name: 'Bash', tool_input: { command: 'npm test' }, tool_use_id: 'toolu_last' };
const rows: object[] = [];

async function measure(name: string, flag: string, payload: (at: number) => object, pause = 0) {
  const pairs = [];
  for (let at = 0; at < RUNS; at++) {
    const input = JSON.stringify({
      session_id: `${name} ${at}`,
      transcript_path: longLog,
      cwd: scratch,
      ...payload(at),
    });
    pairs.push({ bare: run(['-e', '0']).ms, ...run([PROGRAM, 'hook', flag], input) });
    await sleep(pause);
  }
  const [ms, bare] = [median(pairs.map((each) => each.ms)), median(pairs.map((each) => each.bare))];
  rows.push({
    name,
    ms: Math.round(ms),
    'times node -e 0': round(ms / bare, 1),
    said: pairs[RUNS - 1].stdout.slice(0, 44),
  });
}

function copyOf(path: string, name: string): { transcript_path: string } {
  copyFileSync(path, join(scratch, name));
  return { transcript_path: join(scratch, name) };
}

const hook = (name: string, hook_event_name: string, fields: (at: number) => object, pause = 0) =>
  measure(name, '--nudges', (at) => ({ hook_event_name, ...fields(at) }), pause);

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
await measure('status line, first call', 'statusline', (at) => copyOf(longLog, `status-${at}.jsonl`), BACKGROUND_MS);
await measure('status line, later', 'statusline', () => ({ transcript_path: join(scratch, 'status-0.jsonl') }));
await hook('session end', 'SessionEnd', (at) => copyOf(longLog, `end-${at}.jsonl`), BACKGROUND_MS);
await hook('session end, 2 MB, scored within the call', 'SessionEnd', (at) => copyOf(largest, `short-${at}.jsonl`));
console.table(rows);

const watch = spawn(process.execPath, [PROGRAM, 'watch', longLog], { env, stdio: ['ignore', 'pipe', 'inherit'] });
const events = createInterface({ input: watch.stdout })[Symbol.asyncIterator]();
const nextScore = async () => {
  while (JSON.parse((await events.next()).value).event !== 'score');
};
await nextScore();
const delays = [];
for (let at = 0; at < RUNS; at++) {
  await sleep(1000 + 37 * at);
  const started = performance.now();
  appendFileSync(longLog, toJsonLines(retryLoopLog.read(`src/file-${at}.ts`).records.slice(-2)));
  await nextScore();
  delays.push(Math.round(performance.now() - started));
}
console.log(`a new line shows in watch after ${median(delays)} ms, at worst ${Math.max(...delays)} ms`);
if (process.platform === 'linux') {
  const cpuMs = () => Number(readFileSync(`/proc/${watch.pid}/schedstat`, 'utf8').split(' ')[0]) / 1e6;
  await sleep(20_000);
  const before = cpuMs();
  await sleep(20_000);
  const memory = /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${watch.pid}/status`, 'utf8'))?.[1];
  console.log(
    `idle: ${round((cpuMs() - before) / 200, 2)}% of a core; peak memory ${Math.round(Number(memory) / 1024)} MiB`,
  );
}
watch.kill();
await once(watch, 'exit');
