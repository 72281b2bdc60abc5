import { groupBy } from '../../base/group.ts';
import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { checkNesting } from '../input/limits.ts';
import type { RecordCounter } from '../input/record-counter.ts';
import { nestedRecordsOf } from '../input/records.ts';
import { timeOf } from '../times.ts';

export interface OtelSpan {
  line: number;
  id: string;
  parentId: string;
  traceId: string;
  start: number | null;
  end: number | null;
  failed: boolean;
  /** The resource's attributes, overridden by the span's own. */
  attributes: JsonObject;
}

export const SPAN_LIST_KEYS: readonly string[] = ['resourceSpans', 'batches'];

function decodeAttributeValue(value: unknown): unknown {
  const { arrayValue, kvlistValue, ...scalar } = asObject(value);
  if (arrayValue) return asObjects(asObject(arrayValue).values).map(decodeAttributeValue);
  return kvlistValue ? decodeAttributes(asObject(kvlistValue).values) : Object.values(scalar)[0];
}

function decodeAttributes(list: unknown): JsonObject {
  return Object.fromEntries(asObjects(list).map(({ key, value }) => [asText(key), decodeAttributeValue(value)]));
}

function parseSpan(span: JsonObject, resource: JsonObject, line: number): OtelSpan {
  const attributes = { ...resource, ...decodeAttributes(span.attributes) };
  const { code } = asObject(span.status);
  return {
    line,
    id: asText(span.spanId),
    parentId: asText(span.parentSpanId),
    traceId: asText(span.traceId),
    start: timeOf(span.startTimeUnixNano),
    end: timeOf(span.endTimeUnixNano),
    failed: asNumber(code) === 2 || code === 'STATUS_CODE_ERROR' || 'error.type' in attributes,
    attributes,
  };
}

export function conversationIdOf({ attributes }: OtelSpan): string | null {
  return asNonEmptyString(attributes['gen_ai.conversation.id'] ?? attributes['session.id']);
}

/** Groups a file's spans by conversation id, or by trace if there is none. Each group is in time order. */
export function readSpansByConversation(path: string, counter: RecordCounter): Map<string, OtelSpan[]> {
  // An exporter that retries sends a span twice.
  const spans = new Map<unknown, OtelSpan>();
  for (const entry of counter.read(path)) {
    for (const { line, record } of SPAN_LIST_KEYS.flatMap((key) => nestedRecordsOf(entry, key))) {
      checkNesting(record);
      const resource = decodeAttributes(asObject(record.resource).attributes);
      const scopes = asObjects(record.scopeSpans ?? record.instrumentationLibrarySpans);
      for (const span of scopes
        .flatMap((scope) => asObjects(scope.spans))
        .map((each) => parseSpan(each, resource, line)))
        spans.set(span.id ? `${span.traceId} ${span.id}` : span, span);
    }
  }
  const inOrder = [...spans.values()].sort((a, b) => (a.start ?? 0) - (b.start ?? 0));
  const conversationByTrace = new Map(
    inOrder.filter(conversationIdOf).map((span) => [span.traceId, conversationIdOf(span)]),
  );
  return groupBy(inOrder, (span) => conversationIdOf(span) ?? conversationByTrace.get(span.traceId) ?? span.traceId);
}
