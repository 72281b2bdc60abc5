import { argumentsOf, type Fields, INJECTED_TEXT, textBlocks, type Writer } from '../session-script.ts';

const TOOLS = { shell: 'Shell', read: 'Read', edit: 'StrReplace' };
const message = (role: string, content: Fields[]) => ({ role, message: { content } });

export const cursor: Writer = {
  format: 'cursor',
  agent: 'cursor',
  path: ({ id }) => `.cursor/projects/home-dev-shop/agent-transcripts/${id}/${id}.jsonl`,
  isInDefaultFolder: true,
  lacks: ['times', 'tokens', 'results', 'exit codes'],
  records: (work) =>
    work.map({
      prompt: ({ text }) =>
        message('user', textBlocks(`<rules>${INJECTED_TEXT}</rules>\n<user_query>\n${text}\n</user_query>`)),
      reply: ({ text }) => [
        message('assistant', textBlocks(`${text}\n\n[REDACTED]`)),
        { type: 'turn_ended', status: 'success' },
      ],
      call: (call) =>
        message('assistant', [
          { type: 'tool_use', name: TOOLS[call.tool], input: argumentsOf(call, ['path', 'old_string', 'new_string']) },
        ]),
      interruption: () => ({ type: 'turn_ended', status: 'aborted' }),
    }),
};
