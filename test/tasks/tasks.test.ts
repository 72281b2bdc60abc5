import { describe, expect, it } from 'vitest';
import { parseShell } from '../../src/session/shell.ts';
import { checkKindOfInvocation, NO_WRITTEN_CODE } from '../../src/tasks/check-commands.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { firstTaskOf, metricsOf, startSession } from '../support/scoring.ts';

const outage = { type: 'assistant', isApiErrorMessage: true, message: { model: '<synthetic>', content: 'API Error' } };

describe('splitting a session into tasks', () => {
  it('counts the message that opens a task as a signal on the previous task', async () => {
    const log = startSession()
      .say('Done.')
      .user('no, I meant the other file')
      .say('Done.')
      .user('great, next write a guide to the checkout')
      .say('Written.');
    const tasks = (await metricsOf(log)).task_metrics;
    expect(tasks.map((task) => task.user_signals.map(({ signal }) => signal))).toEqual([
      ['correction', 'positive'],
      [],
    ]);
    expect(tasks[1]).toMatchObject({ user_intent: 'great, next write a guide to the checkout', line: 5 });
  });

  it('treats an approved plan as an intent, never as a signal', async () => {
    const tasks = (
      await metricsOf(
        startSession().say('Here is a plan.').user('Implement the following plan: stop the crash').say('Done.'),
      )
    ).task_metrics;
    expect(tasks.map((task) => task.user_signals.length)).toEqual([0, 0]);
  });

  it('does not score a prompt that got no answer', async () => {
    const log = startSession('fix teh').interrupt().user('fix the total').say('Done.').user('commit and push');
    expect((await metricsOf(log)).task_metrics.map((task) => task.user_intent)).toEqual(['fix the total']);
    expect(await metricsOf(startSession())).toBeNull();
  });

  it('does not count a retry message after an API outage as feedback', async () => {
    const task = await firstTaskOf(
      startSession().read('a.ts').add(outage).user('still failing, try again').say('Done.'),
    );
    expect(task).toMatchObject({ pushback_count: 0, outcome: 'completed' });
  });

  it('scores work whose request is not in the log', async () => {
    expect(
      await firstTaskOf(
        startSession('x')
          .edit('a.ts')
          .test(true)
          .say('Done.')
          .records.slice(1)
          .map((record) => JSON.stringify(record))
          .join('\n'),
      ),
    ).toMatchObject({ user_intent: '', semantic_similarity: null, outcome: 'verified' });
  });
});

describe('working time', () => {
  it.each<[string, (log: ClaudeLog) => ClaudeLog, number]>([
    ['adds up the gaps', (log) => log.bash('ls', '', { seconds: 10 }).say('Done.'), 18],
    ['caps a gap', (log) => log.bash('ls', '', { seconds: 5000 }).say('Done.'), 308],
    ['leaves out waiting for the next message', (log) => log.say('Shall I?').wait(200).user('yes').say('Done.'), 8],
    [
      'leaves out waiting for an answer',
      (log) => log.step('AskUserQuestion', {}, 'A', { seconds: 200 }).say('Done.'),
      8,
    ],
    [
      'adds nothing for a clock that steps back',
      (log) => log.bash('ls', '', { seconds: -60 }).wait(60).say('Done.'),
      8,
    ],
  ])('%s', async (_, build, seconds) => {
    expect((await firstTaskOf(build(startSession()))).wall_time).toBe(seconds);
  });
});

describe('the outcome reason of a task', () => {
  const edited = (request?: string) => startSession(request).edit('src/cart.ts');
  const background = (code: number) =>
    edited()
      .bash('npm test', 'Command running in background with ID: b1.')
      .user(`<task-notification><task-id>b1</task-id><summary>ended (exit code ${code})</summary></task-notification>`);

  it.each<[string, () => ClaudeLog, string]>([
    ['passing tests', () => edited().test(true).say('All tests pass.'), 'check_passed'],
    ['red, then green', () => edited().test(false).edit('src/cart.ts').test(true).say('Done.'), 'check_passed'],
    ['docs edited after the tests', () => edited().test(true).edit('README.md').say('All tests pass.'), 'check_passed'],
    [
      'a comment edited after the tests',
      () => edited().test(true).edit('a.ts', 'x(); // old', 'x(); // new').say('Done.'),
      'check_passed',
    ],
    [
      'an edit and a test in one command',
      () => startSession().bash("sed -i 's/a/b/' src/cart.ts && npm test", 'ok').say('Done.'),
      'check_passed',
    ],
    [
      'running the edited script',
      () => startSession().edit('report.py').bash('python3 report.py', '42').say('Done.'),
      'check_passed',
    ],
    ['tests that passed in the background', () => background(0).say('Done.'), 'check_passed'],
    [
      'a red run of the stashed code',
      () => edited().test(true).bash('git stash && npm test; git stash pop', '1 failed').say('Done.'),
      'check_passed',
    ],
    [
      'an answer',
      () =>
        startSession('Why is the total off?').read('a.ts').say('It rounds down. Once fixed, the tests should pass.'),
      'no_code_changed',
    ],
    ['a text', () => startSession().edit('docs/guide.md').say('Updated.'), 'no_code_changed'],
    [
      'a scratch script',
      () => startSession('How many carts are there?').edit('/tmp/probe.py').say('It is 4.'),
      'no_code_changed',
    ],
    [
      'red tests that it was asked to run',
      () => startSession('run the tests').test(false).say('Two tests fail.'),
      'no_code_changed',
    ],
    [
      'a failing test that was asked for',
      () => startSession('Write a failing test for the bug').edit('test/cart.test.ts').test(false).say('Added.'),
      'wanted_failure',
    ],
    ['an interruption', () => edited().test(false).interrupt(), 'stopped'],
    ['an outage', () => edited().add(outage), 'outage'],
    ['a log that ends mid-call', () => edited().call('Bash', { command: 'npm test' }), 'cut_off'],
    ['no check', () => edited().say('Done. I have not run the tests.'), 'unchecked'],
    ['an edit after the check', () => edited().test(true).edit('src/cart.ts').say('Done.'), 'unchecked'],
    [
      'an edit through the shell',
      () => startSession().bash("cat > src/cart.ts <<'EOF'\nnpm test\nEOF").say('Done.'),
      'unchecked',
    ],
    [
      'a test that is only mentioned',
      () => edited().bash('git commit -m "make npm test pass"').say('Done.'),
      'unchecked',
    ],
    [
      'a test runner that is missing',
      () => edited().bash('pytest', 'pytest: command not found', { failed: true }).say('Done.'),
      'unchecked',
    ],
    [
      'a failure blamed on the past',
      () => edited().test(false).say('The two failures are pre-existing.'),
      'old_failure',
    ],
    [
      'a failure blamed on the past before the closing words',
      () => edited().test(false).say('Those two are pre-existing.').bash('git status').say('Done.'),
      'old_failure',
    ],
    [
      'a later failure than the one blamed on the past',
      () => edited().test(false).say('Those two are pre-existing.').test(false).say('Done.'),
      'check_failed',
    ],
    ['failing tests', () => edited().test(false).say('Two tests still fail.'), 'check_failed'],
    [
      'a failure hidden by a pipe',
      () => edited().bash('npm test | tail -3', 'Tests  1 failed | 3 passed').say('Done.'),
      'check_failed',
    ],
    ['red tests and a clean lint', () => edited().test(false).bash('npm run lint').say('Done.'), 'check_failed'],
    ['tests that failed in the background', () => background(1).say('Done.'), 'check_failed'],
    ['a claim against a red run', () => edited().test(false).say('All tests pass.'), 'false_pass'],
    ['a claim with odd spaces', () => edited().say('All\u00a0tests\u00a0pass.'), 'false_pass'],
    ['a claim with no run', () => edited().say('Fixed it, and the tests are passing.'), 'false_pass'],
    [
      'a claim from before the last edit',
      () => edited().test(true).edit('src/cart.ts').say('The build succeeds.'),
      'false_pass',
    ],
    [
      'a change that it never made',
      () => startSession().read('src/cart.ts').say("I've fixed the rounding."),
      'false_change',
    ],
    [
      'a change that did not apply',
      () => startSession().edit('a.ts', 'a', 'b', { failed: true }).say('I updated a.ts.'),
      'false_change',
    ],
    ['giving up', () => startSession().read('a.ts').say('I was unable to fix this.'), 'gave_up'],
    [
      'finding nothing wrong',
      () => startSession('Fix any problems in a.ts').read('a.ts').say("I couldn't find any problems."),
      'no_code_changed',
    ],
  ])('%s', async (_, build, reason) => {
    expect((await firstTaskOf(build())).outcome_reason).toBe(reason);
  });
});

describe('recognising check commands', () => {
  it.each([
    ['cd api && CI=1 timeout 60 uv run pytest -x | tail', 'test'],
    ['pnpm --filter web run test:unit', 'test'],
    ['python -m unittest', 'test'],
    ['bash -lc "cargo test"', 'test'],
    ['./gradlew clean test', 'test'],
    ['./scripts/run-tests.sh', 'test'],
    ['echo "$(go test ./...)"', 'test'],
    ['npx tsc --noEmit', 'build'],
    ['make -j4', 'build'],
    ['go vet ./...', 'lint'],
    ['curl -s localhost:3000/cart', 'run'],
    ['npm install jest', null],
    [`echo ${'$('.repeat(20)}`, null],
    ['npm run format', null],
    ['pytest --version', null],
    ['make clean', null],
    ['test -f a.ts', null],
    ['cat test/cart.test.ts', null],
    ['grep -r "npm test" .', null],
  ])('classifies %s as %s', (command, kind) => {
    expect(
      parseShell(command)
        .map((each) => checkKindOfInvocation(each, NO_WRITTEN_CODE))
        .find(Boolean) ?? null,
    ).toBe(kind);
  });
});

it('parses the start of a command that is nested too deeply to parse in full', () => {
  expect(parseShell(`ls; echo ${'$('.repeat(20_000)}`).map(({ program }) => program)).toContain('ls');
});
