import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { forget } from '../../../src/features/forget/index.ts';
import { loadReceipt } from '../../../src/features/receipt/index.ts';
import { getEfficiency, labelBoundary, labelMessage, listSignals } from '../../../src/index.ts';
import type { ClaudeLog } from '../../support/claude-log.ts';
import { addCommit, addTheme, exportSession } from '../../support/conversation.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';
import { readJson, startSession } from '../../support/scoring.ts';

/** Stores the session and deletes its transcript. */
async function stored(log: ClaudeLog) {
  const sandbox = new Sandbox();
  const path = sandbox.write('logs/a.jsonl', log);
  await sandbox.score([path]);
  rmSync(path);
  const tasks = async () => (await loadReceipt(log.sessionId, sandbox.options)).tasks;
  const label = (line: number, ...args: string[]) => sandbox.obs(['signals', 'label', `${path}:${line}`, ...args]);
  return { sandbox, path, tasks, label };
}

/** The export at line 1, its commit at 9 and the theme at 13. */
const twoTasks = () => addTheme(addCommit(exportSession()));
const linesOf = (tasks: { line: number }[]) => tasks.map(({ line }) => line);

describe('a boundary label', () => {
  it('splits and joins tasks after the transcript is gone, and can be undone', async () => {
    const { sandbox, tasks, label } = await stored(twoTasks());
    const [before, file] = [await tasks(), readFileSync(sandbox.path(`data/metrics/${sandbox.list()[0]}`))];
    const { billed_tokens } = await sandbox.report();
    expect((await label(9, '--opens')).stdout).toContain('starts a task');
    expect(await tasks()).toMatchObject([
      { line: 1, tool_calls: 3, outcome: 'verified' },
      { line: 9, tool_calls: 1, outcome: 'completed', user_intent: 'commit and push', execution_trace: [{ line: 10 }] },
      { line: 13, tool_calls: 4 },
    ]);
    expect(await sandbox.report()).toMatchObject({ total_tasks: 3, billed_tokens });

    await label(9, '--continues');
    await label(13, '--continues');
    expect(await tasks()).toMatchObject([
      { tool_calls: 8, tokens_used: before[0].tokens_used + before[1].tokens_used },
    ]);
    expect((await listSignals({ ...sandbox.options, labelled: true })).messages).toMatchObject([
      { line: 13, boundary: 'continues' },
      { line: 9, boundary: 'continues', role: 'wrap-up' },
    ]);

    for (const line of [9, 13]) await label(line, '--undo');
    expect(await tasks()).toEqual(before);
    expect(readFileSync(sandbox.path(`data/metrics/${sandbox.list()[0]}`))).toEqual(file);
  });

  it.each<[string, boolean, string]>([
    ['passing', true, 'check_passed'],
    ['failing', false, 'check_failed'],
  ])('gives joined tasks the outcome of a later %s check', async (_, passes, outcome_reason) => {
    const log = startSession()
      .edit('a.ts')
      .say('Done.')
      .user('Next, run the whole test suite')
      .test(passes)
      .say('I ran it.');
    const { tasks, label } = await stored(log);
    await label(5, '--opens');
    expect((await tasks()).map(({ outcome }) => outcome)).toEqual(['unverified', 'completed']);
    await label(5, '--continues');
    expect(await tasks()).toMatchObject([{ outcome_reason }]);
  });

  it('leaves a complaint and its fault with the work, when the chore between them becomes a task', async () => {
    const log = addCommit(exportSession())
      .user('the export is broken, the CSV comes out empty')
      .edit('src/billing/invoice-export.ts')
      .test(true)
      .say('Fixed.');
    const { tasks, label } = await stored(log);
    await label(9, '--opens');
    expect(await tasks()).toMatchObject([
      { pushback_count: 1, antipatterns_detected: ['untested_break'] },
      { pushback_count: 0, antipatterns_detected: [] },
    ]);
  });

  it('can be given with a signal, and undone alone', async () => {
    const { tasks, label } = await stored(twoTasks());
    await label(9, 'correction', '--opens');
    expect((await tasks()).map((task) => task.pushback_count)).toEqual([1, 0, 0]);
    await label(9, '--opens', '--undo');
    expect((await tasks()).map((task) => task.pushback_count)).toEqual([1, 0]);
  });

  it('holds when the transcript grows, reaches the steps in reports, and goes into shared metrics', async () => {
    const sandbox = new Sandbox();
    const log = addCommit(exportSession());
    const path = sandbox.write('a.jsonl', log);
    await labelBoundary(`${path}:9`, 'opens', sandbox.options);
    sandbox.write('a.jsonl', addTheme(log));
    const { sessions } = await sandbox.score([path], { out: 'shared' });
    expect(linesOf(sessions[0].task_metrics)).toEqual([1, 9, 13]);
    const all = { ...sandbox.options, until: '2026-03-31', days: 60 };
    expect(await getEfficiency(all)).toMatchObject({ total_tasks: 3 });

    const colleague = new Sandbox();
    await labelMessage({ text: 'commit and push' }, 'neutral', colleague.options);
    expect((await colleague.report({ paths: [sandbox.path('shared')] })).total_tasks).toBe(3);
  });

  it('is removed with its session', async () => {
    const { sandbox, label } = await stored(twoTasks());
    await label(9, '--opens');
    const { session_id } = readJson(sandbox.path(`data/metrics/${sandbox.list()[0]}`));
    expect((await forget(session_id, sandbox.options)).removed_labels).toBe(1);
  });

  it.each([
    [[1, '--opens'], 'not a user message that follows'],
    [[9, '--opens', '--continues'], 'cannot be used with'],
    [[9, '--continues', '--undo'], 'has no label for its boundary'],
  ] as const)('is refused for %j', async ([line, ...args], message) => {
    const { status, stderr } = await (await stored(twoTasks())).label(line, ...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(message)]);
  });

  it('is refused for a session that the first release stored', async () => {
    const sandbox = new Sandbox();
    cpSync(join(ROOT, 'test/released/folders/0.1.0'), sandbox.folder, { recursive: true });
    const [{ id }] = (await listSignals(sandbox.options)).messages;
    await expect(labelBoundary(id, 'opens', sandbox.options)).rejects.toThrow('only its transcript can split again');
  });
});

it.each([
  ['commit and push', 'role wrap-up; stays in the task'],
  ['Next, add a page that lists all orders', '; opens a new task'],
])('says where "%s" belongs when it classifies it', async (message, verdict) => {
  expect((await new Sandbox().obs(['signals', 'classify', message])).stdout).toContain(verdict);
});
