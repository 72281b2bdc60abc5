import { type ListFailuresOptions, listFailures } from '../../src/index.ts';
import { ClaudeLog } from './claude-log.ts';
import type { Sandbox } from './sandbox.ts';

export const PNPM_CORRECTIONS = [
  'No, use pnpm, not npm.',
  'I told you we use pnpm in this repo',
  'Stop using npm. This project uses pnpm.',
  'Why did you run npm install again? Use pnpm.',
];
export const MIGRATION_CORRECTIONS = [
  "No, don't modify existing migrations, create a new one.",
  'No, never edit an old migration.',
  'You changed an applied migration again',
  'Wrong. Do not touch old migrations, I told you before.',
];

const NOW = Date.now();

/** Relative to the real clock, because obs dates a fix with the current time. */
export function daysFromNow(days: number): string {
  return new Date(NOW + days * 86_400_000).toISOString();
}

export function dateFromNow(days: number): string {
  return daysFromNow(days).slice(0, 10);
}

/** A session with one finished and tested task, followed by the user's feedback. */
export function taskLog(name: string, day: number, feedback: string[] = [], common = {}): ClaudeLog {
  const log = new ClaudeLog(name, daysFromNow(day), common);
  log
    .user(`Add a column for ${name} to the report`)
    .read('src/report.ts')
    .edit('src/report.ts')
    .test(true)
    .say('Added it.');
  for (const text of feedback) log.user(text).edit('src/report.ts').test(true).say('Changed.');
  return log;
}

/** Writes to Claude Code's default log folder, so every command finds the log. */
export function saveLog(sandbox: Sandbox, log: ClaudeLog): string {
  return sandbox.write(`.claude/projects/shop/${log.sessionId}.jsonl`, log);
}

/** Saves one session per message, a day apart. */
export function saveCorrections(sandbox: Sandbox, messages: string[], firstDay = -10, common = {}): string[] {
  return messages.map((text, at) =>
    saveLog(
      sandbox,
      taskLog(`${text} ${firstDay + at}`.replace(/\W/g, '').slice(-12) + at, firstDay + at, [text], common),
    ),
  );
}

export async function patternsIn(sandbox: Sandbox, options: ListFailuresOptions = {}) {
  return (await listFailures({ ...sandbox.options, ...options })).patterns;
}

/** Runs obs with `--json` and parses the output. Throws if the command fails. */
export async function runJson(sandbox: Sandbox, args: string[], options = {}) {
  const { status, stdout, stderr } = await sandbox.obs([...args, '--json'], options);
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}
