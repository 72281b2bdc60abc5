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
import { anthropicMessage, toolResult, toolUse } from './claude.ts';

function openAiMessages(work: SessionScript): Fields[] {
  const assistant = ({ time, tokens }: Call | Reply, fields: Fields) => ({
    role: 'assistant',
    timestamp: time,
    model: MODEL,
    usage: {
      prompt_tokens: tokens.prompt,
      prompt_tokens_details: { cached_tokens: tokens.cached },
      completion_tokens: tokens.output,
    },
    ...fields,
  });
  return [
    { role: 'system', content: INJECTED_TEXT },
    ...work.map({
      prompt: ({ time, text }) => ({ role: 'user', timestamp: time, content: text }),
      reply: (reply) => assistant(reply, { content: reply.text }),
      call: (call) => [
        assistant(call, {
          tool_calls: [{ id: call.id, function: { name: call.tool, arguments: JSON.stringify(argumentsOf(call)) } }],
        }),
        { role: 'tool', timestamp: call.end, tool_call_id: call.id, content: call.output, exit_code: call.code },
      ],
      interruption: () => [],
    }),
  ];
}

export const chatLines: Writer = {
  format: 'chat',
  agent: 'chat',
  path: () => 'chat.jsonl',
  lacks: ['interruptions'],
  records: (work) => openAiMessages(work).map((message) => ({ ...message, cwd: FOLDER })),
};

export const chatDocument: Writer = {
  ...chatLines,
  path: () => 'chat.json',
  records: (work) => [
    {
      cwd: FOLDER,
      system: INJECTED_TEXT,
      messages: work.map({
        prompt: ({ time, text }) => ({ role: 'user', timestamp: time, content: text }),
        reply: (reply) => ({ ...anthropicMessage(reply, textBlocks(reply.text)), timestamp: reply.time }),
        call: (call) => [
          { ...anthropicMessage(call, [toolUse(call)]), timestamp: call.time },
          { role: 'user', timestamp: call.end, content: [toolResult(call)] },
        ],
        interruption: () => [],
      }),
    },
  ],
};

/** A proxy's log, in which every request repeats the whole conversation. */
export const chatRequests: Writer = {
  ...chatLines,
  lacks: ['response times', 'interruptions', 'folder'],
  records(work) {
    const all = openAiMessages(work);
    const bare = all.map(({ timestamp: _time, usage: _usage, model: _model, ...message }) => message);
    return all.flatMap(({ role, timestamp, usage, model }, at) =>
      role === 'assistant'
        ? {
            timestamp,
            request: { messages: bare.slice(0, at) },
            response: { model, usage, choices: [{ message: bare[at] }] },
          }
        : [],
    );
  },
};
