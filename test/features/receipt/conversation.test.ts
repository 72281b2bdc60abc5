import { cpSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { loadReceipt } from '../../../src/features/receipt/index.ts';
import { listSessions } from '../../../src/index.ts';
import type { ClaudeLog } from '../../support/claude-log.ts';
import { Machine } from '../../support/machine.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';
import { badSession, goodSession, startSession } from '../../support/scoring.ts';

function disputedSession(): ClaudeLog {
  return startSession('Fix the rounding:\n- in the cart\n- on the invoice')
    .read('src/cart.ts', 3, { say: 'First I look at the cart.' })
    .read('src/invoice.ts')
    .edit('src/cart.ts')
    .bash('npm test', 'FAIL cart.test.ts\nexpected 10.01 to be 10', { failed: true })
    .say('The totals are now rounded. All tests pass.')
    .user('No, that is wrong. It still does not work.')
    .say('Sorry, I see.');
}

async function stored(log: ClaudeLog) {
  const sandbox = new Sandbox();
  const path = sandbox.write('logs/a.jsonl', log);
  await sandbox.score(['logs']);
  const print = async (...flags: string[]) => (await sandbox.obs(['receipt', log.sessionId, ...flags])).stdout;
  return { sandbox, path, print };
}

describe('a receipt', () => {
  it('gives the verdict, the conversation in order and then the arithmetic, without the transcript', async () => {
    const { path, print } = await stored(disputedSession());
    rmSync(path);
    const text = await print();
    const parts = [
      'Went badly',
      '│ Fix the rounding:\n       │ - in the cart\n       │ - on the invoice',
      '3 steps: read cart.ts, invoice.ts; edited cart.ts',
      'Bash, failed: npm test',
      '│ expected 10.01 to be 10',
      '│ The totals are now rounded. All tests pass.',
      '!  Claimed success without proof',
      '│ No, that is wrong. It still does not work.',
      'against this task',
      '│ Sorry, I see.',
      'obs signals label',
      'How the score adds up',
    ];
    expect(parts.filter((part) => !text.includes(part))).toEqual([]);
    expect(parts.toSorted((a, b) => text.indexOf(a) - text.indexOf(b))).toEqual(parts);
  });

  it('shows what the agent said between its steps only while the transcript remains', async () => {
    const { path, print } = await stored(disputedSession());
    expect(await print('--verbose')).toContain('First I look at the cart.');
    rmSync(path);
    expect(await print('--verbose')).not.toContain('First I look');
  });

  it('includes what was added to the transcript after it was scored', async () => {
    const { sandbox, print } = await stored(disputedSession());
    sandbox.write('logs/a.jsonl', disputedSession().user('Try the invoice once more').say('Tried it.'));
    expect(await print()).toContain('Tried it.');
  });

  it('does not call a check passed if a pipe hides its result', async () => {
    const log = startSession().edit('a.ts').bash('go test ./... 2>&1 | tail -2', 'cart.go:12\n\n').say('Changed.');
    const text = await (await stored(log)).print();
    expect(text).toContain('Bash, result not known: go test');
    expect(text).not.toContain('check passed:');
  });

  it('says why a check gave no result, and names the checks that passed in a folded run', async () => {
    const log = startSession().edit('a.ts').bash('npm run lint').test(true).edit('b.ts');
    const { path, print } = await stored(log.bash('go test ./...', '?  shop  [no test files]').say('Changed.'));
    rmSync(path);
    expect(await print()).toMatch(/ran 2 commands \(passed: tests, lint\).*ran no tests: go test.*\[no test files\]/s);
  });

  it('shortens a message of very many lines, unless --verbose is given', async () => {
    const lines = Array.from({ length: 400 }, (_, at) => `Keep rule number ${at} in mind.`);
    const { print } = await stored(startSession(lines.join('\n')).say('I will.'));
    expect(await print()).toMatch(/number 99 .*\n.*270 more lines; --verbose shows them.*\n.*number 370 /);
    expect(await print('--verbose')).toContain('number 200 ');
  });

  it('with --no-text says that the messages are hidden, and keeps the order of events', async () => {
    const text = await (await stored(disputedSession())).print('--no-text');
    expect(text).toMatch(/You: Hidden.*Bash, failed.*You: Hidden/s);
    expect(text).not.toMatch(/rounding|cart|10\.01|Sorry/);
  });

  it("goes by a session's worst task, and points to the evidence", async () => {
    const log = goodSession('a').wait(9000).user('Now add a CSV export of the invoices to the billing page');
    const { sandbox } = await stored(log.edit('csv.ts').test(false).say('The export is added. All tests pass.'));
    expect((await loadReceipt(log.sessionId, sandbox.options)).verdict).toMatchObject({
      status: 'bad',
      text: expect.stringMatching(/^Went badly in 1 of 2 tasks.*The worst is task 2\. The test run at line 12 failed/),
      evidence: { task: 2, line: 12 },
    });
  });

  it('shows the request and the reactions of a session that the first release stored', async () => {
    const sandbox = new Sandbox();
    cpSync(join(ROOT, 'test/released/folders/0.1.0'), sandbox.folder, { recursive: true });
    const { sessions } = await listSessions(sandbox.options);
    expect(sessions).not.toEqual([]);
    for (const { session_id } of sessions)
      for (const task of (await loadReceipt(session_id, sandbox.options)).tasks) {
        const texts = task.conversation.flatMap((entry) => (entry.type === 'message' ? entry.text : []));
        expect(texts).toEqual(expect.arrayContaining([task.user_intent, ...task.user_signals.map(({ text }) => text)]));
        expect(task.conversation.filter(({ type }) => type === 'step')).toHaveLength(task.execution_trace.length);
      }
  });
});

describe('--last', () => {
  it("shows this project's newest session, also after its transcript is gone", async () => {
    const machine = new Machine();
    const cwd = machine.createRepository();
    const own = machine.finishedSession(cwd, { days: 2 });
    machine.saveLog(machine.finishedSession(cwd, { days: 3 }));
    machine.saveLog(machine.finishedSession(machine.createRepository('bank'), { days: 1 }));
    machine.saveLog(own);
    const last = async () => JSON.parse((await machine.obs(['receipt', '--last', '--json'], { cwd })).stdout);
    expect((await last()).session_id).toBe(own.sessionId);
    await machine.score([]);
    rmSync(machine.path('.claude'), { recursive: true });
    expect((await last()).session_id).toBe(own.sessionId);
  });

  it('takes paths, and exits 2 if there is no session', async () => {
    const sandbox = new Sandbox();
    sandbox.write('logs/a.jsonl', goodSession('a', '2026-03-02T10:00:00Z'));
    sandbox.write('logs/b.jsonl', badSession('b', '2026-03-03T10:00:00Z'));
    expect((await sandbox.obs(['receipt', '--last', 'logs'])).stdout).toContain('Went badly');
    expect(await sandbox.obs(['receipt', '--last'])).toMatchObject({ status: 2, stdout: '' });
    expect(await sandbox.obs(['receipt'])).toMatchObject({ status: 2, stderr: expect.stringContaining('--last') });
  });
});
