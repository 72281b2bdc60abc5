import { expect, it } from 'vitest';
import { readCase } from '../support/cases.ts';
import { Sandbox } from '../support/sandbox.ts';

const WINDOW = ['--until', '2026-03-02'];

it.each([
  [['agent', 'vitals', ...WINDOW], 'tokens at least'],
  [['health-report', '--verbose', ...WINDOW], 'cover only some runs'],
  [['efficiency', ...WINDOW], 'cover only some runs'],
  [['receipt', 'events.jsonl'], 'undercounts input'],
])('%j says so if only some runs of a log have their input tokens', async (args, mark) => {
  const marks = [];
  for (const name of ['copilot-new/events.jsonl', 'copilot-shutdowns/running-totals.jsonl']) {
    const sandbox = new Sandbox();
    const path = sandbox.write('events.jsonl', readCase(`reports/${name}`));
    await sandbox.score([path]);
    const { status, stdout } = await sandbox.obs(args.map((arg) => (arg === 'events.jsonl' ? path : arg)));
    expect(status).toBe(0);
    marks.push(stdout.replace(/\s+/g, ' ').includes(mark));
  }
  expect(marks).toEqual([true, false]);
});
