import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { getEfficiency } from '../../src/index.ts';
import { casePath, summarise } from '../support/cases.ts';
import { Sandbox } from '../support/sandbox.ts';

const DUE_DATE = 'Add a due date to each loan in the loans table';
const EXPORT = 'Now write a command that exports overdue loans as CSV';
const GOAL = 'Move every date in the loans module to UTC and keep the tests green';
const PAGING = 'Add paging to the orders list';
const INVOICES = 'Now add a CSV export of the invoices';
const TWO_TASKS = { outcomes: ['verified', 'failed'], output: 900 };
const COMPRESSED = { messages: 3, pushback: 1, calls: 2, unknown: 0, output: 500 };
const CACHE_WRITE = { input: 1000, cache_write: 3000, cache_read: 6000 };
const COPILOT_TOTAL = { input: 5000, cache_read: 45_000, output: 500, report: { input_is_lower_bound: false } };
const RESUMED = { messages: 1, pushback: 0, calls: 2, outcomes: ['verified'] };

const CASES = Object.entries({
  'formats/claude-moved-to-background.jsonl': { outcomes: ['failed'] },
  'formats/claude-denied.jsonl': { statuses: ['ok', 'cancelled', 'cancelled'], outcomes: ['unverified'] },
  'formats/claude-sdk-fork': { distinctTasks: 2, intents: [PAGING, INVOICES], seconds: [35, 35], output: 1600 },
  'formats/claude-pasted.jsonl': {
    intents: [`${PAGING}, 20 rows a page.`, expect.stringMatching(/^Next, turn[^<]+```[^<]+```$/)],
    pushback: 0,
  },
  'formats/claude-record-types.jsonl': { unknown: 0 },
  'formats/gemini-compressed-set.jsonl': COMPRESSED,
  'formats/gemini-compressed-patch.jsonl': COMPRESSED,
  'formats/codex-turn-error.jsonl': { tasks: [{ outcome: 'interrupted', outcome_reason: 'outage' }] },
  'formats/codex-revert': { sessions: 1, intents: [PAGING, INVOICES], output: 600 },
  'formats/codex-my-request.jsonl': { intents: [PAGING, INVOICES] },
  'formats/copilot-resumed.jsonl': { input: 30_000, output: 300 },
  'formats/gptme-patch-many.jsonl': {
    tasks: [{ outcome: 'unverified', work: { files_changed: 2 }, started_at: '2026-11-03T10:00:04.000Z' }],
  },
  'formats/pi-nested-calls.jsonl': {
    tasks: [{ outcome: 'failed', execution_trace: [{ kind: 'edit' }, { kind: 'shell', check: 'failed' }] }],
  },
  'formats/otel-cache-write.json': CACHE_WRITE,
  'formats/chat-cache-write.jsonl': CACHE_WRITE,
  'reports/one-message-id/relay.jsonl': TWO_TASKS,
  'reports/one-message-id/control-own-ids.jsonl': TWO_TASKS,
  'reports/side-question': { sessions: 1, intents: [DUE_DATE, EXPORT], messages: 2, calls: 4, output: 700 },
  'reports/worktree-agent': { sessions: 1, outcomes: ['verified'], calls: 3, missingLogs: 0 },
  'reports/imported': { distinctTasks: 3, messages: 3, output: 900 },
  'reports/imported/codex.jsonl': { intents: [expect.stringContaining('unpaid fines')], output: 300 },
  'reports/goal/claude.jsonl': { intents: [GOAL], messages: 1 },
  'reports/goal/codex.jsonl': { intents: [GOAL], messages: 1, calls: 4 },
  'reports/sent-again': { pushback: 1, messages: 2, outcomes: ['verified'] },
  'reports/sdk/action.jsonl': { messages: 0, intents: [expect.stringContaining('Review the open')] },
  'reports/sdk/sdk-py.jsonl': { messages: 0, pushback: 0 },
  'reports/sdk/sdk-ts.jsonl': { messages: 0, intents: [expect.stringContaining('Label each')] },
  'reports/sdk/control-person-in-an-app.jsonl': { messages: 2, pushback: 1 },
  'reports/scheduled/heartbeat.jsonl': { messages: 1, pushback: 0, calls: 4 },
  'reports/scheduled/automation.jsonl': { messages: 0, intents: ['Recalculate the fines and run the tests.'] },
  'reports/scheduled/scheduled-task.jsonl': { messages: 0, outcomes: ['verified'] },
  'reports/plugin-prompts': { messages: 1, pushback: 0, calls: 8 },
  'reports/teammate': { messages: 1, pushback: 0 },
  'reports/app-preamble': { intents: [DUE_DATE, DUE_DATE, DUE_DATE] },
  'reports/rewound': { intents: [DUE_DATE, EXPORT], outcomes: ['verified', 'verified'], output: 900 },
  'reports/advisor': {
    input: 12_004,
    output: 2100,
    report: {
      by_model: [
        { model: 'claude-sonnet-4-6', billed_tokens: { input: 4, output: 100 } },
        { model: 'claude-opus-4-7', billed_tokens: { input: 12_000, output: 2000 } },
      ],
    },
  },
  'reports/copilot-shutdowns/running-totals.jsonl': COPILOT_TOTAL,
  'reports/copilot-shutdowns/control-each-run.jsonl': COPILOT_TOTAL,
  'reports/auto-continue/usage-limit.jsonl': RESUMED,
  'reports/auto-continue/app-quit.jsonl': RESUMED,
  'reports/auto-continue/control-typed.jsonl': { ...RESUMED, messages: 2 },
  'reports/pi-subagents': {
    sessions: 1,
    outcomes: ['verified', 'verified'],
    messages: 2,
    calls: 6,
    missingLogs: 0,
    output: 1000,
  },
  'reports/slow-fork': { distinctTasks: 3, output: 900 },
  'reports/slow-fork/fork.jsonl': { intents: [expect.stringContaining('reminder')], output: 300 },
  'reports/compaction-bill': { input: 20_500, cache_read: 238_000, output: 3600, distinctTasks: 2 },
  'reports/copilot-new': {
    output: 500,
    report: { input_is_lower_bound: true, notes: [expect.stringContaining('cover only some runs')] },
  },
});

const SAVED_FORMS = Object.entries({
  'a byte-order mark, CRLF, blank lines and no final newline': (text: string) =>
    `\ufeff${text.trimEnd().replaceAll('\n', '\r\n\r\n')}`,
  'everything on one line': (text: string) => text.replaceAll('\n', ''),
});

function copyAsSaved(name: string, save: (text: string) => string, sandbox: Sandbox): string {
  const copy = sandbox.path(name);
  cpSync(casePath(name), copy, { recursive: true });
  const inner = statSync(copy).isDirectory() ? readdirSync(copy, { recursive: true, encoding: 'utf8' }) : [''];
  for (const file of inner.map((each) => join(copy, each)).filter((each) => statSync(each).isFile()))
    writeFileSync(file, save(readFileSync(file, 'utf8')));
  return copy;
}

describe.each(CASES)('%s', (name, expected) => {
  it('gives its right result', async () => {
    expect(await summarise([casePath(name)])).toMatchObject({ errors: [], ...expected });
  });

  it.each(SAVED_FORMS)('gives it with %s', async (_, save) => {
    const sandbox = new Sandbox();
    expect(await summarise([copyAsSaved(name, save, sandbox)], sandbox)).toMatchObject({ errors: [], ...expected });
  });
});

it('fails the gate behind a gateway that gives every response one id', async () => {
  const args = ['score', casePath('reports/one-message-id/relay.jsonl'), '--fail-under', '0.7'];
  expect((await new Sandbox().obs(args)).status).toBe(1);
});

it('bills a turn that goes past midnight on both days, and counts its task once', async () => {
  const paths = [casePath('reports/past-midnight')];
  const on = (until: string) => getEfficiency({ ...new Sandbox().options, paths, days: 1, until });
  expect([await on('2026-03-01'), await on('2026-03-02')]).toMatchObject([
    { total_tasks: 1, billed_tokens: { output: 100 }, by_model: [{ billed_tokens: { output: 100 } }] },
    { total_tasks: 0, billed_tokens: { output: 300 } },
  ]);
  const { stdout } = await new Sandbox().obs(['efficiency', ...paths, '--days', '1', '--until', '2026-03-02']);
  expect(stdout).toContain('300 output');
});

describe('a list of config folders', () => {
  const [work, personal] = ['work', 'personal'].map((name) => casePath(`reports/config-folders/${name}`));
  const count = async (sandbox: Sandbox, env: Record<string, string>) =>
    (await sandbox.score([], { env: { ...sandbox.env, ...env } })).sessions.length;

  it.each([
    [`${work},${personal}`, 2],
    [`${work}, /no/such/folder ,${personal},${work},`, 2],
    [work, 1],
  ])('in CLAUDE_CONFIG_DIR=%s replaces the default', async (value, sessions) => {
    const sandbox = new Sandbox();
    cpSync(casePath('reports/rewound'), sandbox.path('.claude/projects/library'), { recursive: true });
    expect(await count(sandbox, { CLAUDE_CONFIG_DIR: value })).toBe(sessions);
  });

  it('in CODEX_HOME may start from the home folder, and one folder may have a comma in its name', async () => {
    const sandbox = new Sandbox();
    for (const [folder, log] of [
      ['work', 'files'],
      ['home', 'chats'],
      ['a,b', 'browser'],
    ])
      cpSync(casePath(`reports/app-preamble/${log}.jsonl`), sandbox.path(`${folder}/sessions/${log}.jsonl`));
    expect(await count(sandbox, { CODEX_HOME: `${sandbox.path('work')},~/home` })).toBe(2);
    expect(await count(sandbox, { CODEX_HOME: sandbox.path('a,b') })).toBe(1);
  });
});
