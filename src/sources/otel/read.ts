import { asNonEmptyString, asText, type JsonObject } from '../../base/json.ts';
import { type Session, stepsOf } from '../../session/session.ts';
import { ConversationLog } from '../chat/conversation.ts';
import { addChatMessage, parseMessageCalls } from '../chat/messages.ts';
import { RequestHistory } from '../chat/requests.ts';
import { parseChatToolResult } from '../chat/results.ts';
import { contentToText, parseToolInput } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { locationAt } from '../session-log.ts';
import { getSpanField, messagesOfSpan, tiersOfSpan, usageOfSpan } from './content.ts';
import { conversationIdOf, type OtelSpan } from './spans.ts';

function isToolSpan(span: OtelSpan): boolean {
  return /^(?:execute_tool|TOOL)$/.test(asText(getSpanField(span, 'operation')));
}

function mayBeResponse(span: OtelSpan): boolean {
  const operation = asText(getSpanField(span, 'operation'));
  if (isToolSpan(span) || /^(?:embeddings?|retrieval)$/i.test(operation)) return false;
  return /^(?:chat|LLM)$/.test(operation) || usageOfSpan(span) !== null || messagesOfSpan(span, 'received').length > 0;
}

/** Each layer of a framework reports the same response again, so only the innermost span counts. */
export function findModelResponseSpans(spans: OtelSpan[]): Set<OtelSpan> {
  const byId = new Map(spans.map((span) => [span.id, span]));
  const candidates = spans.filter(mayBeResponse);
  const outer = new Set<OtelSpan>();
  for (const span of candidates) {
    // A model call made by a tool is a separate response, so stop at tool spans.
    for (let up = byId.get(span.parentId); up && !outer.has(up) && !isToolSpan(up); up = byId.get(up.parentId))
      outer.add(up);
  }
  const innermost = candidates.filter((span) => span.id === '' || !outer.has(span));
  return new Set(new Map(innermost.map((span) => [span.attributes['gen_ai.response.id'] ?? span, span])).values());
}

function addToolSpan(conversation: ConversationLog, span: OtelSpan): void {
  const [id, name] = [asNonEmptyString(getSpanField(span, 'callId')), asNonEmptyString(getSpanField(span, 'tool'))];
  const call = { id, name, input: parseToolInput(getSpanField(span, 'arguments')) };
  const response = conversation.events.findLast((event) => event.kind === 'response');
  const start = locationAt(span.line, span.start);
  // If content is not recorded, this span is the only evidence of the call.
  const step =
    conversation.findPendingCall((pending, pendingId) =>
      id && pendingId ? id === pendingId : pending.tool === name,
    ) ??
    (response
      ? conversation.call(start, response, id, name, call.input)
      : conversation.addAssistantMessage(start, null, [call], {})[0]);
  const result = getSpanField(span, 'result');
  const end = locationAt(span.line, span.end);
  // The next request may have the result that this span omits.
  if (result === undefined && !span.failed) Object.assign(step ?? {}, { status: 'ok', endTime: span.end });
  else conversation.closeCall(step, end, parseChatToolResult({ content: result, is_error: span.failed || undefined }));
}

export function buildSessionFromSpans(id: string, spans: OtelSpan[], path: string, options: ReadOptions): Session {
  const conversation = new ConversationLog(options);
  const history = new RequestHistory();
  const responses = findModelResponseSpans(spans);
  const isWholeConversation = spans.some(conversationIdOf);
  const isTyped = ({ role, content }: JsonObject): boolean => role === 'user' && contentToText(content) !== '';
  // Spans are exported in any order, but later stages rely on line numbers, so number the spans in time order.
  const used = spans.filter((span) => responses.has(span) || isToolSpan(span));
  for (const span of conversation.counter.tallyRecords(used.map((each, at) => ({ ...each, line: at + 1 })))) {
    if (isToolSpan(span)) {
      addToolSpan(conversation, span);
      continue;
    }
    const sent = messagesOfSpan(span, 'sent');
    // A trace with no conversation id is one turn, and the history that it resends belongs to other traces.
    const first = Math.max(history.advanceToFirstNewIndex(sent), isWholeConversation ? 0 : sent.findLastIndex(isTyped));
    const start = locationAt(span.line, span.start);
    for (const message of sent.slice(first)) addChatMessage(conversation, message, start);
    const [answer = {}] = messagesOfSpan(span, 'received');
    if (span.failed) conversation.mark('outage', start);
    else {
      conversation.addAssistantMessage(
        locationAt(span.line, span.start),
        asNonEmptyString(span.attributes['gen_ai.response.id']),
        parseMessageCalls(answer),
        {
          endTime: span.end,
          text: contentToText(answer.content),
          model: asNonEmptyString(getSpanField(span, 'model')),
          usage: usageOfSpan(span),
          tiers: tiersOfSpan(span),
        },
      );
    }
  }
  const attributeOf = (key: string): string | null =>
    [...used, ...spans].map((span) => asNonEmptyString(span.attributes[key])).find(Boolean) ?? null;
  return conversation.buildSession(path, {
    id,
    agent: attributeOf('gen_ai.agent.name') ?? attributeOf('service.name') ?? 'otel',
    agentVersion: attributeOf('gen_ai.agent.version'),
    repository: attributeOf('vcs.repository.url.full'),
    recordsSteps: stepsOf(conversation.events).length > 0,
  });
}
