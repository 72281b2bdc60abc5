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

const TOOLS = { shell: 'run_shell_command', read: 'read_file', edit: 'replace' };

function response({ id, time, tokens }: Call | Reply, content: string): Fields {
  const counts = { input: tokens.prompt, cached: tokens.cached, output: tokens.output - 20, thoughts: 20 };
  return { id, timestamp: time, type: 'gemini', content, model: MODEL, tokens: counts };
}

function withCall(call: Call): Fields {
  const { id, tool, code } = call;
  const output = tool === 'shell' ? `Output: ${call.output}${code ? `\nExit Code: ${code}` : ''}` : call.output;
  const result = [{ functionResponse: { id, response: { output } } }];
  const toolCall = { id, name: TOOLS[tool], args: argumentsOf(call), status: 'success', timestamp: call.end, result };
  return { ...response(call, ''), toolCalls: [toolCall] };
}

function messages(work: SessionScript, ofCall: (call: Call) => Fields[]): Fields[] {
  return work.map({
    prompt: ({ id, time, text }) => ({
      id,
      timestamp: time,
      type: 'user',
      content: [{ text: `<session_context>${INJECTED_TEXT}</session_context>` }, { text }],
    }),
    reply: (reply) => response(reply, reply.text),
    call: ofCall,
    interruption: ({ id, time }) => ({ id, timestamp: time, type: 'info', content: 'Request cancelled.' }),
  });
}

const header = ({ id, start }: SessionScript) => ({ sessionId: id, projectHash: 'abc', startTime: start });

export const gemini: Writer = {
  format: 'gemini',
  agent: 'gemini',
  path: ({ id }) => `.gemini/tmp/shop/chats/session-${id}.jsonl`,
  isInDefaultFolder: true,
  lacks: ['folder'],
  // Gemini writes the whole message again when its tool call finishes.
  records: (work) => [header(work), ...messages(work, (call) => [response(call, ''), withCall(call)]), { $set: {} }],
};

export const geminiDocument: Writer = {
  ...gemini,
  path: ({ id }) => `.gemini/tmp/shop/chats/session-${id}.json`,
  records: (work) => [{ ...header(work), messages: messages(work, (call) => [withCall(call)]) }],
};

export const geminiStream: Writer = {
  format: 'gemini-stream',
  agent: 'gemini',
  path: () => 'stream.jsonl',
  lacks: ['people', 'task tokens', 'exit codes', 'interruptions', 'folder'],
  records(work) {
    const { prompt, cached, output } = work.tokens;
    const stats = { total_tokens: prompt + output, input_tokens: prompt, cached, output_tokens: output - 20 };
    return [
      { type: 'init', timestamp: work.start, session_id: work.id, model: MODEL },
      ...work.map({
        prompt: ({ time, text }) => ({ type: 'message', timestamp: time, role: 'user', content: text }),
        reply: ({ time, text }) =>
          [text.slice(0, 9), text.slice(9)].map((content) => ({
            type: 'message',
            timestamp: time,
            role: 'assistant',
            content,
          })),
        call: (call) => [
          {
            type: 'tool_use',
            timestamp: call.time,
            tool_id: call.id,
            tool_name: TOOLS[call.tool],
            parameters: argumentsOf(call),
          },
          { type: 'tool_result', timestamp: call.end, tool_id: call.id, status: 'success', output: call.output },
        ],
        interruption: () => [],
      }),
      { type: 'result', status: 'success', stats },
    ];
  },
};
