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

const TOOLS = { shell: 'Bash', read: 'Read', edit: 'Edit' };

export function toolUse(call: Call): Fields {
  return { type: 'tool_use', id: `toolu_${call.id}`, name: TOOLS[call.tool], input: argumentsOf(call) };
}

export function toolResult({ id, output, code }: Call): Fields {
  const content = code ? `Exit code ${code}\n${output}` : output;
  return { type: 'tool_result', tool_use_id: `toolu_${id}`, content, is_error: code !== 0 };
}

export function anthropicMessage({ id, tokens }: Call | Reply, content: Fields[]): Fields {
  const { prompt, cached, output } = tokens;
  const usage = { input_tokens: prompt - cached, cache_read_input_tokens: cached, output_tokens: output };
  return { id: `msg_${id}`, role: 'assistant', model: MODEL, content, stop_reason: 'end_turn', usage };
}

function messages(work: SessionScript, hasPrompts: boolean): Fields[] {
  const user = (uuid: string, timestamp: string, content: unknown) => ({
    type: 'user',
    uuid,
    timestamp,
    message: { role: 'user', content },
  });
  // Each content block of a response gets its own line, which repeats the usage.
  const assistant = (action: Call | Reply, block: Fields) =>
    [{ type: 'thinking', thinking: '' }, block].map((each, at) => ({
      type: 'assistant',
      uuid: action.id + at,
      timestamp: action.time,
      message: anthropicMessage(action, [each]),
    }));
  return work.map({
    prompt: ({ id, time, text }) =>
      hasPrompts
        ? user(id, time, [...textBlocks(`<system-reminder>${INJECTED_TEXT}</system-reminder>`), ...textBlocks(text)])
        : [],
    reply: (reply) => assistant(reply, { type: 'text', text: reply.text }),
    call: (call) => [...assistant(call, toolUse(call)), user(call.id, call.end, [toolResult(call)])],
    interruption: ({ id, time }) => user(id, time, textBlocks('[Request interrupted by user]')),
  });
}

export const claudeCode: Writer = {
  format: 'claude-code',
  agent: 'claude-code',
  path: ({ id }) => `.claude/projects/-home-dev-shop/${id}.jsonl`,
  isInDefaultFolder: true,
  records: (work) => messages(work, true).map((record) => ({ ...record, sessionId: work.id, cwd: FOLDER })),
};

export const claudeStream: Writer = {
  format: 'claude-stream',
  agent: 'claude-code',
  path: () => 'stream.jsonl',
  lacks: ['prompts', 'people', 'interruptions'],
  records(work) {
    const { prompt, cached, output } = work.tokens;
    const result = {
      type: 'result',
      subtype: 'success',
      duration_ms: Date.parse(work.actions.at(-1)?.end ?? '') - Date.parse(work.start),
      modelUsage: { [MODEL]: { inputTokens: prompt - cached, cacheReadInputTokens: cached, outputTokens: output } },
    };
    return [{ type: 'system', subtype: 'init', cwd: FOLDER }, ...messages(work, false), result].map((record) => ({
      ...record,
      timestamp: undefined,
      session_id: work.id,
    }));
  },
};
