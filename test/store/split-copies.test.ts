import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { total } from '../../src/base/numbers.ts';
import { forget } from '../../src/features/forget/index.ts';
import { loadReceipt } from '../../src/features/receipt/index.ts';
import { labelBoundary, listTasks } from '../../src/index.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { addCommit, addTheme, exportSession } from '../support/conversation.ts';
import { Sandbox } from '../support/sandbox.ts';
import { metricsOf } from '../support/scoring.ts';

const EXPORTER = 'src/billing/invoice-export.ts';
const resumed = (log: ClaudeLog) => String(log).replaceAll(log.sessionId, 'resumed');
const refine = (log: ClaudeLog, text: string) => log.user(text).edit(EXPORTER).test(true).say('The export is updated.');
/** Gives the records after the shared ones their own ids, as a fork has. */
const forked = (log: ClaudeLog, shared: number) =>
  resumed(log)
    .split('\n')
    .map((line, at) =>
      at < shared
        ? line
        : line
            .replace(/"id":"msg_/, '"id":"msg_fork')
            .replace(/"timestamp":"2026-03-02T10/, '"timestamp":"2026-03-02T11'),
    )
    .join('\n');

/** Stores a schema 1 file of the log, in which the commit at line 9 is a task of its own. */
async function storeAsFirstRelease(sandbox: Sandbox, log: ClaudeLog): Promise<void> {
  const scratch = new Sandbox();
  const path = scratch.write('a.jsonl', log);
  await labelBoundary(`${path}:9`, 'opens', scratch.options);
  const [{ turns: _, ...metrics }] = (await scratch.score([path])).sessions;
  rmSync(path);
  sandbox.write('data/metrics/old.json', JSON.stringify({ ...metrics, schema_version: 1 }));
}

async function counted(sandbox: Sandbox) {
  const { tasks } = await listTasks(sandbox.options);
  return {
    tasks: tasks.length,
    steps: total(tasks.map((task) => task.tool_calls)),
    tokens: total(tasks.map((task) => task.tokens_used)),
  };
}

async function tokensOf(content: ClaudeLog | string): Promise<number> {
  return total((await metricsOf(content)).task_metrics.map((task) => task.tokens_used));
}

describe('copies that are split differently count once', () => {
  it('when a new copy holds all the work of an old file', async () => {
    const sandbox = new Sandbox();
    await storeAsFirstRelease(sandbox, addCommit(exportSession()));
    const longer = addTheme(addCommit(exportSession()));
    await sandbox.score([sandbox.write('b.jsonl', resumed(longer))]);
    expect(await counted(sandbox)).toEqual({ tasks: 2, steps: 8, tokens: await tokensOf(longer) });
  });

  it('when an old file holds all the work of a new copy', async () => {
    const sandbox = new Sandbox();
    const longer = addTheme(addCommit(exportSession()));
    await storeAsFirstRelease(sandbox, longer);
    await sandbox.score([sandbox.write('b.jsonl', resumed(addCommit(exportSession())))]);
    expect(await counted(sandbox)).toEqual({ tasks: 3, steps: 8, tokens: await tokensOf(longer) });
  });

  it.each(['an old file', 'a new one'])('when %s and a fork go on differently within a task', async (kind) => {
    const sandbox = new Sandbox();
    const [original, fork] = ['no, keep the cancelled invoices in it', 'no, sort it by the due date'].map((text) =>
      refine(addCommit(exportSession()), text),
    );
    if (kind === 'an old file') await storeAsFirstRelease(sandbox, original);
    else await sandbox.score([sandbox.write('a.jsonl', original)]);
    await sandbox.score([sandbox.write('b.jsonl', forked(fork, 12))]);
    const shared = await tokensOf(addCommit(exportSession()));
    expect(await counted(sandbox)).toMatchObject({
      steps: 8,
      tokens: (await tokensOf(original)) + (await tokensOf(fork)) - shared,
    });
  });
});

it('a task that goes on from a forgotten session loses only the copied text', async () => {
  const sandbox = new Sandbox();
  const original = sandbox.write('a.jsonl', exportSession());
  await sandbox.score([
    original,
    sandbox.write('b.jsonl', resumed(refine(exportSession(), 'no, sort it by the due date'))),
  ]);
  await forget(original, sandbox.options);
  const [task] = (await loadReceipt('resumed', sandbox.options)).tasks;
  expect(task).toMatchObject({
    user_intent: '',
    user_signals: [{ text: 'no, sort it by the due date', previous_reply: '' }],
  });
  expect(task.execution_trace.map(({ description }) => description !== '')).toEqual([false, false, false, true, true]);
});
