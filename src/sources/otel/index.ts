import { statSync } from 'node:fs';
import type { JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import type { Format, ReadOptions, SessionInFile } from '../format.ts';
import { RecordCounter, type RecordCounts } from '../input/record-counter.ts';
import { responseSpans, sessionOfSpans } from './read.ts';
import { conversationsIn, type OtelSpan, SPAN_LISTS } from './spans.ts';

interface ExportFile {
  key: string;
  conversations: Map<string, OtelSpan[]>;
  counts: RecordCounts;
}

/** Cached because one export can have hundreds of conversations, which are read one after another. */
let lastRead: ExportFile | undefined;

function readExport(path: string): ExportFile {
  const { size, mtimeMs } = statSync(path);
  const key = `${path} ${size} ${mtimeMs}`;
  if (lastRead?.key !== key) {
    const counter = new RecordCounter();
    const all = [...conversationsIn(path, counter)];
    const conversations = new Map(all.filter(([, spans]) => responseSpans(spans).size > 0));
    lastRead = { key, conversations, counts: counter.counts() };
  }
  return lastRead;
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const { conversations, counts } = readExport(path);
  const [first = ''] = conversations.keys();
  const id = options.part ?? first;
  const session = sessionOfSpans(id, conversations.get(id) ?? [], path, options);
  // Count a skipped line once, but list it for every conversation, because it may have had spans of any of them.
  return { ...session, malformedLines: id === first ? counts.malformedLines : 0, damagedLines: counts.damagedLines };
}

/** OpenTelemetry's GenAI spans, as OTLP JSON. */
export const openTelemetry: Format = {
  id: 'otel',
  recognises: (record: JsonObject): boolean => SPAN_LISTS.some((key) => Array.isArray(record[key])),
  read,
  parts: (path: string): SessionInFile[] =>
    [...readExport(path).conversations.keys()].map((id) => ({ id, written: null })),
};
