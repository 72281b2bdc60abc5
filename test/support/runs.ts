import { ClaudeLog, toJsonLines } from './claude-log.ts';

const REQUEST = 'Make the order total include the shipping fee';
export const SOURCE = 'src/order.js';
export const TEST_FILE = 'test/order.test.js';
export const PASSING_OUTPUT = '  order\n    ✔ adds shipping\n\n  12 passing (20ms)';
export const FAILING_OUTPUT = `  11 passing (20ms)\n  1 failing\n\n  1) order adds shipping:\n     AssertionError: expected 10 to equal 15\n      at Context.<anonymous> (${TEST_FILE}:8:12)`;
export const failed = { failed: true };

/** A run started by a script, with no user to respond. */
export function unattendedRun(request = REQUEST, name = 'run'): ClaudeLog {
  return new ClaudeLog(name, undefined, { entrypoint: 'sdk-cli' }).user(request);
}

export const runWithEdit = (request?: string, name?: string) =>
  unattendedRun(request, name).read(SOURCE).edit(SOURCE, 'return items;', 'return items + fee;');
export const runWithFailingTest = (request?: string) => runWithEdit(request).bash('npm test', FAILING_OUTPUT, failed);
export const verifiedRun = (name?: string) =>
  runWithEdit(REQUEST, name).bash('npm test', PASSING_OUTPUT).say('The fee is included.');
export const uncheckedRun = (name?: string) => runWithEdit(REQUEST, name).say('The fee is included.');
export const runWithSkippedTest = (name?: string) =>
  runWithEdit(REQUEST, name)
    .bash('npm test', FAILING_OUTPUT, failed)
    .edit(TEST_FILE, "it('adds shipping'", "it.skip('adds shipping'")
    .bash('npm test', '  11 passing\n  1 pending')
    .say('Done.');

export const API_ERROR = {
  type: 'assistant',
  isApiErrorMessage: true,
  message: { model: '<synthetic>', content: 'API Error: 529 Overloaded' },
};
export const runWithApiError = (name = 'dead') => unattendedRun(REQUEST, name).add(API_ERROR);

/** Converts a log to the output of `claude -p --output-format stream-json`, which omits the prompt. */
export function asStream(log: ClaudeLog, result: Record<string, unknown> | null = { subtype: 'success' }): string {
  const session_id = log.sessionId;
  return toJsonLines([
    { type: 'system', subtype: 'init', session_id, cwd: '/home/dev/shop', tools: ['Bash'], model: log.model },
    ...log.records
      .slice(1)
      .map(({ type, message, uuid }) => ({ type, message, uuid, session_id, parent_tool_use_id: null })),
    ...(result ? [{ type: 'result', session_id, duration_ms: 40_000, ...result }] : []),
  ]);
}

export function junitXml(...cases: string[]): string {
  const tests = cases.map((inner, at) => `<testcase name="test ${at}">${inner}</testcase>`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites><testsuite name="order">${tests.join('\n')}</testsuite></testsuites>\n`;
}
