import { readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { toJsonLines } from '../support/claude-log.ts';
import { ROOT, Sandbox } from '../support/sandbox.ts';
import { firstTaskOf, metricsOf } from '../support/scoring.ts';

const fixture = (shape: string) => readFileSync(join(ROOT, 'fixtures/chat', shape, 'conversation.jsonl'), 'utf8');
const minimalLog = toJsonLines([
  { role: 'user', content: 'What does the invoice module do?' },
  { role: 'assistant', content: 'The invoice module adds up lines.' },
]);

it('reads OpenAI-style messages, where the prompt count includes cached tokens', async () => {
  const { agent, project, totals, task_metrics } = await metricsOf(fixture('openai'));
  expect([agent, project]).toEqual(['inhouse', 'invoices']);
  expect(totals.tokens).toEqual({ input: 2050, cache_write: 0, cache_read: 4100, output: 185 });
  expect(task_metrics).toMatchObject([
    { line: 2, outcome: 'verified', model: 'atlas-3', tokens_used: 625, wall_time: 30, cost_usd: null },
  ]);
  expect(task_metrics[0].execution_trace.map(({ kind }) => kind)).toEqual(['read', 'edit', 'shell']);
});

it('reads Anthropic-style messages, where tool results are user messages', async () => {
  const { totals, task_metrics } = await metricsOf(fixture('anthropic'));
  expect(totals).toMatchObject({
    human_messages: 2,
    failed_tool_calls: 1,
    cost_usd: 0.021,
    tokens: { input: 3500, cache_write: 2000 },
  });
  expect(task_metrics).toMatchObject([{ outcome: 'failed', pushback_count: 1 }]);
});

it.each([
  [{ content: 'fine' }, 'ok'],
  [{ content: 'oops', exit_code: 2 }, 'failed'],
  [{ content: 'oops', is_error: true }, 'failed'],
  [{ content: 'Error: is printed by this program', exit_code: 0 }, 'ok'],
  [{ content: 'Error: no such file' }, 'failed'],
  [{ content: '{"output":"oops","metadata":{"exit_code":1}}' }, 'failed'],
])('gives the tool result %j the status %s', async (result, status) => {
  const call = { id: 'c', function: { name: 'shell', arguments: '{"command":["bash","-lc","make all"]}' } };
  const log = [
    { role: 'user', content: 'build it' },
    { role: 'assistant', tool_calls: [call] },
    { role: 'tool', tool_call_id: 'c', ...result },
  ];
  expect((await firstTaskOf(toJsonLines(log))).execution_trace).toMatchObject([{ status, description: 'make all' }]);
});

it("reports missing figures as null, not 0, and uses the file's time when there are no timestamps", async () => {
  const sandbox = new Sandbox();
  utimesSync(sandbox.write('run/conversation.jsonl', minimalLog), new Date(), new Date('2026-03-04T05:06:07Z'));
  const [session] = (await sandbox.score(['run'])).sessions;
  expect(session).toMatchObject({
    session_id: 'run',
    project: null,
    time_source: 'file',
    started_at: '2026-03-04T05:06:07.000Z',
  });
  expect(session.totals.tokens).toEqual({ input: null, cache_write: null, cache_read: null, output: null });
  expect(session.task_metrics).toMatchObject([
    { tokens_used: null, wall_time: null, token_efficiency: null, time_efficiency: null },
  ]);
  expect((await sandbox.report()).notes).toEqual(["No timestamps in 1 session: dated by the file's time."]);
});

it('marks a run that hit its turn limit as failed', async () => {
  const log = toJsonLines([
    { role: 'user', content: 'port it' },
    { role: 'assistant', content: 'Next,', stop_reason: 'max_turns' },
  ]);
  expect(await firstTaskOf(log)).toMatchObject({ outcome: 'failed', outcome_reason: 'limit' });
});

it('matches role names case-insensitively', async () => {
  expect(await metricsOf(fixture('openai').replace('"user"', '"User"'))).toMatchObject({
    totals: { human_messages: 1, unknown_records: 0 },
  });
});

it('does not count prompt growth after a response with no prompt token count', async () => {
  expect((await firstTaskOf(fixture('openai').replace('"prompt_tokens":1200,', ''))).tokens_used).toBe(
    40 + 150 + 150 + 25,
  );
});
