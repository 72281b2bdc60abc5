import { statSync } from 'node:fs';
import type { JsonObject } from '../../base/json.ts';
import type { Session } from '../../session/session.ts';
import type { Format, Part, ReadOptions } from '../format.ts';
import { type Counts, Tally } from '../input/tally.ts';
import { responseSpans, sessionOfSpans } from './read.ts';
import { conversationsIn, SPAN_LISTS, type Span } from './spans.ts';

interface Export {
  key: string;
  conversations: Map<string, Span[]>;
  counts: Counts;
}

/** One export can hold hundreds of conversations, which are read one after another. */
let lastRead: Export | undefined;

function exportAt(path: string): Export {
  const { size, mtimeMs } = statSync(path);
  const key = `${path} ${size} ${mtimeMs}`;
  if (lastRead?.key !== key) {
    const tally = new Tally();
    const all = [...conversationsIn(path, tally)];
    const conversations = new Map(all.filter(([, spans]) => responseSpans(spans).size > 0));
    lastRead = { key, conversations, counts: tally.counts() };
  }
  return lastRead;
}

function read(path: string, _companions: string[], options: ReadOptions = {}): Session {
  const { conversations, counts } = exportAt(path);
  const [first = ''] = conversations.keys();
  const id = options.part ?? first;
  const session = sessionOfSpans(id, conversations.get(id) ?? [], path, options);
  // A skipped line is counted once, but it may have held spans of any conversation.
  return { ...session, malformedLines: id === first ? counts.malformedLines : 0, damagedLines: counts.damagedLines };
}

/** OpenTelemetry's GenAI spans, as OTLP JSON. */
export const openTelemetry: Format = {
  id: 'otel',
  recognises: (record: JsonObject): boolean => SPAN_LISTS.some((key) => Array.isArray(record[key])),
  read,
  parts: (path: string): Part[] => [...exportAt(path).conversations.keys()].map((id) => ({ id, written: null })),
};
