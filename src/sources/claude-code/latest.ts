import { closeSync, openSync, statSync } from 'node:fs';
import type { JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import { readRange } from '../input/bytes.ts';
import { NEWLINE_BYTE, RecordParser } from '../input/record-parser.ts';
import type { RecordSource } from '../input/records.ts';
import type { HookToolCall } from './hook-payload.ts';
import { readClaudeCode } from './read.ts';

const RESPONSE_SEARCH_BYTES = 1 << 19;

/** The complete lines at the end of a transcript. The file does not exist until the first prompt has been sent. */
export function readTail(path: string, maxBytes: number): Buffer {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile()) return Buffer.alloc(0);
  const start = Math.max(0, stats.size - maxBytes);
  const file = openSync(path, 'r');
  try {
    const bytes = readRange(file, start, stats.size - start);
    return start === 0 ? bytes : bytes.subarray(bytes.indexOf(NEWLINE_BYTE) + 1 || bytes.length);
  } finally {
    closeSync(file);
  }
}

export function hasRecentResponse(path: string): boolean {
  return /"type": ?"assistant"/.test(readTail(path, RESPONSE_SEARCH_BYTES).toString());
}

export function buildToolCallRecords({ id, tool, input, output, failed }: HookToolCall): JsonObject[] {
  const result = { type: 'tool_result', tool_use_id: id ?? 'hook', content: output, is_error: failed };
  return [
    { type: 'assistant', message: { content: [{ type: 'tool_use', id: result.tool_use_id, name: tool, input }] } },
    { type: 'user', message: { content: [result] } },
  ];
}

export function buildReplyRecord(text: string): JsonObject {
  return { type: 'assistant', message: { content: [{ type: 'text', text }] } };
}

/** The transcript lags behind the hooks, so this appends records from the hook's payload. Calls are deduplicated. */
export function parseTailWithHookRecords(bytes: Buffer, hookRecords: JsonObject[], workingFolder: string): Session {
  const records: RecordSource = (_, options) => {
    const parser = new RecordParser(options);
    const written = [...parser.feed(bytes), ...parser.end()];
    const line = (written.at(-1)?.line ?? 0) + 1;
    return [...written, ...hookRecords.map((record, at) => ({ line: line + at, record }))];
  };
  const session = readClaudeCode('', [], { records });
  return { ...session, workingFolder: session.workingFolder ?? workingFolder };
}
