import {
  argumentsOf,
  type Call,
  type Fields,
  INJECTED_TEXT,
  MODEL,
  type Reply,
  type SessionScript,
  type Writer,
} from '../session-script.ts';

function attributes(values: Fields): Fields[] {
  return Object.entries(values).map(([key, value]) => ({
    key,
    value: typeof value === 'number' ? { intValue: String(value) } : { stringValue: value },
  }));
}

export function spansOf(work: SessionScript): Fields[] {
  const history: Fields[] = [{ role: 'system', parts: [{ type: 'text', content: INJECTED_TEXT }] }];
  let idleSince = work.start;
  const span = (spanId: string, parentSpanId: string, start: string, end: string, values: Fields) => ({
    traceId: work.id,
    spanId,
    parentSpanId,
    startTimeUnixNano: `${Date.parse(start)}000000`,
    endTimeUnixNano: `${Date.parse(end)}000000`,
    attributes: attributes({ 'gen_ai.conversation.id': work.id, ...values }),
  });
  // A framework's span wraps the client's span and repeats its usage.
  const chat = ({ id, time, end, tokens }: Call | Reply, part: Fields) => {
    const answer = { role: 'assistant', parts: [part] };
    const values = {
      'gen_ai.operation.name': 'chat',
      'gen_ai.response.model': MODEL,
      'gen_ai.usage.input_tokens': tokens.prompt,
      'gen_ai.usage.cache_read.input_tokens': tokens.cached,
      'gen_ai.usage.output_tokens': tokens.output,
      'gen_ai.input.messages': JSON.stringify(history),
      'gen_ai.output.messages': JSON.stringify([answer]),
    };
    const spans = [span(`outer ${id}`, '', idleSince, time, values), span(id, `outer ${id}`, idleSince, time, values)];
    history.push(answer);
    idleSince = end;
    return spans;
  };
  return work.map({
    prompt({ time, text }) {
      history.push({ role: 'user', parts: [{ type: 'text', content: text }] });
      idleSince = time;
      return [];
    },
    reply: (reply) => chat(reply, { type: 'text', content: reply.text }),
    call(call) {
      const { id, tool, output } = call;
      const spans = chat(call, { type: 'tool_call', id, name: tool, arguments: argumentsOf(call) });
      history.push({ role: 'tool', parts: [{ type: 'tool_call_response', id, response: output }] });
      const execution = span(`tool ${id}`, '', call.time, call.end, {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.tool.name': tool,
        'gen_ai.tool.call.id': id,
        'gen_ai.tool.call.result': output,
      });
      return [...spans, { ...execution, status: { code: call.code ? 2 : 0 } }];
    },
    interruption: () => [],
  });
}

export function exportOfSpans(spans: Fields[]): Fields {
  return {
    resourceSpans: [
      { resource: { attributes: attributes({ 'service.name': 'shop-agent' }) }, scopeSpans: [{ spans }] },
    ],
  };
}

export const otel: Writer = {
  format: 'otel',
  agent: 'shop-agent',
  path: () => 'traces.jsonl',
  lacks: ['interruptions', 'folder'],
  records: (work) => spansOf(work).map((span) => exportOfSpans([span])),
};
