import { statSync } from 'node:fs';
import type { JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import type { Format, ReadOptions, SessionInFile } from '../format.ts';
import { RecordCounter, type RecordCounts } from '../input/record-counter.ts';
import { buildSessionFromSpans, findModelResponseSpans } from './read.ts';
import { type OtelSpan, readSpansByConversation, SPAN_LIST_KEYS } from './spans.ts';

interface ParsedSpanExport {
  key: string;
  conversations: Map<string, OtelSpan[]>;
  counts: RecordCounts;
}

/** Cached because one export can have hundreds of conversations, which are read one after another. */
let cachedSpanExport: ParsedSpanExport | undefined;

function loadSpanExport(path: string): ParsedSpanExport {
  const { size, mtimeMs } = statSync(path);
  const key = `${path} ${size} ${mtimeMs}`;
  if (cachedSpanExport?.key !== key) {
    const counter = new RecordCounter();
    const all = [...readSpansByConversation(path, counter)];
    const conversations = new Map(all.filter(([, spans]) => findModelResponseSpans(spans).size > 0));
    cachedSpanExport = { key, conversations, counts: counter.counts() };
  }
  return cachedSpanExport;
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const { conversations, counts } = loadSpanExport(path);
  const [first = ''] = conversations.keys();
  const id = options.part ?? first;
  const session = buildSessionFromSpans(id, conversations.get(id) ?? [], path, options);
  // Count a skipped line once, but list it for every conversation, because it may have had spans of any of them.
  return { ...session, malformedLines: id === first ? counts.malformedLines : 0, damagedLines: counts.damagedLines };
}

/** OpenTelemetry's GenAI spans, as OTLP JSON. */
export const openTelemetry: Format = {
  id: 'otel',
  markerRegex: /"resourceSpans":/,
  recognises: (record: JsonObject): boolean => SPAN_LIST_KEYS.some((key) => Array.isArray(record[key])),
  read,
  parts: (path: string): SessionInFile[] =>
    [...loadSpanExport(path).conversations.keys()].map((id) => ({ id, written: null })),
};
