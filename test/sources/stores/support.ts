import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import type { SessionMetrics } from '../../../src/metrics/schema.ts';
import { discover } from '../../../src/sources/discover.ts';
import { cartFixSession } from '../formats/session-script.ts';

export const OPENCODE_DATABASE = '.local/share/opencode/opencode.db';
export const OPENCLAW_DATABASE = '.openclaw/agents/main/agent/openclaw-agent.sqlite';

export function runSql(path: string, sql: string, ...values: unknown[]): string {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path);
  if (values.length > 0) database.prepare(sql).run(values);
  else database.exec(sql);
  database.close();
  return path;
}

export const readSessions = (path: string) =>
  discover([path]).transcripts.map((each) => each.format.read(each.path, each.relatedFiles, { part: each.part?.id }));

export const correctedSession = (name?: string) =>
  cartFixSession(name).ask('No, that is wrong. It still does not work.').say('I see why.');

/** All that labels, ratings and `forget` refer to. */
export const idsOf = ({ session_id, session_key, task_metrics }: SessionMetrics) => ({
  session_id,
  session_key,
  tasks: task_metrics.map(({ id, responses, user_signals }) => [
    id,
    [...responses, ...user_signals].map((each) => each.id),
  ]),
});

export function sumOf(sessions: SessionMetrics[]) {
  const sum = (pick: (session: SessionMetrics) => number | null) =>
    sessions.reduce((total, session) => total + (pick(session) ?? 0), 0);
  return {
    tasks: sum(({ task_metrics }) => task_metrics.length),
    messages: sum(({ totals }) => totals.human_messages),
    calls: sum(({ totals }) => totals.tool_calls),
    output: sum(({ totals }) => totals.tokens.output),
    cents: Math.round(100 * sum(({ totals }) => totals.cost_usd)),
  };
}
