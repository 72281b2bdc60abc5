import { expect, it } from 'vitest';
import { computeAccuracy } from '../../../src/features/labels/compute/accuracy.ts';
import { evaluateSignals } from '../../../src/index.ts';
import { toJsonLines } from '../../support/claude-log.ts';
import { mockEndpoint } from '../../support/mock-endpoint.ts';
import { Sandbox } from '../../support/sandbox.ts';

const LINES = toJsonLines([
  { text: 'no, I meant the other config file', signal: 'correction' },
  { text: 'the page crashes with an error after your change', signal: 'correction' },
  { text: 'STILL broken, I have told you three times now!!', signal: 'neutral' },
  { text: 'perfect, thanks', signal: 'positive' },
]);

function evaluate(content: string, settings = {}) {
  const sandbox = new Sandbox();
  return evaluateSignals(sandbox.write('labelled.jsonl', content), { ...sandbox.options, settings });
}

it('reports precision and recall per signal and for pushback, with a confusion matrix', async () => {
  expect(await evaluate(LINES)).toMatchObject({
    messages: 4,
    accuracy: 0.5,
    pushback: { precision: 0.6667, recall: 1, f1: 0.8, labelled: 2, predicted: 3 },
    signals: {
      correction: { precision: 1, recall: 0.5, f1: 0.6667 },
      neutral: { precision: null, recall: 0, f1: 0 },
      directive: { precision: null, recall: null, f1: null },
    },
    confusion: { correction: { correction: 1, failure: 1 }, neutral: { frustration: 1, neutral: 0 } },
    opens: null,
  });
});

it('reports each role that is labelled, and counts a line without a role as having none', async () => {
  const sandbox = new Sandbox();
  const lines = toJsonLines([
    { text: 'commit and push', signal: 'directive', role: 'wrap-up' },
    { text: 'commit this and open a PR', signal: 'directive' },
    { text: 'what does this function do?', signal: 'neutral', role: 'none' },
  ]);
  expect((await evaluate(lines)).roles).toEqual({
    'wrap-up': { precision: 0.5, recall: 1, f1: 0.6667, labelled: 1, predicted: 2 },
  });
  expect((await evaluate(LINES)).roles).toEqual({});
  sandbox.write('a.jsonl', `${lines}{"text":"x","signal":"neutral","role":"boss"}`);
  const { stdout, stderr } = await sandbox.obs(['signals', 'eval', 'a.jsonl']);
  expect(stdout).toMatch(/role wrap-up +0\.50 +1\.00 +0\.67 +1 +2\n/);
  expect(stderr).toMatch(/line 4: "role"/);
});

it('measures calibration error as the gap between confidence and accuracy', () => {
  const prediction = (signal: 'neutral' | 'failure') => ({
    label: { signal },
    verdict: { signal: 'neutral' as const, confidence: 0.75, role: 'none' as const, opens: false },
  });
  expect(computeAccuracy([prediction('neutral'), prediction('failure')], true).calibration_error).toBe(0.25);
});

it('accepts a byte order mark, CRLF and blank lines', async () => {
  const { file: _, ...clean } = await evaluate(LINES);
  expect(await evaluate(`\ufeff${LINES.replaceAll('\n', '\r\n\r\n').trim()}`)).toMatchObject(clean);
});

it('works with the reference profile and with an endpoint embedder', async () => {
  expect(await evaluate(LINES, { profile: 'reference' })).toMatchObject({ messages: 4, calibration_error: null });
  const mock = await mockEndpoint();
  expect(await evaluate(LINES, { embedder: 'openai', base_url: mock.url })).toMatchObject({ pushback: { f1: 0.8 } });
  expect(mock.texts()).toContain('the page crashes with an error after your change');
});

it('reports each invalid line, evaluates the rest and exits 2', async () => {
  const sandbox = new Sandbox();
  sandbox.write('a.jsonl', `${LINES}{"text":"x","signal":"angry"}\n{"text"`);
  const { status, stdout, stderr } = await sandbox.obs(['signals', 'eval', 'a.jsonl']);
  expect([status, stderr]).toEqual([2, expect.stringMatching(/line 5: "signal".*\n.*line 6: not valid JSON\n$/)]);
  expect(stdout).toMatch(/pushback +0\.67 +1\.00 +0\.80 +2 +3\n/);
});

it.each(['', 'text,signal\nhello,neutral', '{"text":"hello"}'])(
  'rejects %j, which has no labelled message',
  async (content) => {
    await expect(evaluate(content)).rejects.toThrow('no labelled message');
  },
);
