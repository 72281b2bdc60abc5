import { describe, expect, it } from 'vitest';
import { isHumanMessage, stepsOf } from '../../src/session/session.ts';
import { ClaudeLog, toJsonLines } from '../support/claude-log.ts';
import { firstTaskOf, metricsOf, sessionOf, startSession } from '../support/scoring.ts';

const messagesIn = (log: ClaudeLog) =>
  sessionOf(log)
    .events.filter(isHumanMessage)
    .map(({ text }) => text);
const laterMessagesIn = (log: ClaudeLog) => messagesIn(log).slice(1);
const queue = (operation: string, content?: string) => ({ type: 'queue-operation', operation, content });

describe('user messages', () => {
  it.each([
    ['a skill expansion', 'Base directory for this skill: /x', { isMeta: true }],
    [
      'a compaction summary',
      'This session is being continued from a previous conversation',
      { isCompactSummary: true },
    ],
    ["a sub-agent's prompt", 'Search the code', { isSidechain: true }],
    ['an interruption', '[Request interrupted by user for tool use]', {}],
    ['a notification', '<task-notification><task-id>1</task-id></task-notification>', {}],
    ['a CI event', '<ci-monitor-event>failed</ci-monitor-event>', { origin: { kind: 'human' } }],
    ['a built-in command', '<command-name>/context</command-name>', {}],
    ['command output', '<local-command-stdout>Bye</local-command-stdout>', {}],
    ["the user's own shell", '<bash-input>ls</bash-input>', {}],
    ['an approved plan', 'Implement the following plan:\n# Plan', {}],
    ['hook text', 'Operation stopped by hook: no', {}],
    ['an unknown skill', 'Unknown skill: deploy', {}],
    ["a script's prompt", 'Fix the lint errors', { entrypoint: 'sdk-cli' }],
    ['a wrapper alone', '<ide_opened_file>a.ts</ide_opened_file>', {}],
    ['text of a new machine origin', 'wake up', { origin: { kind: 'scheduler' } }],
  ])('do not include %s', (_, text, fields) => {
    expect(laterMessagesIn(startSession().say('Done.').user(text, fields))).toEqual([]);
  });

  it.each([
    ['<system-reminder>x</system-reminder>add a test<ide_selection>y</ide_selection>', 'add a test'],
    ['<div> tags are not closed', '<div> tags are not closed'],
    [
      '<command-message>review</command-message><command-name>/review</command-name><command-args>12</command-args>',
      '/review 12',
    ],
    [[{ type: 'image' }], '[image]'],
  ])('are extracted from the content %j', (content, words) => {
    expect(laterMessagesIn(startSession().say('Done.').user(content, { promptSource: 'sdk' }))).toEqual([words]);
  });

  it("include text typed when rejecting a tool call, but not the decline button's fixed text", () => {
    const log = startSession().call('Bash', { command: 'rm -r build' }).reject('keep the build folder');
    log.call('AskUserQuestion', {}).reject('The user wants to clarify these questions.');
    expect(laterMessagesIn(log)).toEqual(['keep the build folder']);
  });

  it('include text sent along with a tool result, but not "Tool loaded."', () => {
    const log = startSession();
    for (const text of ['and the docs too', 'Tool loaded.']) {
      log.call('Read', {}).user([
        { type: 'tool_result', tool_use_id: log.lastCallId, content: 'x' },
        { type: 'text', text },
      ]);
    }
    expect(laterMessagesIn(log)).toEqual(['and the docs too']);
  });

  const attachment = (prompt: string, commandMode = 'prompt') => ({
    type: 'attachment',
    attachment: { type: 'queued_command', commandMode, prompt },
  });
  const typed = { type: 'user', message: { content: 'use pnpm' } };
  it.each([
    ['handed to the running turn', [queue('enqueue', 'use pnpm'), queue('remove')], 1],
    ['also logged as an attachment', [queue('enqueue', 'use pnpm'), queue('remove'), attachment('use pnpm')], 1],
    ['logged as an attachment first', [queue('enqueue', 'use pnpm'), attachment('use pnpm'), queue('remove')], 1],
    ['delivered as the next prompt', [queue('enqueue', 'use pnpm'), queue('dequeue'), typed], 1],
    ['pulled back', [queue('enqueue', 'use pnpm'), queue('popAll', 'use pnpm'), queue('remove')], 0],
    ['never delivered', [queue('enqueue', 'use pnpm')], 0],
    [
      'behind a notification',
      [queue('enqueue', '{"task_id":"1"}'), queue('enqueue', 'use pnpm'), queue('remove'), queue('remove')],
      1,
    ],
    ['really a notification', [attachment('done', 'task-notification')], 0],
  ])('are counted correctly when queued mid-run and %s', (_, records, count) => {
    const log = startSession().bash('ls');
    for (const record of records) log.add(record);
    expect(laterMessagesIn(log.say('Done.'))).toEqual(Array(count).fill('use pnpm'));
  });
});

describe('interruptions and rejections', () => {
  it.each([
    ['a bare rejection and its marker', (log: ClaudeLog) => log.call('Bash', {}).reject().interrupt(), 1, 0],
    ['a rejection with words', (log: ClaudeLog) => log.call('Bash', {}).reject('use make').say('OK.'), 0, 1],
    ['an interruption', (log: ClaudeLog) => log.say('Starting.').interrupt(), 1, 0],
    ['a plan handed to a new session', (log: ClaudeLog) => log.call('ExitPlanMode', {}).reject().interrupt(), 0, 0],
    ['a plan turned down', (log: ClaudeLog) => log.call('ExitPlanMode', {}).reject().interrupt().user('no'), 1, 0],
  ])('are counted correctly for %s', async (_, build, interruptions, rejections) => {
    expect((await metricsOf(build(startSession()))).totals).toMatchObject({
      interruptions,
      rejections,
      failed_tool_calls: 0,
    });
  });
});

describe('steps', () => {
  it.each([
    ['ls', 'Exit code 2\nno such file', 'failed'],
    ['grep -r needle src', 'Exit code 1', 'ok'],
    ['grep -r needle nowhere', 'Exit code 2\ngrep: nowhere: No such file', 'failed'],
    ['ls', '<tool_use_error>Sibling tool call errored</tool_use_error>', 'cancelled'],
    ['ls', 'Permission to use Bash with command ls has been denied.', 'cancelled'],
  ])('the command %s with the error %j has the status %s', (command, output, status) => {
    expect(
      stepsOf(sessionOf(startSession().step('Bash', { command }, output, { failed: true })).events)[0].status,
    ).toBe(status);
  });

  it('matches a result logged before its call, and marks a call without a result as unknown', () => {
    const [prompt, call, result, pending] = startSession().bash('ls', 'x', { failed: true }).call('Read', {}).records;
    const steps = stepsOf(sessionOf(toJsonLines([prompt, result, call, pending])).events);
    expect(steps.map(({ status }) => status)).toEqual(['failed', 'unknown']);
  });
});

describe('tokens', () => {
  const line = (id: string, output: number, model = 'm') => ({
    type: 'assistant',
    message: {
      id,
      model,
      content: [],
      usage: { input_tokens: 10, cache_creation_input_tokens: 20, cache_read_input_tokens: 30, output_tokens: output },
    },
  });

  it('takes the maximum over the lines of a response, adjacent or not, and skips synthetic replies', async () => {
    const log = startSession()
      .add(line('a', 1))
      .add(line('b', 7))
      .add(line('a', 50))
      .add(line('c', 999, '<synthetic>'));
    expect((await metricsOf(log)).totals.tokens).toEqual({ input: 20, cache_write: 40, cache_read: 60, output: 57 });
  });

  it('charges a task for the tokens it added, not for the prompt it started with', async () => {
    const log = startSession()
      .read('a.ts', 3, { tokens: 3000 })
      .respond([{ type: 'text', text: 'Read.' }], 100);
    expect((await firstTaskOf(log)).tokens_used).toBe(3100);
    expect((await firstTaskOf(log, { profile: 'reference' })).tokens_used).toBe(12_000 + 80 + 3004 + 100);
  });
});

describe('sub-agents', () => {
  const parent = () =>
    startSession()
      .step('Agent', { prompt: 'Find the cart code' }, 'Found.', {
        extra: { toolUseResult: { agentId: 'a1', totalTokens: 99_999 } },
      })
      .say('It is in cart.ts.');
  const child = (prompt = 'Find the cart code', agentId = 'a1') =>
    new ClaudeLog(`child ${agentId}`, '2026-03-02T10:00:04Z', {
      isSidechain: true,
      agentId,
      sessionId: parent().sessionId,
    })
      .user(prompt)
      .read('src/cart.ts')
      .say('Found.');
  const progressOf = (log: ClaudeLog, callId: string) =>
    log.records.map((message) => ({
      type: 'progress',
      parentToolUseID: callId,
      data: { type: 'agent_progress', agentId: 'a1', message },
    }));
  const parentWithRecords = (inserted: (callId: string) => unknown[]) => {
    const { records, lastCallId } = parent();
    return toJsonLines([...records.slice(0, 2), ...inserted(lastCallId), ...records.slice(2)]);
  };
  const inline = () => child().records.map(({ agentId: _, ...record }) => record);

  it.each([
    ['in the side folder', () => parent(), { 'session/subagents/agent-a1.jsonl': child() }],
    ['deeper in the side folder', () => parent(), { 'session/subagents/workflows/w/agent-a1.jsonl': child() }],
    ['beside the session', () => parent(), { 'agent-a1.jsonl': child() }],
    ['inline', () => parentWithRecords(inline), {}],
    ['only in progress records', () => parentWithRecords((id) => progressOf(child(), id)), {}],
    [
      'in both a log and progress records',
      () => parentWithRecords((id) => progressOf(child(), id)),
      { 'session/subagents/agent-a1.jsonl': child() },
    ],
  ])('logged %s are counted once, in the task that started them', async (_, main, files) => {
    const { totals, task_metrics } = await metricsOf(main(), {}, files);
    expect(task_metrics.map((task) => task.execution_trace.map(({ tool }) => tool))).toEqual([['Agent', 'Read']]);
    expect(totals).toMatchObject({ human_messages: 1, missing_sub_agent_logs: 0, tokens: { input: 16 } });
  });

  it("counts a warm-up agent's tokens in the session but in no task, and ignores another session's sub-agents", async () => {
    const otherSessionsAgent = String(child('Other work', 'a3')).replaceAll(parent().sessionId, 'other');
    const { totals, task_metrics } = await metricsOf(
      parent(),
      {},
      { 'agent-a2.jsonl': child('Warmup', 'a2'), 'agent-a3.jsonl': otherSessionsAgent },
    );
    expect(totals).toMatchObject({ tool_calls: 1, missing_sub_agent_logs: 1, tokens: { input: 16 } });
    expect(task_metrics[0].responses).toHaveLength(2);
  });

  it('scores a sub-agent log without a parent as its own session, with no user messages', async () => {
    const { session_id, totals, task_metrics } = await metricsOf(child());
    expect([session_id, totals.human_messages, task_metrics[0].user_intent]).toEqual([
      'agent-a1',
      0,
      'Find the cart code',
    ]);
  });
});

describe('variations in how the file is saved', () => {
  const clean = String(startSession('Fix the\u2028total').edit('a.ts').test(true).say('Done.'));
  const withoutLocations = (metrics: object) =>
    JSON.stringify(metrics, (key, value) => (/^(?:line|source|why)$/.test(key) ? undefined : value));

  it.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['a byte-order mark', `\ufeff${clean}`],
    ['blank lines', `\n${clean.replaceAll('\n', '\n\n')}`],
    ['no final newline', clean.trimEnd()],
    ['two objects on a line', clean.replace('\n', '')],
    ['times as epochs', clean.replace(/"(2026-[^"]+Z)"/g, (_, time) => String(Date.parse(time)))],
  ])('gives the same metrics with %s', async (_, content) => {
    expect(withoutLocations(await metricsOf(content))).toBe(withoutLocations(await metricsOf(clean)));
  });

  it('counts and skips malformed lines and unknown records, wherever they are', async () => {
    const { totals } = await metricsOf(`{"type":"hologram"}\nnot json\n${clean}[1]\n{"type":"user","mess`);
    expect(totals).toMatchObject({ malformed_lines: 3, unknown_records: 1, tool_calls: 2 });
  });

  it('reads a line of several megabytes', async () => {
    const task = await firstTaskOf(startSession().bash('cat big.bin', '語'.repeat(900_000)).say('Done.'));
    expect(task.execution_trace).toMatchObject([{ status: 'ok' }]);
  });
});

it.each([
  ['/home/dev/shop', 'shop'],
  ['/home/dev/shop/.worktrees/fix/tax', 'shop'],
  ['/home/dev/shop-worktrees/tax', 'shop'],
  ['D:\\code\\shop\\.claude\\worktrees\\tax', 'shop'],
  ['/Users/dev/conductor/workspaces/shop/lisbon', 'shop'],
])('a session in %s belongs to the project %s', async (cwd, project) => {
  const log = new ClaudeLog('s', undefined, { cwd }).user('hello').say('Hello.');
  expect((await metricsOf(log)).project).toBe(project);
});
