import { argumentsOf, type Call, FOLDER, INJECTED_TEXT, MODEL, type Reply, type Writer } from '../session-script.ts';

function agentStep({ time, tokens }: Call | Reply, message: string) {
  const metrics = { prompt_tokens: tokens.prompt, cached_tokens: tokens.cached, completion_tokens: tokens.output };
  return { timestamp: time, source: 'agent', message, metrics };
}

export const atif: Writer = {
  format: 'atif',
  agent: 'shop-agent',
  path: () => 'trajectory.json',
  lacks: ['people', 'interruptions'],
  records: (work) => [
    {
      schema_version: 'ATIF-v1.6',
      session_id: work.id,
      agent: { name: 'shop-agent', version: '1', model_name: MODEL, extra: { cwd: FOLDER } },
      steps: work.map({
        prompt: ({ time, text }) => [
          { timestamp: time, source: 'system', message: INJECTED_TEXT },
          { timestamp: time, source: 'user', message: text },
        ],
        reply: (reply) => agentStep(reply, reply.text),
        call: (call) => ({
          ...agentStep(call, ''),
          tool_calls: [{ tool_call_id: call.id, function_name: call.tool, arguments: argumentsOf(call) }],
          observation: {
            results: [{ source_call_id: call.id, content: call.output, extra: { exit_code: call.code } }],
          },
        }),
        interruption: () => [],
      }),
    },
  ],
};
