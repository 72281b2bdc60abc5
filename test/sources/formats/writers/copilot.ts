import { argumentsOf, type Fields, FOLDER, INJECTED_TEXT, MODEL, type Writer } from '../session-script.ts';

const TOOLS = { shell: 'bash', read: 'view', edit: 'edit' };

export const copilot: Writer = {
  format: 'copilot',
  agent: 'copilot',
  path: ({ id }) => `.copilot/session-state/${id}/events.jsonl`,
  isInDefaultFolder: true,
  lacks: ['task tokens'],
  records(work) {
    const event = (type: string, timestamp: string, data: Fields) => ({ type, timestamp, data });
    const { prompt, cached, output } = work.tokens;
    const usage = { inputTokens: prompt, cacheReadTokens: cached, outputTokens: output };
    return [
      event('session.start', work.start, { sessionId: work.id, selectedModel: MODEL, context: { cwd: FOLDER } }),
      ...work.map({
        prompt: ({ time, text }) => [
          event('user.message', time, { content: text, transformedContent: `${INJECTED_TEXT}\n${text}` }),
          event('user.message', time, { content: INJECTED_TEXT, source: 'skill-style' }),
        ],
        reply: ({ time, text, tokens }) =>
          event('assistant.message', time, { content: text, outputTokens: tokens.output }),
        call(call) {
          const request = { toolCallId: call.id, arguments: argumentsOf(call, ['path', 'old_str', 'new_str']) };
          const content = call.tool === 'shell' ? `${call.output}\n<exited with exit code ${call.code}>` : call.output;
          const toolRequests = [{ ...request, name: TOOLS[call.tool] }];
          return [
            event('assistant.message', call.time, { content: '', toolRequests, outputTokens: call.tokens.output }),
            event('tool.execution_start', call.time, { ...request, toolName: TOOLS[call.tool] }),
            event('tool.execution_complete', call.end, { toolCallId: call.id, success: true, result: { content } }),
          ];
        },
        interruption: ({ time }) => event('abort', time, { reason: 'user initiated' }),
      }),
      event('session.shutdown', work.actions.at(-1)?.end ?? '', { modelMetrics: { [MODEL]: { usage } } }),
    ].map((record, at) => ({ ...record, id: `event ${at}` }));
  },
};
