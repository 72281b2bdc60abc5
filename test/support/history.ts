import { execFileSync } from 'node:child_process';
import { seededRandom } from '../../src/base/random.ts';
import { ClaudeLog, toJsonLines } from './claude-log.ts';
import type { Sandbox } from './sandbox.ts';

/** Report options that cover days 0 to 120 of `timeOnDay`. */
export const HISTORY_WINDOW = { paths: ['logs'], days: 125, until: '2026-06-30' };
export const HISTORY_FLAGS = ['logs', '--days', '125', '--until', '2026-06-30'];

/** Day 0 is 2 March 2026. */
export function timeOnDay(at: number, hour = 12): string {
  return new Date(Date.UTC(2026, 2, at + 2, hour)).toISOString();
}

export interface DayOptions {
  /** `bad` claims that failing tests pass. `unchecked` never runs the tests. */
  work?: 'good' | 'unchecked' | 'bad';
  model?: string;
  version?: string;
  cwd?: string;
  tokens?: number;
  pushback?: boolean;
}

function buildLog(name: string, start: string, seed: number, options: DayOptions): ClaudeLog {
  const { work = 'good', model, tokens = 900, pushback, ...common } = options;
  const random = seededRandom(seed);
  const cost = () => ({ tokens: Math.round(tokens * (0.5 + random())) });
  const log = new ClaudeLog(name, start, common);
  log.model = model ?? log.model;
  log.user('Fix the rounding of the cart total').read('src/cart.ts', 3, cost()).edit('src/cart.ts', 'a', 'b', cost());
  if (work !== 'unchecked') log.test(work === 'good', cost());
  log.say(`The cart total is now rounded.${work === 'bad' ? ' All tests pass.' : ''}`);
  if (pushback) log.user('No, that is wrong. It still does not work.').say('Sorry, I see.');
  return log;
}

/** Writes one session a day into `logs`, with randomly varied token costs. */
export function writeDays(sandbox: Sandbox, count: number, dayAt: (at: number) => DayOptions, from = 0): void {
  for (let at = from; at < from + count; at++)
    sandbox.write(`logs/${at}.jsonl`, buildLog(`day ${at}`, timeOnDay(at), at, dayAt(at)));
}

/** Writes more sessions into `logs`, an hour apart in the afternoon of one day. */
export function writeSessionsOfDay(sandbox: Sandbox, day: number, count: number, options: DayOptions): void {
  for (let at = 0; at < count; at++) {
    const log = buildLog(`day ${day} ${at} ${options.cwd}`, timeOnDay(day, 13 + at), 1000 * at + day, options);
    sandbox.write(`logs/${log.sessionId}.jsonl`, log);
  }
}

/** A successful session in the generic chat format. */
export function chatLogOnDay(at: number, agent: string, hasUsage: boolean): string {
  const usage = (prompt_tokens: number) => hasUsage && { usage: { prompt_tokens, completion_tokens: 50 } };
  const call = { id: 'call_1', function: { name: 'bash', arguments: '{"command":"ls src"}' } };
  return toJsonLines([
    { role: 'user', content: 'List the source files', timestamp: timeOnDay(at), agent },
    { role: 'assistant', tool_calls: [call], timestamp: timeOnDay(at), ...usage(100) },
    { role: 'tool', tool_call_id: 'call_1', content: 'cart.ts', timestamp: timeOnDay(at) },
    { role: 'assistant', content: 'The only source file is cart.ts.', timestamp: timeOnDay(at), ...usage(90_000) },
  ]);
}

/** Makes the sandbox a git repository. `commit` commits a file at 06:00 on the given day, before that day's session. */
export function initRepository(sandbox: Sandbox) {
  const git = (args: string[], date = timeOnDay(0)) =>
    execFileSync('git', ['-c', 'user.name=dev', '-c', 'user.email=dev@example.com', ...args], {
      cwd: sandbox.folder,
      env: { ...sandbox.env, PATH: process.env.PATH, GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date },
      encoding: 'utf8',
      stdio: 'pipe',
    }).trim();
  sandbox.env.PATH = process.env.PATH as string;
  git(['init']);
  const commit = (day: number, file: string, text = `Rules of day ${day}\n`) => {
    sandbox.write(file, text);
    git(['add', file]);
    git(['commit', '-m', 'Change'], timeOnDay(day, 6));
    return git(['rev-parse', '--short', 'HEAD']);
  };
  return { git, commit };
}
