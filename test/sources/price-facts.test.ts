import { describe, expect, it } from 'vitest';
import { sessionResponseLists } from '../../src/metrics/billing.ts';
import { toSessionSummary } from '../../src/metrics/compact.ts';
import type { BilledResponse, SessionMetrics } from '../../src/metrics/schema.ts';
import { readMetricsFile } from '../../src/store/metrics-folder.ts';
import { toJsonLines } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';

type Fields = Record<string, unknown>;

const timestamp = '2026-03-02T10:00:00Z';

async function storedMetricsOf(records: unknown[]): Promise<SessionMetrics> {
  const sandbox = new Sandbox();
  await sandbox.score([sandbox.write('log.jsonl', toJsonLines(records))]);
  return readMetricsFile(sandbox.path(`data/metrics/${sandbox.list()[0]}`));
}

/** The tasks' responses and then the overhead, each with its model. */
async function responsesIn(records: unknown[]): Promise<Omit<BilledResponse, 'id'>[]> {
  const metrics = await storedMetricsOf(records);
  // Reports read the index, so it must give the same facts as the file.
  expect(sessionResponseLists(toSessionSummary(metrics)).map((list) => [...list])).toEqual(
    sessionResponseLists(metrics),
  );
  return [
    ...metrics.task_metrics.flatMap(({ model, responses }) =>
      responses.map((each) => ({ model: model ?? undefined, ...each })),
    ),
    ...metrics.overhead_responses,
  ].map(({ id: _id, epoch_seconds: _seconds, ...facts }) => facts);
}

const usageWith = (oneHour: number, fields: Fields = {}): Fields => ({
  input_tokens: 10,
  cache_creation_input_tokens: 500,
  output_tokens: 20,
  cache_creation: { ephemeral_1h_input_tokens: oneHour },
  ...fields,
});
const TOKENS = [10, 500, 0, 20];
const FAST = { speed: 'fast', service_tier: 'standard' };

describe('Claude Code', () => {
  const transcript = (...usages: Fields[]): Fields[] =>
    [
      { type: 'user', message: { role: 'user', content: 'Explain the build' } },
      ...usages.map((usage) => ({
        type: 'assistant',
        message: { id: 'msg_1', role: 'assistant', model: 'opus', content: [{ type: 'text', text: 'So.' }], usage },
      })),
    ].map((record, at) => ({
      ...record,
      sessionId: 's',
      uuid: `u${at}`,
      parentUuid: at ? `u${at - 1}` : null,
      timestamp,
    }));

  it("joins a response's records", async () => {
    const records = transcript(usageWith(0), usageWith(300, FAST), usageWith(0, { speed: null }));
    expect(await responsesIn(records)).toEqual([{ model: 'opus', tokens: TOKENS, cache_write_1h: 300, ...FAST }]);
  });

  it.each([
    [usageWith(0), { cache_write_1h: 0 }],
    [usageWith(900), { cache_write_1h: 500 }],
    [usageWith(-1, { speed: 'as fast as you can', service_tier: 'x'.repeat(25) }), {}],
    [usageWith(0, { cache_creation: undefined, speed: 2 }), {}],
  ])('stores %j as %j', async (usage, facts) => {
    expect(await responsesIn(transcript(usage))).toEqual([{ model: 'opus', tokens: TOKENS, ...facts }]);
  });

  it("gives a compaction the response's speed, but not an advisor", async () => {
    const iterations = [
      usageWith(100, { type: 'advisor_message', model: 'advisor' }),
      usageWith(0, { type: 'compaction', cache_creation: undefined }),
    ];
    expect((await responsesIn(transcript(usageWith(300, { ...FAST, iterations })))).slice(1)).toEqual([
      { model: 'advisor', tokens: TOKENS, cache_write_1h: 100 },
      { model: 'opus', tokens: TOKENS, ...FAST },
    ]);
  });
});

describe("Claude Code's stream", () => {
  const message = (id: string, model: string, usage: Fields, parent_tool_use_id: string | null = null): Fields => ({
    type: 'assistant',
    session_id: 's',
    parent_tool_use_id,
    message: { id, model, usage, content: [{ type: 'tool_use', id: `call_${id}`, name: 'Task', input: {} }] },
  });
  const totalOf = (inputTokens: number, cacheCreationInputTokens: number, outputTokens: number): Fields => ({
    inputTokens,
    cacheCreationInputTokens,
    outputTokens,
  });
  const result = (modelUsage: Fields): Fields => ({
    type: 'result',
    subtype: 'success',
    session_id: 's',
    result: 'Done.',
    usage: usageWith(300, FAST),
    modelUsage,
  });

  it("bills the rest of a turn's total to the model that used it, once", async () => {
    const small = { input_tokens: 7, output_tokens: 1 };
    const first = { haiku: totalOf(900, 0, 30), sonnet: totalOf(7, 0, 50), 'opus[1m]': totalOf(10, 500, 20) };
    const responses = await responsesIn([
      message('a', 'opus', usageWith(300, { output_tokens: 1 })),
      message('b', 'sonnet', small, 'call_a'),
      result(first),
      message('c', 'opus', usageWith(300, { output_tokens: 1 })),
      result({ ...first, 'opus[1m]': totalOf(20, 1000, 40) }),
    ]);
    const main = { model: 'opus', cache_write_1h: 300, ...FAST };
    expect(responses).toEqual([
      { ...main, tokens: [910, 500, 0, 50], is_sum: true, other_models: [{ model: 'haiku', tokens: [900, 0, 0, 30] }] },
      { model: 'sonnet', tokens: [7, 0, 0, 50] },
      { ...main, tokens: TOKENS },
    ]);
  });

  it('takes the model and tiers from a result that stands alone', async () => {
    expect(await responsesIn([result({ haiku: totalOf(900, 0, 30), opus: totalOf(10, 500, 20) })])).toMatchObject([
      { model: 'opus', tokens: [910, 500, 0, 50], cache_write_1h: 300, ...FAST, is_sum: true },
    ]);
  });
});

describe('Codex', () => {
  const item = (type: string, payload: Fields): Fields => ({ timestamp, type, payload });
  const settings = (service_tier?: string): Fields =>
    item('event_msg', { type: 'thread_settings_applied', thread_settings: { model: 'gpt', service_tier } });
  const usage = item('event_msg', { type: 'token_count', info: { last_token_usage: { input_tokens: 9 } } });
  const turn = (text: string, turn_id?: string): Fields[] => [
    item('event_msg', { type: 'task_started', turn_id }),
    item('turn_context', { model: 'gpt' }),
    item('event_msg', { type: 'user_message', message: text }),
    item('response_item', { type: 'message', role: 'assistant', content: 'Done.' }),
    usage,
    item('event_msg', { type: 'task_complete' }),
  ];

  it('follows the settings in order, for overhead too', async () => {
    const responses = await responsesIn([
      item('session_meta', { id: 't' }),
      ...turn('Add a list'),
      settings('priority'),
      ...turn('Add a form'),
      item('compacted', {}),
      usage,
      settings(),
      ...turn('Add a menu'),
    ]);
    expect(responses.map(({ model, service_tier }) => [model, service_tier])).toEqual([
      ['gpt', undefined],
      ['gpt', 'priority'],
      ['gpt', undefined],
      ['gpt', 'priority'],
    ]);
  });

  it('keeps a tier that was set in the history that a fork copied', async () => {
    const idAt = (time: number): string => `0190000${time}-0000-7000-8000-000000000000`;
    const responses = await responsesIn([
      item('session_meta', { id: idAt(2), forked_from_id: idAt(0) }),
      settings('flex'),
      ...turn('Add a list', idAt(1)),
      ...turn('Add a form', idAt(3)),
    ]);
    expect(responses).toEqual([{ model: 'gpt', tokens: [9, 0, 0, 0], service_tier: 'flex' }]);
  });

  it("marks a stream's count as a sum", async () => {
    const responses = await responsesIn([
      { type: 'thread.started', thread_id: 't' },
      { type: 'item.completed', item: { id: '1', type: 'agent_message', text: 'Done.' } },
      { type: 'turn.completed', usage: { input_tokens: 9 } },
    ]);
    expect(responses[0]).toEqual({ tokens: [9, 0, 0, 0], is_sum: true });
  });
});

it("divides Copilot's running totals among its models", async () => {
  const metricsOf = (inputTokens: number, outputTokens: number): Fields => ({ usage: { inputTokens, outputTokens } });
  const events: [string, Fields][] = [
    ['session.start', { sessionId: 's', copilotVersion: '1.0.0', producer: 'copilot-agent' }],
    ['user.message', { content: 'Explain the build' }],
    ['assistant.message', { content: 'So.', model: 'gpt', outputTokens: 100 }],
    ['session.shutdown', { modelMetrics: { gpt: metricsOf(1000, 100), mini: metricsOf(50, 5) } }],
    ['session.resume', {}],
    ['user.message', { content: 'Explain the tests' }],
    ['assistant.message', { content: 'So.', model: 'mini', outputTokens: 40 }],
    ['session.shutdown', { modelMetrics: { gpt: metricsOf(1000, 100), mini: metricsOf(350, 45) } }],
  ];
  const records = events.map(([type, data], at) => ({ type, data, id: `e${at}`, parentId: null, timestamp }));
  expect((await responsesIn(records)).slice(2)).toEqual([
    { model: 'gpt', tokens: [1000, 0, 0, 0], is_sum: true },
    { model: 'mini', tokens: [50, 0, 0, 5], is_sum: true },
    { model: 'mini', tokens: [300, 0, 0, 0], is_sum: true },
  ]);
});

describe('other formats', () => {
  const question = { role: 'user', content: 'Explain the build' };
  const answer = { role: 'assistant', content: 'So.', model: 'm' };
  const openAiUsage = {
    prompt_tokens: 510,
    completion_tokens: 20,
    prompt_tokens_details: {
      cache_write_tokens: 500,
      cache_creation_token_details: { ephemeral_1h_input_tokens: 300 },
    },
  };
  const completion = { model: 'm', service_tier: 'flex', usage: openAiUsage, choices: [{ message: answer }] };
  const attributes = Object.entries({
    'gen_ai.operation.name': 'chat',
    'gen_ai.response.model': 'm',
    'gen_ai.input.messages': JSON.stringify([question]),
    'gen_ai.output.messages': JSON.stringify([answer]),
    'gen_ai.usage.input_tokens': 510,
    'gen_ai.usage.output_tokens': 20,
    'gen_ai.usage.cache_creation.input_tokens': 500,
    'gen_ai.usage.cache_creation.ephemeral_1h_input_tokens': 300,
    'openai.request.service_tier': 'auto',
    'openai.response.service_tier': 'priority',
  }).map(([key, value]) => ({ key, value: typeof value === 'string' ? { stringValue: value } : { intValue: value } }));
  const steps = [
    { step_id: 1, source: 'user', message: question.content },
    {
      step_id: 2,
      source: 'agent',
      message: 'So.',
      metrics: { prompt_tokens: 510, completion_tokens: 20, extra: usageWith(300, FAST) },
    },
  ];
  const piLog = (fields: Fields): Fields[] => [
    { type: 'session', version: 3, id: 's', cwd: '/shop', timestamp },
    { type: 'message', id: 'a', parentId: null, timestamp, message: question },
    {
      type: 'message',
      id: 'b',
      parentId: 'a',
      timestamp,
      message: { ...answer, usage: { input: 10, cacheWrite: 500, cacheWrite1h: 300, output: 20 }, ...fields },
    },
  ];

  it.each<[string, unknown[], Fields]>([
    ["Anthropic's messages", [question, { ...answer, usage: usageWith(300, FAST) }], FAST],
    [
      'request and response pairs',
      [{ request: { messages: [question] }, response: completion }],
      { service_tier: 'flex' },
    ],
    [
      'OpenTelemetry',
      [{ resourceSpans: [{ scopeSpans: [{ spans: [{ traceId: 't', spanId: 's', attributes }] }] }] }],
      { service_tier: 'priority' },
    ],
    ['ATIF', [{ schema_version: 'ATIF-v1.4', session_id: 's', agent: { name: 'a', model_name: 'm' }, steps }], FAST],
    ['pi', piLog({}), {}],
  ])('reads %s', async (_name, records, facts) => {
    expect(await responsesIn(records)).toEqual([{ model: 'm', tokens: TOKENS, cache_write_1h: 300, ...facts }]);
  });

  it("names the model of pi's failed request", async () => {
    const failed = { ...piLog({ model: 'other', content: [], stopReason: 'error' })[2], id: 'c', parentId: 'b' };
    const { overhead_responses } = await storedMetricsOf([...piLog({}), failed]);
    expect(overhead_responses).toMatchObject([{ model: 'other', cache_write_1h: 300 }]);
  });
});
