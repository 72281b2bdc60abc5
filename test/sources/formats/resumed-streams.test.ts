import { expect, it } from 'vitest';
import { billOfTasks } from '../../../src/analysis/billing.ts';
import { distinctTasks } from '../../../src/analysis/distinct-tasks.ts';
import { LIST_PRICES } from '../../../src/prices/prices.ts';
import { rebillResumedStreams } from '../../../src/query/running-totals.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { metricsOf } from '../../support/scoring.ts';

function run(thread: string | null, text: string, output: number, input: number = 10 * output): string {
  return toJsonLines([
    ...(thread ? [{ type: 'thread.started', thread_id: thread }] : []),
    { type: 'turn.started' },
    { type: 'item.completed', item: { id: 'item_0', type: 'agent_message', text } },
    { type: 'turn.completed', usage: { input_tokens: input, cached_input_tokens: 0, output_tokens: output } },
  ]);
}

const [first, second] = [run('a', 'Added.', 100), run('a', 'Tested.', 300)];

it.each([
  ['two runs of a thread', [first, second], [100, 200]],
  ['two runs that read alike', [first, run('a', 'Added.', 300)], [100, 200]],
  ['a file of two runs, and a third', [first + second, run('a', 'Pushed.', 350)], [50, 300]],
  ['two threads', [first, run('b', 'Tested.', 300)], [100, 300]],
  ['runs that name no thread', [run(null, 'Added.', 100), run(null, 'Tested.', 300)], [100, 300]],
  ['runs that each count from zero', [first, run('a', 'Tested.', 300, 900)], [100, 300]],
])('counts each token once for %s, in either order', async (_, streams, outputs) => {
  const sessions = await Promise.all(streams.map((stream) => metricsOf(stream)));
  for (const order of [sessions, sessions.toReversed()]) {
    const rebilled = rebillResumedStreams(order);
    const tasks = distinctTasks(order.map((session) => rebilled.get(session) ?? session));
    expect(tasks.map((task) => billOfTasks([task], LIST_PRICES).tokens.output ?? 0).sort((a, b) => a - b)).toEqual(
      outputs,
    );
  }
});

it.each([
  [first, second],
  [second, first],
  [run('a', 'Added.', 300), first],
])('reports count each token once when the streams were scored separately (case %#)', async (...streams) => {
  const sandbox = new Sandbox();
  for (const [at, stream] of streams.entries()) await sandbox.score([sandbox.write(`${at}.jsonl`, stream)]);
  const json = async (command: string) => JSON.parse((await sandbox.obs([command, '--json'])).stdout);
  for (const command of ['efficiency', 'health-report']) expect((await json(command)).billed_tokens.output).toBe(300);
  const rows: { output_tokens: number }[] = (await json('export')).sessions;
  expect(rows.map((row) => row.output_tokens).sort()).toEqual([100, 200]);
});

it('counts each token once in the spend of streams that are scored together', async () => {
  const sandbox = new Sandbox();
  const { spend } = await sandbox.score([sandbox.write('0.jsonl', first), sandbox.write('1.jsonl', second)]);
  expect(spend.unpriced_models).toEqual({ 'unnamed model': 3300 });
});
