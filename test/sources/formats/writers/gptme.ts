import { type Call, FOLDER, INJECTED_TEXT, MODEL, type Reply, type Writer } from '../session-script.ts';

const fenced = (label: string, body: string) => `\`\`\`${label}\n${body}\n\`\`\``;
const message = (role: string, time: string, content: string) => ({ role, content, timestamp: time.replace('Z', '') });

function assistant({ time, tokens: { prompt, cached, output } }: Call | Reply, content: string) {
  const usage = { input_tokens: prompt - cached, cache_read_tokens: cached, output_tokens: output };
  return { ...message('assistant', time, content), metadata: { model: MODEL, usage } };
}

function exchangeOf(call: Call): [request: string, result: string] {
  if (call.tool === 'read') return [fenced(`read ${call.path}`, ''), fenced(call.path, call.output)];
  if (call.tool === 'edit') {
    const patch = `<<<<<<< ORIGINAL\n${call.before}\n=======\n${call.after}\n>>>>>>> UPDATED`;
    return [fenced(`patch ${call.path}`, patch), `Patch successfully applied to \`${call.path}\``];
  }
  const code = call.code ? `\nReturn code: ${call.code}` : '';
  return [
    fenced('shell', call.command),
    `Ran command: \`${call.command}\`\n\n${fenced('stdout', call.output)}\n${code}`,
  ];
}

export const gptme: Writer = {
  format: 'gptme',
  agent: 'gptme',
  path: ({ id }) => `.local/share/gptme/logs/${id}/conversation.jsonl`,
  isInDefaultFolder: true,
  records: (work) => [
    { ...message('system', work.start, `You are gptme.\n**Working Directory:** ${FOLDER}`), pinned: true },
    ...work.map({
      prompt: ({ time, text }) => [
        message('user', time, text),
        message('user', time, `<system>${INJECTED_TEXT}</system>`),
      ],
      reply: (reply) => assistant(reply, reply.text),
      call(call) {
        const [request, result] = exchangeOf(call);
        return [assistant(call, request), message('system', call.end, result)];
      },
      interruption: ({ time }) => message('system', time, 'Interrupted by user'),
    }),
  ],
};
