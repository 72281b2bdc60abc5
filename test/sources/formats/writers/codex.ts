import {
  type Call,
  type Fields,
  FOLDER,
  INJECTED_TEXT,
  MODEL,
  type Reply,
  type SessionScript,
  type Tokens,
  textBlocks,
  type Writer,
} from '../session-script.ts';

const rolloutPath = ({ id }: SessionScript) => `.codex/sessions/2026/03/02/rollout-2026-03-02T10-00-00-${id}.jsonl`;

function usageOf({ prompt, cached, output }: Tokens): Fields {
  return { input_tokens: prompt, cached_input_tokens: cached, output_tokens: output, total_tokens: prompt + output };
}

/** Codex has no read tool, so it runs `cat`. */
function commandOf(call: Exclude<Call, { tool: 'edit' }>): string {
  return call.tool === 'shell' ? call.command : `cat ${call.path}`;
}

function patchOf({ path, before, after }: Extract<Call, { tool: 'edit' }>): string {
  return `*** Begin Patch\n*** Update File: ${path}\n@@\n-${before}\n+${after}\n*** End Patch`;
}

function message(role: string, text: string): Fields {
  return { type: 'message', role, content: textBlocks(text, role === 'user' ? 'input_text' : 'output_text') };
}

const context = message(
  'user',
  `<environment_context>\n<cwd>${FOLDER}</cwd>\n${INJECTED_TEXT}\n</environment_context>`,
);

function rollout(work: SessionScript, hasItemEvents: boolean): Fields[] {
  const line = (timestamp: string, type: string, payload: Fields) => ({ timestamp, type, payload });
  const total = { prompt: 0, cached: 0, output: 0 };
  // Codex repeats the token count whenever the rate limits change.
  const tokenCountEvents = ({ time, tokens }: Call | Reply) => {
    for (const key of ['prompt', 'cached', 'output'] as const) total[key] += tokens[key];
    const info = { total_token_usage: usageOf(total), last_token_usage: usageOf(tokens) };
    return Array(2).fill(line(time, 'event_msg', { type: 'token_count', info }));
  };
  const callItems = (call: Call): Fields[] => {
    const { id: call_id, code, output } = call;
    if (call.tool === 'edit')
      return [
        { type: 'custom_tool_call', call_id, name: 'apply_patch', input: patchOf(call) },
        { type: 'custom_tool_call_output', call_id, output: JSON.stringify({ output, metadata: { exit_code: code } }) },
      ];
    return [
      { type: 'function_call', call_id, name: 'exec_command', arguments: JSON.stringify({ cmd: commandOf(call) }) },
      {
        type: 'function_call_output',
        call_id,
        output: `Chunk ID: 1\nProcess exited with code ${code}\nOutput:\n${output}`,
      },
    ];
  };
  const userMessageEvent = (text: string) =>
    hasItemEvents
      ? { type: 'item_completed', item: { type: 'UserMessage', content: textBlocks(text) } }
      : { type: 'user_message', message: text };
  return [
    line(work.start, 'session_meta', { id: work.id, cwd: FOLDER, source: 'cli', cli_version: '0.100.0' }),
    line(work.start, 'response_item', context),
    ...work.map({
      prompt: ({ time, text }) => [
        line(time, 'event_msg', { type: 'task_started' }),
        line(time, 'turn_context', { cwd: FOLDER, model: MODEL }),
        line(time, 'response_item', message('user', text)),
        line(time, 'event_msg', userMessageEvent(text)),
      ],
      reply: (reply) => [
        line(reply.time, 'event_msg', { type: 'agent_message', message: reply.text }),
        line(reply.time, 'response_item', message('assistant', reply.text)),
        ...tokenCountEvents(reply),
        line(reply.time, 'event_msg', { type: 'task_complete' }),
      ],
      call(call) {
        const [request, result] = callItems(call);
        return [
          line(call.time, 'response_item', request),
          ...tokenCountEvents(call),
          line(call.end, 'response_item', result),
        ];
      },
      interruption: ({ time }) => [
        line(time, 'response_item', message('user', `<turn_aborted>${INJECTED_TEXT}</turn_aborted>`)),
        line(time, 'event_msg', { type: 'turn_aborted', reason: 'interrupted' }),
      ],
    }),
  ];
}

function bareItems(work: SessionScript): Fields[] {
  return work.map({
    prompt: ({ text }) => [context, message('user', text)],
    reply: ({ text }) => message('assistant', text),
    call(call) {
      const command = call.tool === 'edit' ? ['apply_patch', patchOf(call)] : ['bash', '-lc', commandOf(call)];
      const output = JSON.stringify({ output: call.output, metadata: { exit_code: call.code } });
      return [
        { type: 'function_call', call_id: call.id, name: 'shell', arguments: JSON.stringify({ command }) },
        { type: 'function_call_output', call_id: call.id, output },
      ];
    },
    interruption: () => [],
  });
}

const common = { format: 'codex', agent: 'codex', path: rolloutPath, isInDefaultFolder: true } as const;
const header = ({ id, start }: SessionScript) => ({ id, timestamp: start, instructions: INJECTED_TEXT });

export const codex: Writer = { ...common, records: (work) => rollout(work, false) };
export const codexWithItemEvents: Writer = { ...common, records: (work) => rollout(work, true) };

export const codexBareLines: Writer = {
  ...common,
  lacks: ['times', 'tokens', 'interruptions'],
  records: (work) => [header(work), { record_type: 'state' }, ...bareItems(work)],
};

export const codexDocument: Writer = {
  ...codexBareLines,
  path: ({ id }) => `.codex/sessions/rollout-2026-03-02-${id}.json`,
  records: (work) => [{ session: header(work), items: bareItems(work) }],
};

export const codexStream: Writer = {
  format: 'codex-stream',
  agent: 'codex',
  path: () => 'stream.jsonl',
  lacks: ['prompts', 'people', 'times', 'task tokens', 'interruptions', 'folder'],
  records: (work) => [
    { type: 'thread.started', thread_id: work.id },
    { type: 'turn.started' },
    ...work.map({
      prompt: () => [],
      reply: ({ id, text }) => ({ type: 'item.completed', item: { id, type: 'agent_message', text } }),
      call(call) {
        const item =
          call.tool === 'edit'
            ? { id: call.id, type: 'file_change', changes: [{ path: call.path, kind: 'update' }] }
            : { id: call.id, type: 'command_execution', command: `/bin/bash -lc '${commandOf(call)}'` };
        return [
          { type: 'item.started', item },
          { type: 'item.completed', item: { ...item, aggregated_output: call.output, exit_code: call.code } },
        ];
      },
      interruption: () => [],
    }),
    { type: 'turn.completed', usage: usageOf(work.tokens) },
  ],
};
