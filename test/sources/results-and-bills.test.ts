import { describe, expect, it } from 'vitest';
import { recordsOfCase, summariseLog } from '../support/cases.ts';

describe("a step's result", () => {
  const denied = recordsOfCase('formats/claude-denied.jsonl');
  const withResult = (content: string, toolDenialKind?: string) =>
    denied.with(6, {
      ...denied[6],
      toolDenialKind,
      message: { content: [{ ...denied[6].message.content[0], content }] },
    });

  it.each([
    ['Permission for this command was denied by a rule.', undefined, 'cancelled', 1],
    ['Permission denied by hook', undefined, 'cancelled', 1],
    ['Blocked.', 'automode-blocked', 'cancelled', 1],
    ['No.', 'user-rejected', 'rejected', 1],
    ['Permission for this tool use was denied. The user said:\nuse pnpm', undefined, 'rejected', 2],
    ['Exit code 126\nPermission denied', undefined, 'failed', 1],
  ])('%j with the kind %s is %s', async (text, kind, status, messages) => {
    expect(await summariseLog(withResult(text, kind))).toMatchObject({
      statuses: ['ok', 'cancelled', status],
      messages,
    });
  });

  it('is unknown for a command in the background, until a notice gives it', async () => {
    const records = recordsOfCase('formats/claude-moved-to-background.jsonl');
    const withNotice = (from: RegExp, to: string) => JSON.parse(JSON.stringify(records).replace(from, to));
    const logs = [
      records.slice(0, 6),
      withNotice(/ with exit code 1/, ''),
      withNotice(/<task-notification>/, '$&<task-id>b0</task-id><summary>exit code 0</summary></task-notification>$&'),
      withNotice(/failed.*code 1/, 'completed</status><summary>exit code 0'),
    ];
    expect((await Promise.all(logs.map(summariseLog))).flatMap(({ outcomes }) => outcomes)).toEqual([
      'unverified',
      'failed',
      'failed',
      'verified',
    ]);
  });

  it.each([
    [{ status: 'ok' }, 'verified'],
    [{ status: 'unfinished' }, 'unverified'],
  ])("of a check inside pi's script, %j, makes the task %s", async (fields, outcome) => {
    const records = recordsOfCase('formats/pi-nested-calls.jsonl');
    const [edit, check] = records[3].message.nestedCalls.calls;
    Object.assign(check, fields, { error: undefined });
    edit.arguments = undefined;
    expect((await summariseLog(records)).outcomes).toEqual([outcome]);
  });

  const hunk = '<<<<<<< ORIGINAL\ntotal\n=======\namount\n>>>>>>> UPDATED';
  const patches = ['a.py', 'b.py'].map((path) => ({ path, patch: hunk }));
  it.each([
    `\`\`\`patch_many\n=== PATH: a.py ===\n${hunk}\n${hunk}\n=== PATH: b.py ===\n${hunk}\n\`\`\``,
    `@patch_many(c1): ${JSON.stringify({ patches })}`,
    `@patch_many(c1): ${JSON.stringify({ patches: JSON.stringify(patches) })}`,
  ])("of gptme's %j is an edit of two files, unless it was aborted", async (content) => {
    const records = recordsOfCase('formats/gptme-patch-many.jsonl');
    records[2].content = content;
    expect((await summariseLog(records)).tasks).toMatchObject([{ outcome: 'unverified', work: { files_changed: 2 } }]);
    records[3].content = 'Atomic patch aborted: file not found `b.py`. No files were written.';
    expect((await summariseLog(records)).statuses).toEqual(['failed']);
  });
});

describe('the bill', () => {
  it("has an advisor's call in a chat log and in a stream, once", async () => {
    const [ask, answer] = recordsOfCase('reports/advisor/claude.jsonl').map(({ message }) => message);
    const modelUsage = { a: { inputTokens: 4, outputTokens: 100 }, b: { inputTokens: 12_000, outputTokens: 2000 } };
    const stream = [
      { type: 'assistant', session_id: 's', message: answer },
      { type: 'result', subtype: 'success', session_id: 's', modelUsage },
    ];
    for (const records of [[ask, answer], stream])
      expect(await summariseLog(records)).toMatchObject({ input: 12_004, output: 2100 });
  });

  it.each([
    ['before', 0],
    ['after', 1],
  ])("has Codex's compaction once, in no task, if the running total has it %s the compaction", async (_, offset) => {
    const records = recordsOfCase('reports/compaction-bill/codex.jsonl');
    const at = records.findIndex(({ type }) => type === 'compacted');
    const { usage, thread_token_usage } = records[at - 1].payload;
    const info = { total_token_usage: thread_token_usage, last_token_usage: usage };
    records.splice(at + offset, 0, { ...records[at + 1], payload: { type: 'token_count', info } });
    const { output, tasks } = await summariseLog(records);
    expect([output, ...tasks.map((task) => task.responses.length)]).toEqual([3600, 3, 3]);
  });

  it('has the model calls that a pi tool made', async () => {
    const records = recordsOfCase('formats/pi-nested-calls.jsonl');
    records[3].message.usage = { input: 50, output: 700 };
    expect(await summariseLog(records)).toMatchObject({ input: 2050, output: 900 });
  });

  describe("of Copilot's runs", () => {
    const records = recordsOfCase('reports/copilot-shutdowns/running-totals.jsonl');
    const TOTAL = { input: 5000, output: 500 };

    it('does not grow when a run with no messages repeats the total', async () => {
      const again = [
        { type: 'session.resume', data: {} },
        { ...records.at(-1), id: 'again' },
      ];
      expect(await summariseLog([...records, ...again])).toMatchObject(TOTAL);
    });

    it('adds up when the version changes from totals for each run to a running total', async () => {
      const eachRun = recordsOfCase('reports/copilot-shutdowns/control-each-run.jsonl');
      const again = [
        { type: 'session.resume', data: {} },
        { ...records.at(-1), id: 'again' },
      ];
      expect(await summariseLog([...eachRun, ...again])).toMatchObject(TOTAL);
    });

    it('tells a running total by the number of requests if the messages have no counts', async () => {
      const bare = records.map((each) => ({ ...each, data: { ...each.data, outputTokens: undefined } }));
      expect(await summariseLog(bare)).toMatchObject(TOTAL);
    });

    it('is whole if a later total includes a run that had no shutdown, and not while a run is open', async () => {
      const withoutFirst = records.toSpliced(
        records.findIndex(({ type }) => type === 'session.shutdown'),
        1,
      );
      expect(await summariseLog(withoutFirst)).toMatchObject({ ...TOTAL, report: { input_is_lower_bound: false } });
      expect((await summariseLog(records.slice(0, -1))).report.input_is_lower_bound).toBe(true);
    });
  });
});
