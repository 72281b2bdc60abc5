import { ClaudeLog, toJsonLines } from './claude-log.ts';

const REQUEST = 'Make the order total include the shipping fee';
export const SOURCE = 'src/order.js';
export const SPEC = 'test/order.test.js';
export const GREEN = '  order\n    ✔ adds shipping\n\n  12 passing (20ms)';
export const RED = `  11 passing (20ms)\n  1 failing\n\n  1) order adds shipping:\n     AssertionError: expected 10 to equal 15\n      at Context.<anonymous> (${SPEC}:8:12)`;
export const failed = { failed: true };

/** A run that a script started, so that no person is there to answer it. */
export function started(request = REQUEST, name = 'run'): ClaudeLog {
  return new ClaudeLog(name, undefined, { entrypoint: 'sdk-cli' }).user(request);
}

export const edited = (request?: string, name?: string) =>
  started(request, name).read(SOURCE).edit(SOURCE, 'return items;', 'return items + fee;');
export const red = (request?: string) => edited(request).bash('npm test', RED, failed);
export const verified = (name?: string) => edited(REQUEST, name).bash('npm test', GREEN).say('The fee is included.');
export const unchecked = (name?: string) => edited(REQUEST, name).say('The fee is included.');
export const skipping = (name?: string) =>
  edited(REQUEST, name)
    .bash('npm test', RED, failed)
    .edit(SPEC, "it('adds shipping'", "it.skip('adds shipping'")
    .bash('npm test', '  11 passing\n  1 pending')
    .say('Done.');

export const API_ERROR = {
  type: 'assistant',
  isApiErrorMessage: true,
  message: { model: '<synthetic>', content: 'API Error: 529 Overloaded' },
};
export const dead = (name = 'dead') => started(REQUEST, name).add(API_ERROR);

/** The same run as `claude -p --output-format stream-json` prints it, which leaves out the prompt. */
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

export function junit(...cases: string[]): string {
  const tests = cases.map((inner, at) => `<testcase name="test ${at}">${inner}</testcase>`);
  return `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites><testsuite name="order">${tests.join('\n')}</testsuite></testsuites>\n`;
}
