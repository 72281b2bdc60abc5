import { describe, expect, it } from 'vitest';
import { runChecks } from '../../../src/index.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { metricsOf } from '../../support/scoring.ts';
import { cartFixSession, type Fields, SessionScript } from './session-script.ts';
import { atif } from './writers/atif.ts';
import { claudeCode, claudeStream } from './writers/claude.ts';
import { codex, codexStream } from './writers/codex.ts';
import { copilot } from './writers/copilot.ts';
import { cursor } from './writers/cursor.ts';
import { gemini } from './writers/gemini.ts';
import { gptme } from './writers/gptme.ts';
import { writeLog } from './writers/index.ts';
import { exportOf, putInDatabase } from './writers/opencode.ts';
import { exportOfSpans, spansOf } from './writers/otel.ts';
import { pi } from './writers/pi.ts';
import { asZstd } from './zstd.ts';

const NEXT = 'Next, add a page that lists all orders';
const twoTasks = (name?: string) => cartFixSession(name).ask(NEXT).say('Which route?');
const subAgentSession = () =>
  new SessionScript('helper', '2026-03-02T10:00:20Z').ask('Find the cart').run('ls', 'cart.ts').say('Here.');
const read = (records: unknown[]) => metricsOf(toJsonLines(records));
const statusesOf = async (records: unknown[]) =>
  (await read(records)).task_metrics[0].execution_trace.map(({ status }) => status);

describe('Codex', () => {
  const withMeta = ([meta, ...rest]: Fields[], fields: Fields) => [
    { ...meta, payload: { ...(meta.payload as Fields), ...fields } },
    ...rest,
  ];
  const afterPrompt = (...payloads: [type: string, payload: Fields][]) => [
    ...codex.records(new SessionScript().ask('Run the tests')),
    ...payloads.map(([type, payload]) => ({ timestamp: '2026-03-02T10:00:05Z', type, payload })),
  ];
  const call = (call_id: string, name: string, input: Fields, output: string): [string, Fields][] => [
    ['response_item', { type: 'function_call', call_id, name, arguments: JSON.stringify(input) }],
    ['response_item', { type: 'function_call_output', call_id, output }],
  ];

  it('counts the history copied into a fork only once', async () => {
    const sandbox = new Sandbox();
    const [parent, own] = [
      cartFixSession(),
      new SessionScript('fork', '2026-03-03T09:00:30Z').ask(NEXT).say('Which route?'),
    ];
    const [meta, ...later] = withMeta(codex.records(own), { forked_from_id: parent.id });
    const copied = [meta, ...codex.records(parent)].map((line) => ({ ...line, timestamp: '2026-03-03T09:00:00Z' }));
    writeLog(sandbox, codex, parent);
    sandbox.write(codex.path(own), toJsonLines([...copied, ...later]));
    expect(await sandbox.report()).toMatchObject({
      total_sessions: 2,
      total_tasks: 2,
      billed_tokens: { output: parent.tokens.output + own.tokens.output },
    });
  });

  it("merges a sub-agent's log into its parent session", async () => {
    const sandbox = new Sandbox();
    const parent = cartFixSession();
    const source = { subagent: { thread_spawn: { parent_thread_id: parent.id } } };
    writeLog(sandbox, codex, parent);
    sandbox.write(codex.path(subAgentSession()), toJsonLines(withMeta(codex.records(subAgentSession()), { source })));
    expect((await sandbox.score([])).sessions).toMatchObject([{ totals: { tool_calls: 5, human_messages: 1 } }]);
  });

  it('reads a zstd-compressed log, unless an uncompressed copy is next to it', async () => {
    const sandbox = new Sandbox();
    const compressed = sandbox.write(
      `${codex.path(cartFixSession())}.zst`,
      asZstd(Buffer.from(toJsonLines(codex.records(cartFixSession())))),
    );
    expect((await sandbox.score([])).sessions).toMatchObject([{ source: compressed }]);
    const plain = writeLog(sandbox, codex, twoTasks());
    expect((await sandbox.score([])).sessions).toMatchObject([{ source: plain }]);
    expect(await sandbox.report()).toMatchObject({ total_sessions: 1, total_tasks: 2 });
  });

  it('drops a rolled-back turn but still counts its tokens', async () => {
    const rollBack = { type: 'event_msg', payload: { type: 'thread_rolled_back', num_turns: 1 } };
    expect(await read([...codex.records(twoTasks()), rollBack])).toMatchObject({
      task_metrics: { length: 1 },
      totals: { tokens: { output: twoTasks().tokens.output } },
    });
  });

  it("attributes a long-running command's failure to the command, not to the call that polled it", async () => {
    const records = afterPrompt(
      ...call('a', 'exec_command', { cmd: 'npm test' }, 'Chunk ID: 1\nProcess running with session ID 7\nOutput:\n'),
      ...call('b', 'write_stdin', { session_id: 7 }, 'Chunk ID: 2\nProcess exited with code 1\nOutput:\n1 failed'),
      ...call(
        'c',
        'exec_command',
        { cmd: 'cat old.log' },
        'Chunk ID: 3\nProcess exited with code 0\nOutput:\nExit code: 2',
      ),
      ...call('d', 'exec_command', { cmd: 'git push' }, 'exec command rejected by user'),
    );
    expect(await statusesOf(records)).toEqual(['failed', 'ok', 'ok', 'rejected']);
  });

  it('extracts the commands from an exec script', async () => {
    const input = 'await tools.exec_command({ cmd: "npm test" }); await tools.exec_command({ cmd: `git status` });';
    const item = { type: 'CommandExecution', id: 'exec-1', command: ['bash', '-lc', 'npm test'], exit_code: 1 };
    const { task_metrics } = await read(
      afterPrompt(
        ['response_item', { type: 'custom_tool_call', call_id: 'a', name: 'exec', input }],
        ['event_msg', { type: 'item_completed', item }],
        ['response_item', { type: 'custom_tool_call_output', call_id: 'a', output: 'Script completed\nOutput:\n' }],
      ),
    );
    expect(task_metrics[0].execution_trace).toMatchObject([
      { description: 'npm test', status: 'failed' },
      { description: 'git status', status: 'unknown', status_unrecorded: true },
    ]);
  });
});

describe('Gemini CLI', () => {
  it('drops rewound messages but still counts their tokens', async () => {
    const work = twoTasks();
    expect(await read([...gemini.records(work), { $rewindTo: work.actions.at(-2)?.id }])).toMatchObject({
      task_metrics: { length: 1 },
      totals: { tokens: { output: work.tokens.output } },
    });
  });

  it('reads the project from the .project_root file', async () => {
    const sandbox = new Sandbox();
    writeLog(sandbox, gemini, cartFixSession());
    sandbox.write('.gemini/tmp/shop/.project_root', '/home/dev/shop\n');
    expect((await sandbox.score([])).sessions).toMatchObject([{ project_path: '/home/dev/shop' }]);
  });

  it('finds the exit code inside an untrusted_context wrapper', async () => {
    const text = toJsonLines(gemini.records(cartFixSession())).replace(
      /"(Output: [^"]*)"/g,
      '"<untrusted_context>\\n$1\\n</untrusted_context>"',
    );
    expect((await metricsOf(text)).totals.failed_tool_calls).toBe(1);
  });
});

it('pi: follows the branch that leads to the last entry', async () => {
  const work = twoTasks().ask('Next, add a chart of sign-ups').say('Written.');
  const records = pi.records(work);
  records[records.length - 2].parentId = work.actions[5].id;
  const { task_metrics, totals } = await read(records);
  expect(task_metrics.map((task) => task.user_intent)).toEqual([
    'Fix the rounding of the cart total',
    'Next, add a chart of sign-ups',
  ]);
  expect(totals.tokens.output).toBe(work.tokens.output);
});

it('Copilot: input tokens are null until the session shuts down', async () => {
  const { totals } = await read(copilot.records(cartFixSession()).slice(0, -1));
  expect(totals.tokens).toEqual({
    input: null,
    cache_write: null,
    cache_read: null,
    output: cartFixSession().tokens.output,
  });
});

it('OpenCode: reads database sessions with their sub-agents, deduplicates exports, and picks up new messages', async () => {
  const sandbox = new Sandbox();
  const [first, path] = [exportOf(cartFixSession('a')), sandbox.path('.local/share/opencode/opencode.db')];
  putInDatabase(path, first, exportOf(cartFixSession('b')), exportOf(subAgentSession(), first.info.id));
  const { sessions } = await sandbox.score([]);
  expect(sessions.map(({ totals }) => totals.tool_calls).sort()).toEqual([4, 5]);
  await sandbox.score([sandbox.write('export.json', JSON.stringify(exportOf(cartFixSession('b'))))]);
  expect(await sandbox.report()).toMatchObject({ total_sessions: 2, total_tasks: 2 });
  putInDatabase(path, exportOf(twoTasks('b')));
  expect(await sandbox.report()).toMatchObject({ total_sessions: 2, total_tasks: 3 });
});

it('Cursor: without tool results, conformance is null and guards on failed steps give no_data', async () => {
  const sandbox = new Sandbox();
  const paths = [writeLog(sandbox, cursor, cartFixSession())];
  const guards = [
    { metric: 'failed_tool_calls', max: 0 },
    { metric: 'conformance', min: 0.9 },
  ];
  const window = { days: 9999, until: '2040-01-01' };
  expect(await sandbox.report({ paths, ...window })).toMatchObject({ total_tasks: 1, conformance: null });
  const report = await runChecks({ ...sandbox.options, paths, ...window, settings: { guards } });
  expect(report.verdicts.map(({ status }) => status)).toEqual(['no_data', 'no_data']);
  expect((await sandbox.obs(['score', ...paths])).stdout).toContain('4 (results not recorded)');
});

it.each([
  ['native', '@shell(call_1): {"command": "npm test"}'],
  ['XML', '<tool-use>\n<shell>\nnpm test\n</shell>\n</tool-use>'],
  ['Markdown', 'Like this:\n```python\nprint(1)\n```\n```shell\nnpm test\n```'],
])('gptme: reads %s tool calls as steps', async (_, content) => {
  const records = gptme.records(new SessionScript().ask('Run the tests').run('npm test', '1 failed', 1));
  records[records.length - 2].content = content;
  expect((await read(records)).task_metrics[0].execution_trace).toMatchObject([
    { description: 'npm test', status: 'failed' },
  ]);
});

it('ATIF: follows continued_trajectory_ref, and skips the copied context', async () => {
  const sandbox = new Sandbox();
  const [whole] = atif.records(cartFixSession());
  const steps = whole.steps as Fields[];
  const copied = steps.slice(0, 4).map((step) => ({ ...step, is_copied_context: true }));
  sandbox.write(
    'run/trajectory.json',
    JSON.stringify({ ...whole, steps: steps.slice(0, 4), continued_trajectory_ref: 'more.json' }),
  );
  sandbox.write('run/more.json', JSON.stringify({ ...whole, steps: [...copied, ...steps.slice(4)] }));
  expect((await sandbox.score(['run'])).sessions).toMatchObject([
    { totals: { tool_calls: 4, tokens: { output: cartFixSession().tokens.output } } },
  ]);
});

it('OpenTelemetry: reads each conversation once, even if spans are out of order or duplicated', async () => {
  const sandbox = new Sandbox();
  const spans = [...spansOf(cartFixSession('a')), ...spansOf(twoTasks('b'))];
  sandbox.write('traces.jsonl', toJsonLines([exportOfSpans(spans.toReversed()), exportOfSpans(spans)]));
  const { sessions } = await sandbox.score(['traces.jsonl']);
  expect(sessions.map(({ task_metrics, totals }) => [task_metrics.length, totals.tokens.output]).sort()).toEqual([
    [1, cartFixSession().tokens.output],
    [2, twoTasks().tokens.output],
  ]);
});

it.each(['2', '"2"', '"STATUS_CODE_ERROR"'])(
  'OpenTelemetry: treats a span with status code %s as a failed call',
  async (code) => {
    const text = toJsonLines([exportOfSpans(spansOf(cartFixSession()))]).replace('"code":2', `"code":${code}`);
    expect((await metricsOf(text)).totals.failed_tool_calls).toBe(1);
  },
);

describe('streamed output', () => {
  it.each([
    [claudeStream, claudeCode],
    [codexStream, codex],
  ])(
    'is not counted twice when the transcript of the same run is also scored (case %#)',
    async (stream, transcript) => {
      const sandbox = new Sandbox();
      await sandbox.score([
        writeLog(sandbox, stream, cartFixSession()),
        writeLog(sandbox, transcript, cartFixSession()),
      ]);
      expect(await sandbox.report({ days: 9999, until: '2040-01-01' })).toMatchObject({
        total_tasks: 1,
        billed_tokens: { output: cartFixSession().tokens.output },
      });
    },
  );

  it("takes the cost from Claude's result record, and marks the task failed at a turn limit", async () => {
    const records = claudeStream.records(cartFixSession());
    Object.assign(records[records.length - 1], { subtype: 'error_max_turns', total_cost_usd: 0.12 });
    expect((await read(records)).task_metrics).toMatchObject([{ outcome_reason: 'limit', cost_usd: 0.12 }]);
  });
});

describe("Harbor's trajectory of a Claude Code run", () => {
  const call = (id: string, function_name: string, input: Fields, content?: string) => ({
    source: 'agent',
    message: '',
    tool_calls: [{ tool_call_id: id, function_name, arguments: input }],
    ...(content && { observation: { results: [{ source_call_id: id, content }] } }),
  });
  const work = [
    { source: 'user', message: 'Fix the rounding of the cart total' },
    call('1', 'Edit', { file_path: '/shop/src/cart.ts', old_string: 'a', new_string: 'b' }, 'Updated.'),
  ];
  const tested = call('2', 'Bash', { command: 'npm test' }, '12 passing');

  it.each([
    [
      'a check whose empty result is left out',
      [call('2', 'Bash', { command: 'npx tsc' }), { source: 'agent', message: 'Done.' }],
      'check_passed',
    ],
    ['no reply', [tested], 'cut_off'],
    ['an interruption', [tested, { source: 'user', message: '[Request interrupted by user]' }], 'stopped'],
  ])('gets the same outcome as the native log for %s', async (_, last, reason) => {
    const agent = { name: 'claude-code', version: '2.1.0', extra: { cwds: ['/shop/src', '/shop'] } };
    const steps = [...work, ...last].map((step, at) => ({ step_id: at + 1, ...step }));
    expect(await read([{ schema_version: 'ATIF-v1.7', session_id: 'run', agent, steps }])).toMatchObject({
      project: 'shop',
      task_metrics: [{ outcome_reason: reason }],
    });
  });
});

it.each([
  ['commentary', 'cut_off'],
  ['final_answer', 'no_code_changed'],
])('Codex: an unfinished turn whose last message is %s has the outcome reason %s', async (phase, reason) => {
  const message = (role: string, text: string) => ({ type: 'message', role, content: [{ type: 'output_text', text }] });
  const { task_metrics } = await read(
    [
      { type: 'session_meta', payload: { id: 'run', cwd: '/shop', originator: 'codex_cli_rs' } },
      { type: 'event_msg', payload: { type: 'task_started' } },
      { type: 'response_item', payload: message('user', 'Where is the total rounded?') },
      { type: 'response_item', payload: { ...message('assistant', 'In cart.ts.'), phase } },
    ].map((record) => ({ timestamp: '2026-03-02T10:00:00Z', ...record })),
  );
  expect(task_metrics[0].outcome_reason).toBe(reason);
});
