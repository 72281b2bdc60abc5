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

function entries(work: SessionScript, wrapPrompt: (text: string) => string): Fields[] {
  const entry = (id: string, timestamp: string, message: Fields) => ({ type: 'message', id, timestamp, message });
  const assistant = ({ id, time, tokens }: Call | Reply, content: Fields[]) => {
    const usage = { input: tokens.prompt - tokens.cached, cacheRead: tokens.cached, output: tokens.output };
    return entry(id, time, { role: 'assistant', model: MODEL, content, usage });
  };
  const all = work.map({
    prompt: ({ id, time, text }) => entry(id, time, { role: 'user', content: textBlocks(wrapPrompt(text)) }),
    reply: (reply) => assistant(reply, textBlocks(reply.text)),
    call(call) {
      const { id, tool, code, output } = call;
      const input = argumentsOf(call, ['path', 'oldText', 'newText']);
      const content = textBlocks(code ? `${output}\n\nCommand exited with code ${code}` : output);
      return [
        assistant(call, [{ type: 'toolCall', id, name: tool === 'shell' ? 'bash' : tool, arguments: input }]),
        entry(`${id}r`, call.end, { role: 'toolResult', toolCallId: id, content, isError: code !== 0 }),
      ];
    },
    interruption: ({ id, time }) => entry(id, time, { role: 'assistant', content: [], stopReason: 'aborted' }),
  });
  return [
    { type: 'session', version: 3, id: work.id, timestamp: work.start, cwd: FOLDER },
    ...all.map((each, at) => ({ ...each, parentId: all[at - 1]?.id ?? null })),
  ];
}

export const pi: Writer = {
  format: 'pi',
  agent: 'pi',
  path: ({ id }) => `.pi/agent/sessions/--home-dev-shop--/${id}.jsonl`,
  isInDefaultFolder: true,
  records: (work) => entries(work, (text) => `<skill name="style">${INJECTED_TEXT}</skill>\n\n${text}`),
};

export const openClaw: Writer = {
  ...pi,
  agent: 'openclaw',
  path: ({ id }) => `.openclaw/agents/main/sessions/${id}.jsonl`,
  records: (work) =>
    entries(
      work,
      (text) =>
        `Sender (untrusted metadata):\n\`\`\`json\n{"note": "${INJECTED_TEXT}"}\n\`\`\`\n\n[Mon 2026-03-02 10:00 UTC] ${text}`,
    ),
};
