import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import { type Fields, type SessionScript, textBlocks, type Writer } from '../session-script.ts';
import { type Export, exportOf } from './opencode.ts';

export interface ExportV2 {
  info: Fields & { id: string };
  messages: Fields[];
}

function upgradeCall({ tool, callID, state: { status, input, output, metadata, time } }) {
  const { filePath, ...rest } = input;
  return {
    type: 'tool',
    id: callID,
    name: { bash: 'shell', task: 'subagent' }[tool] ?? tool,
    state: { status, input: { path: filePath, ...rest }, content: textBlocks(output), metadata },
    time: { created: time.start, ran: time.start, completed: time.end },
  };
}

function upgradeMessage({ info: { id, role, time, modelID, tokens, cost, finish, error }, parts }): Fields[] {
  if (role === 'user')
    return parts.map(({ text, synthetic }) =>
      synthetic ? { id: `${id}s`, type: 'synthetic', text, time } : { id, type: 'user', text, time },
    );
  const content = parts.flatMap((part) =>
    part.type === 'tool' ? upgradeCall(part) : part.type === 'text' ? part : [],
  );
  const message = { id, type: 'assistant', model: { id: modelID }, content, tokens, cost, finish, time };
  const idle = { id: `${id}i`, type: 'idle', outcome: error ? 'interrupted' : 'succeeded', time };
  if (error) return [{ ...message, error: { type: 'aborted', message: 'Step interrupted' } }, idle];
  return finish === 'stop' ? [message, idle] : [message];
}

/** The session as OpenCode 2 has it, under the same ids. */
export function upgrade({ info: { directory, version: _, ...info }, messages }: Export): ExportV2 {
  return { info: { ...info, location: { directory } }, messages: messages.flatMap(upgradeMessage) };
}

export function exportV2Of(work: SessionScript, parentID?: string): ExportV2 {
  return upgrade(exportOf(work, parentID));
}

export const openCode2: Writer = {
  format: 'opencode',
  agent: 'opencode',
  path: () => 'export.json',
  records: (work) => [{ ...exportV2Of(work) }],
};

/** Inserts or updates the sessions. Like OpenCode, it keeps a response's content in `session_part`. */
export function putInDatabaseV2(path: string, ...sessions: ExportV2[]): string {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path);
  database.exec(`
    CREATE TABLE IF NOT EXISTS session_v2
      (id PRIMARY KEY, parent_id, fork_session_id, directory, title, version, revert, time_created, time_updated);
    CREATE TABLE IF NOT EXISTS session_message (id PRIMARY KEY, session_id, type, seq, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS session_part (message_id, session_id, ordinal, data, PRIMARY KEY (message_id, ordinal));`);
  const put = (table: string, ...values: unknown[]) =>
    database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?')})`).run(values);
  database.transaction(() => {
    for (const { info, messages } of sessions) {
      const { id: owner, parentID, fork, location, title, version = '2.2.5', time } = info;
      const revert = JSON.stringify(info.revert);
      put(
        'session_v2',
        owner,
        parentID,
        fork?.sessionID,
        location.directory,
        title,
        version,
        revert,
        time.created,
        time.created,
      );
      for (const [seq, { id, type, content, ...data }] of messages.entries()) {
        const json = JSON.stringify({ ...data, content: content && [] });
        put('session_message', id, owner, type, seq, data.time.created, data.time.created, json);
        for (const [at, part] of (content ?? []).entries()) put('session_part', id, owner, at, JSON.stringify(part));
      }
    }
  })();
  database.close();
  return path;
}
