import { mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import Sqlite from 'better-sqlite3';
import {
  argumentsOf,
  type Call,
  type Fields,
  FOLDER,
  INJECTED_TEXT,
  MODEL,
  type Reply,
  type SessionScript,
  textBlocks,
  type Writer,
} from '../session-script.ts';

export interface Export {
  info: Fields & { id: string };
  messages: { info: Fields & { id: string; time: { created: number } }; parts: Fields[] }[];
}

export function exportOf(work: SessionScript, parentID?: string): Export {
  const message = (time: string, info: Fields, parts: Fields[]) => ({
    info: { ...info, time: { created: Date.parse(time), completed: Date.parse(time) } },
    parts,
  });
  const assistant = ({ time, tokens: counts }: Call | Reply, finish: string, parts: Fields[]) => {
    const tokens = { input: counts.prompt - counts.cached, output: counts.output, cache: { read: counts.cached } };
    return message(time, { role: 'assistant', modelID: MODEL, tokens, finish }, [
      ...parts,
      { type: 'step-finish', tokens },
    ]);
  };
  const messages = work.map({
    prompt: ({ time, text }) =>
      message(time, { role: 'user' }, [...textBlocks(text), { type: 'text', text: INJECTED_TEXT, synthetic: true }]),
    reply: (reply) => assistant(reply, 'stop', textBlocks(reply.text)),
    call(call) {
      const state = {
        status: 'completed',
        input: argumentsOf(call, ['filePath', 'oldString', 'newString']),
        output: call.output,
        metadata: call.tool === 'shell' ? { exit: call.code } : {},
        time: { start: Date.parse(call.time), end: Date.parse(call.end) },
      };
      return assistant(call, 'tool-calls', [
        { type: 'tool', tool: call.tool.replace('shell', 'bash'), callID: call.id, state },
      ]);
    },
    interruption: ({ time }) => message(time, { role: 'assistant', error: { name: 'MessageAbortedError' } }, []),
  }) as Export['messages'];
  const name = work.id.slice(0, 8);
  for (const [at, { info }] of messages.entries()) info.id = `msg_${name}${String(at).padStart(3, '0')}`;
  const time = { created: Date.parse(work.start) };
  return { info: { id: `ses_${name}`, parentID, projectID: 'shop', directory: FOLDER, title: 'Cart', time }, messages };
}

export const openCode: Writer = {
  format: 'opencode',
  agent: 'opencode',
  path: () => 'export.json',
  records: (work) => [{ ...exportOf(work) }],
};

/** The files of OpenCode's older, pre-database layout, with their paths under `storage`. */
export function treeOf({ info, messages }: Export): [string, Fields][] {
  return [
    [`session/shop/${info.id}.json`, info],
    ...messages.flatMap((message): [string, Fields][] => [
      [`message/${info.id}/${message.info.id}.json`, message.info],
      ...message.parts.map((part, at): [string, Fields] => [`part/${message.info.id}/prt_${at}.json`, part]),
    ]),
  ];
}

/** Inserts or updates the sessions in an OpenCode database. */
export function putInDatabase(path: string, ...sessions: Export[]): string {
  mkdirSync(dirname(path), { recursive: true });
  const database = new Sqlite(path);
  database.exec(`
    CREATE TABLE IF NOT EXISTS session (id PRIMARY KEY, parent_id, directory, title, version, time_created, time_updated, revert);
    CREATE TABLE IF NOT EXISTS message (id PRIMARY KEY, session_id, time_created, time_updated, data);
    CREATE TABLE IF NOT EXISTS part (id PRIMARY KEY, message_id, session_id, data);`);
  const put = (table: string, ...values: unknown[]) =>
    database.prepare(`INSERT OR REPLACE INTO ${table} VALUES (${values.map(() => '?')})`).run(values);
  for (const { info: session, messages } of sessions) {
    const { id, parentID = null, directory, title, version = null, revert } = session;
    const began = (session.time as Fields).created;
    put('session', id, parentID, directory, title, version, began, began, revert ? JSON.stringify(revert) : null);
    for (const { info, parts } of messages) {
      put('message', info.id, session.id, info.time.created, info.time.created, JSON.stringify(info));
      for (const [at, { id: partId = `${info.id}${at}`, ...part }] of parts.entries())
        put('part', partId, info.id, session.id, JSON.stringify(part));
    }
  }
  database.close();
  return path;
}
