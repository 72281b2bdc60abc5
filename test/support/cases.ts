import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { getEfficiency } from '../../src/index.ts';
import { toJsonLines } from './claude-log.ts';
import { ROOT, Sandbox } from './sandbox.ts';

export const casePath = (name: string) => join(ROOT, 'test/cases', name);
export const readCase = (name: string) => readFileSync(casePath(name), 'utf8');
export const recordsOfCase = (name: string) =>
  readCase(name)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

export const ALL_DAYS = { days: 9999, until: '2040-01-01' };

/** Scores the files, and gives the figures that the cases state. Tokens are counted across files, as reports do. */
export async function summarise(paths: string[], sandbox = new Sandbox()) {
  const { sessions, errors } = await sandbox.score(paths, { store: false });
  const report = await getEfficiency({ ...sandbox.options, ...ALL_DAYS, paths });
  const tasks = sessions.flatMap(({ task_metrics }) => task_metrics);
  const sum = (key: string) => sessions.reduce((total, { totals }) => total + totals[key], 0);
  return {
    errors,
    sessions: sessions.length,
    distinctTasks: report.total_tasks,
    intents: tasks.map((task) => task.user_intent),
    outcomes: tasks.map((task) => task.outcome),
    seconds: tasks.map((task) => task.wall_time),
    statuses: tasks.flatMap((task) => task.execution_trace.map(({ status }) => status)),
    pushback: tasks.reduce((total, task) => total + task.pushback_count, 0),
    messages: sum('human_messages'),
    calls: sum('tool_calls'),
    unknown: sum('unknown_records'),
    missingLogs: sum('missing_sub_agent_logs'),
    ...report.billed_tokens,
    tasks,
    report,
  };
}

/** Like `summarise`, for logs given as records by file name. */
export function summariseLogs(logs: Record<string, unknown[]>) {
  const sandbox = new Sandbox();
  for (const [name, records] of Object.entries(logs)) sandbox.write(`logs/${name}`, toJsonLines(records));
  return summarise([sandbox.path('logs')], sandbox);
}

export const summariseLog = (records: unknown[]) => summariseLogs({ 'log.jsonl': records });
