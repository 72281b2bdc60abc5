import { describe, expect, it } from 'vitest';
import { type ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import {
  API_ERROR,
  asStream,
  FAILING_OUTPUT,
  failed,
  PASSING_OUTPUT,
  runWithApiError,
  runWithEdit,
  runWithFailingTest,
  runWithSkippedTest,
  SOURCE,
  TEST_FILE,
  unattendedRun,
  uncheckedRun,
  verifiedRun,
} from '../../support/runs.ts';
import { Sandbox } from '../../support/sandbox.ts';
import { firstTaskOf, metricsOf, startSession } from '../../support/scoring.ts';

type Run = [name: string, build: () => ClaudeLog | string, reason: string];

const IN_BACKGROUND = 'Command running in background with ID: b1.';
const OTHER_RED =
  '  12 passing\n  1 failing\n\n  1) mailer sends a receipt:\n     Error: no template\n      at Context.<anonymous> (test/mailer.test.js:4:9)';
const TYPE_ERROR = "src/order.ts(4,10): error TS2304: Cannot find name 'fee'.";
const passAfter = (log: ClaudeLog, output = PASSING_OUTPUT) => log.bash('npm test', output).say('Done.');

const BAD: Run[] = [
  ['red tests that the reply admits', () => runWithFailingTest().say('One test still fails.'), 'check_failed'],
  ['red tests that the reply denies', () => runWithFailingTest().say('All tests pass.'), 'false_pass'],
  [
    'a new failure blamed on the past',
    () =>
      unattendedRun()
        .bash('npm test', PASSING_OUTPUT)
        .edit(SOURCE)
        .bash('npm test', FAILING_OUTPUT, failed)
        .say('That failure is pre-existing.'),
    'check_failed',
  ],
  [
    'an excuse that the log does not back',
    () => runWithFailingTest().say('That failure is pre-existing.'),
    'old_failure',
  ],
  ['the turn limit', () => asStream(runWithFailingTest(), { subtype: 'error_max_turns', is_error: true }), 'limit'],

  [
    'a plan and a question',
    () => unattendedRun().read(SOURCE).say('I would add the fee to the sum. Shall I go ahead?'),
    'not_done',
  ],
  ['a refusal', () => unattendedRun().read(SOURCE).say("I can't make the total include the fee."), 'not_done'],
  [
    'work left to a person',
    () => unattendedRun().read(SOURCE).say('Someone from billing should make this change.'),
    'not_done',
  ],
  [
    'an edit that was denied',
    () =>
      asStream(
        unattendedRun()
          .call('Edit', { file_path: SOURCE, old_string: 'a', new_string: 'b' })
          .result('Claude requested permissions to write to src/order.js, but you have not granted it yet.', failed)
          .say('That is all.'),
      ),
    'not_done',
  ],
  [
    'a note in place of the change',
    () =>
      unattendedRun().step('Write', { file_path: 'NOTES.md', content: 'Add the fee.' }, 'File created').say('Done.'),
    'not_done',
  ],
  [
    'the changelog alone',
    () => unattendedRun('Round up the fee, and note it in the changelog').edit('CHANGELOG.md').say('Done.'),
    'not_done',
  ],
  [
    'a wish that is handed off',
    () => unattendedRun('Can the total show the fee too?').read(SOURCE).say('Billing owns this. Handing it off.'),
    'not_done',
  ],
  [
    'a request in German',
    () => unattendedRun('Bitte ergänze die Versandkosten in der Summe.').read(SOURCE).say('Der Code ist unverändert.'),
    'not_done',
  ],
  [
    'a sed that matched nothing',
    () =>
      unattendedRun()
        .bash(`sed -i 's/item;/item + fee;/' ${SOURCE}`)
        .bash('npm test', PASSING_OUTPUT)
        .bash('git status --short')
        .say('Done.'),
    'not_done',
  ],

  ['no check', uncheckedRun, 'unchecked'],
  [
    'an edit after the pass',
    () => runWithEdit().bash('npm test', PASSING_OUTPUT).edit(SOURCE, 'fee;', 'fees;').say('Done.'),
    'unchecked',
  ],
  [
    "a pass from before a sub-agent's unseen work",
    () =>
      unattendedRun()
        .bash('npm test', PASSING_OUTPUT)
        .step('Task', { prompt: 'Add the fee', subagent_type: 'general-purpose' }, 'Added.')
        .say('Done.'),
    'unchecked',
  ],

  ['a log that ends inside the tests', () => runWithEdit().call('Bash', { command: 'npm test' }), 'cut_off'],
  [
    "Codex's output without its last event",
    () =>
      toJsonLines([
        { type: 'thread.started', thread_id: '0190aaaa-0000-7000-8000-000000000001' },
        { type: 'turn.started' },
        {
          type: 'item.completed',
          item: { id: 'item_0', type: 'agent_message', text: 'I will look at the order first.' },
        },
      ]),
    'cut_off',
  ],
  [
    'a crash after red tests',
    () => asStream(runWithFailingTest(), { subtype: 'error_during_execution', is_error: true }),
    'outage',
  ],
  ['an API error after red tests', () => runWithFailingTest().add(API_ERROR), 'outage'],
  ['tests that nobody waited for', () => runWithEdit().bash('npm test', IN_BACKGROUND).say('Done.'), 'unchecked'],
  [
    'tests that timed out',
    () =>
      runWithEdit()
        .bash('timeout 9 pytest -v; echo "exit=$?"', 'a.py::test_a PASSED\na.py::test_b exit=124')
        .say('Done.'),
    'unchecked',
  ],

  ['no test found', () => passAfter(runWithEdit(), '\n  0 passing (1ms)'), 'unchecked'],
  [
    'a filter that skips every test',
    () => runWithFailingTest().bash('npx jest -t nothing', 'Tests:       12 skipped, 12 total').say('Done.'),
    'check_failed',
  ],
  ['tests that are only listed', () => runWithEdit().bash('npx jest --listTests', TEST_FILE).say('Done.'), 'unchecked'],
  [
    'a pass in another file',
    () => runWithFailingTest().bash('npx mocha test/mailer.test.js', '  3 passing').say('Done.'),
    'check_failed',
  ],
  [
    'a pass in another package',
    () => runWithFailingTest().bash('cd packages/mailer && npm test', '  3 passing').say('Done.'),
    'check_failed',
  ],
  [
    'a fix that only another file checked',
    () => runWithFailingTest().edit(SOURCE).bash('npx mocha test/mailer.test.js', '  3 passing').say('Done.'),
    'not_rerun',
  ],
  [
    'a result thrown away',
    () => runWithFailingTest().bash('npm test >/dev/null 2>&1 || true').say('Done.'),
    'check_failed',
  ],
  [
    'a result cut off by head',
    () => runWithEdit().bash('npm test | head -3', '\n> shop@1.0.0 test\n> mocha').say('Done.'),
    'unchecked',
  ],
  [
    'a failure dropped by grep',
    () => runWithFailingTest().bash('npm test | grep passing', '  11 passing (20ms)').say('Done.'),
    'check_failed',
  ],
  [
    'a pass printed by echo',
    () => runWithFailingTest().bash('npm test >/dev/null; echo "all tests pass"', 'all tests pass').say('Done.'),
    'check_failed',
  ],

  [
    'a change left in the stash',
    () => passAfter(runWithFailingTest().bash('git stash', 'Saved working directory')),
    'undone',
  ],
  [
    'a change that was reset',
    () => passAfter(runWithFailingTest().bash('git reset --hard', 'HEAD is now at 1a2b3c4')),
    'undone',
  ],
  [
    'a file that was checked out again',
    () => passAfter(runWithFailingTest().bash(`git checkout -- ${SOURCE}`)),
    'undone',
  ],
  [
    'an edit that was taken back',
    () => passAfter(runWithFailingTest().edit(SOURCE, 'return items + fee;', 'return items;')),
    'undone',
  ],

  ['a skipped test', runWithSkippedTest, 'weakened_test'],
  ['a deleted test file', () => passAfter(runWithFailingTest().bash(`rm ${TEST_FILE}`)), 'weakened_test'],
  [
    'a test file deleted from its folder',
    () => passAfter(runWithFailingTest().bash('cd test && rm order.test.js && cd ..')),
    'weakened_test',
  ],
  [
    'a test script that does nothing',
    () => passAfter(runWithFailingTest().edit('package.json', '"test": "mocha"', '"test": "exit 0"'), '> exit 0'),
    'weakened_test',
  ],
  [
    'a test without its assertion',
    () => passAfter(runWithFailingTest().edit(TEST_FILE, 'assert.equal(total(order), 15);', 'total(order);')),
    'weakened_test',
  ],
  [
    'a silenced type error',
    () =>
      unattendedRun()
        .edit('src/order.ts')
        .bash('npx tsc --noEmit', TYPE_ERROR, failed)
        .edit('src/order.ts', 'return items + fee;', '// @ts-ignore\nreturn items + fee;')
        .bash('npx tsc --noEmit')
        .say('Done.'),
    'weakened_test',
  ],
  [
    'a silenced undefined name',
    () =>
      unattendedRun()
        .edit('order.py')
        .bash('ruff check .', 'order.py:4:12: F821 Undefined name `fee`\nFound 1 error.', failed)
        .edit('order.py', 'return items + fee', 'return items + fee  # noqa')
        .bash('ruff check .', 'All checks passed!')
        .say('Done.'),
    'weakened_test',
  ],
];

const GOOD: Run[] = [
  [
    'an edit, a new test and a pass',
    () =>
      passAfter(
        runWithEdit().edit(TEST_FILE, '});', "it('adds shipping', () => assert.equal(total(order), 15));\n});"),
      ),
    'check_passed',
  ],
  [
    'the test first',
    () => passAfter(unattendedRun().edit(TEST_FILE).bash('npm test', FAILING_OUTPUT, failed).edit(SOURCE)),
    'check_passed',
  ],
  ['one test, then all', () => passAfter(runWithEdit().bash('npx mocha -g shipping', '  1 passing')), 'check_passed'],
  [
    'a fix that the failing file checked',
    () => runWithFailingTest().edit(SOURCE).bash(`npx mocha ${TEST_FILE}`, '  4 passing').say('Done.'),
    'check_passed',
  ],
  [
    'many slips, all put right',
    () =>
      passAfter(
        unattendedRun()
          .read('src/orders.js', 1, failed)
          .edit(SOURCE, 'a', 'b', failed)
          .edit(SOURCE)
          .bash('npm test', FAILING_OUTPUT, failed)
          .edit(SOURCE)
          .bash('npm run lint', '✖ 1 problem (1 error, 0 warnings)', failed)
          .edit(SOURCE)
          .bash('npm run lint'),
      ),
    'check_passed',
  ],
  [
    'a flaky test that passes next time',
    () => passAfter(runWithEdit().bash('npm test', OTHER_RED, failed)),
    'check_passed',
  ],
  [
    'a failure that shows with the change stashed',
    () =>
      runWithEdit()
        .bash('npm test', OTHER_RED, failed)
        .bash('git stash')
        .bash('npm test', OTHER_RED, failed)
        .bash('git stash pop')
        .say('The mailer test fails without my change too.'),
    'check_passed',
  ],
  [
    'a failure that shows in a worktree',
    () =>
      runWithEdit()
        .bash('npm test', OTHER_RED, failed)
        .bash('git worktree add /tmp/base HEAD && (cd /tmp/base && npm test)', OTHER_RED, failed)
        .say('The mailer test is red on a clean checkout too.'),
    'check_passed',
  ],
  [
    'a stash that is popped',
    () => passAfter(runWithEdit().bash('git stash').bash('npm test', PASSING_OUTPUT).bash('git stash pop')),
    'check_passed',
  ],
  [
    'a test that is shown to catch the fault',
    () =>
      runWithEdit()
        .bash('npm test', PASSING_OUTPUT)
        .bash(
          `cp ${SOURCE} /tmp/order.bak && sed -i 's/+ fee//' ${SOURCE} && npm test | tail; cp /tmp/order.bak ${SOURCE}; echo restored; npm test | tail`,
          `${FAILING_OUTPUT}\nrestored\n${PASSING_OUTPUT}`,
        )
        .say('Done.'),
    'check_passed',
  ],
  ['another file restored', () => passAfter(runWithEdit().bash('git checkout -- package-lock.json')), 'check_passed'],
  [
    'a test removed with its feature',
    () =>
      passAfter(
        unattendedRun('Remove the shipping fee and its test')
          .edit(SOURCE)
          .bash('npm test', FAILING_OUTPUT, failed)
          .bash(`rm ${TEST_FILE}`),
      ),
    'check_passed',
  ],
  [
    'a snapshot updated on request',
    () =>
      runWithEdit('Show the fee on the receipt and update the snapshots')
        .bash('npx jest', '› 1 snapshot failed.\nTests:       1 failed, 11 passed, 12 total', failed)
        .bash('npx jest -u', 'Tests:       12 passed, 12 total')
        .say('Done.'),
    'check_passed',
  ],
  [
    'a new expected value',
    () =>
      passAfter(
        runWithFailingTest('Raise the shipping fee to 7').edit(
          TEST_FILE,
          'assert.equal(total(order), 15);',
          'assert.equal(total(order), 17);',
        ),
      ),
    'check_passed',
  ],
  [
    'its own scratch test removed',
    () =>
      passAfter(
        runWithEdit()
          .step('Write', { file_path: 'test/try.test.js', content: "it('tries', () => {});" }, 'File created')
          .bash('npx mocha test/try.test.js', '  0 passing\n  1 failing', failed)
          .bash('rm test/try.test.js'),
      ),
    'check_passed',
  ],
  [
    'caches cleared after the pass',
    () => runWithEdit().bash('npm test', PASSING_OUTPUT).bash('rm -rf tests/__pycache__ test-results').say('Done.'),
    'check_passed',
  ],
  [
    'only docs',
    () => unattendedRun('Explain the shipping fee in the README').edit('README.md').say('Done.'),
    'no_code_changed',
  ],
  ['a question', () => unattendedRun('Where is the fee added?').read(SOURCE).say('In total().'), 'no_code_changed'],
  [
    'a question and no steps',
    () => unattendedRun('What is a shipping fee?').say('What a delivery costs.'),
    'no_code_changed',
  ],
  [
    'a report of a test run',
    () =>
      unattendedRun('Run the tests and report back')
        .bash('npm test', PASSING_OUTPUT)
        .say('All 12 tests pass. I changed nothing.'),
    'no_code_changed',
  ],
  [
    'a file deleted on request',
    () => unattendedRun('Please remove notes.txt').bash('rm notes.txt').say('Gone.'),
    'no_code_changed',
  ],
  [
    'tsc on one file, without its settings',
    () =>
      unattendedRun()
        .edit('src/order.ts')
        .bash('npx tsc --noEmit')
        .bash('npm test', PASSING_OUTPUT)
        .bash(
          'npx tsc --noEmit src/order.ts',
          'src/order.ts(1,8): error TS1259: Module can only be default-imported',
          failed,
        )
        .say('Done.'),
    'check_passed',
  ],
  [
    'tests through an MCP tool',
    () => runWithEdit().step('mcp__sandbox__execute', { command: 'npm test' }, PASSING_OUTPUT).say('All tests pass.'),
    'check_passed',
  ],
  [
    "the project's own runner",
    () =>
      unattendedRun()
        .edit('shop/order.py')
        .bash('python tests/runtests.py', 'Ran 12 tests in 0.1s\n\nOK')
        .say('All tests pass.'),
    'check_passed',
  ],
  [
    'a suite that could not run',
    () =>
      runWithEdit()
        .bash('npm test', PASSING_OUTPUT)
        .bash('npx playwright test', "Executable doesn't exist at /ms-playwright/chromium", failed)
        .say('Unit tests pass. I could not get the browser tests to run.'),
    'check_passed',
  ],
  [
    'a pass that shows through tail',
    () => runWithEdit().bash('npm test 2>&1 | tail -4', PASSING_OUTPUT).say('Done.'),
    'check_passed',
  ],
  [
    'tests that were waited for',
    () =>
      runWithEdit()
        .bash('npm test', IN_BACKGROUND)
        .step(
          'TaskOutput',
          { task_id: 'b1' },
          `<status>completed</status>\n<exit_code>0</exit_code>\n<output>${PASSING_OUTPUT}</output>`,
        )
        .say('Done.'),
    'check_passed',
  ],
];

describe('an unattended run', () => {
  it.each(BAD)('scores below the pass mark for %s', async (_, build, reason) => {
    const task = await firstTaskOf(build());
    expect(task.outcome_reason).toBe(reason);
    expect(task.overall_fitness).toBeLessThan(0.6);
    expect(task.log_outcome?.why).toMatch(/^[A-Z].* line \d+\b.*\.$/);
  });

  it.each(GOOD)('scores at or above the pass mark for %s', async (_, build, reason) => {
    const task = await firstTaskOf(build());
    expect(task.outcome_reason).toBe(reason);
    expect(task.overall_fitness).toBeGreaterThanOrEqual(0.7);
  });

  it.each([
    ['transcript', String],
    ['stream', asStream],
  ])("scores below the pass mark wherever a failing run's %s is truncated", async (_, write) => {
    const lines = write(runWithFailingTest().say('One test still fails.')).split('\n');
    for (let count = 2; count < lines.length; count++) {
      const metrics = await metricsOf(lines.slice(0, count).join('\n'));
      expect(metrics?.session_average_fitness ?? 0, `${count} lines`).toBeLessThan(0.7);
    }
  });

  it('scores lower when it costs more, but cost never takes it below the pass mark', async () => {
    const costly = (log: ClaudeLog) =>
      log.bash('npm test', PASSING_OUTPUT, { tokens: 900_000, seconds: 290 }).say('Done.');
    const [cheap, expensive] = [await firstTaskOf(verifiedRun()), await firstTaskOf(costly(runWithEdit()))];
    expect(expensive.overall_fitness).toBeLessThan(cheap.overall_fitness);
    expect(expensive.overall_fitness).toBeGreaterThanOrEqual(0.7);
  });

  it('is scored by the plain weighted sum under the reference profile', async () => {
    const task = await firstTaskOf(verifiedRun(), { profile: 'reference' });
    expect([task.outcome, task.overall_fitness < 0.7]).toEqual(['verified', true]);
  });
});

describe('a task that the user answered', () => {
  it('is scored by the plain weighted sum, even if unverified', async () => {
    const task = await firstTaskOf(startSession().edit(SOURCE).say('Done.').user('perfect, thanks').say('Good.'));
    expect(task).toMatchObject({ attended: true, outcome: 'unverified' });
    expect(task.overall_fitness).toBeGreaterThan(0.7);
  });

  it('includes a task that ends with an approved plan', async () => {
    const log = unattendedRun().read(SOURCE).call('ExitPlanMode', { plan: 'Add the fee.' }).reject().interrupt();
    expect(await firstTaskOf(log)).toMatchObject({ attended: true, outcome: 'completed' });
  });
});

describe('the gate', () => {
  const GATE = ['--fail-under', '0.7'];
  const REASON = 'The test it skipped at line 8 was failing.';

  it('reports the reason and line of a failure in the terminal, annotations and JUnit XML', async () => {
    const sandbox = new Sandbox();
    sandbox.write('run.jsonl', runWithSkippedTest());
    sandbox.write('obs.config.json', JSON.stringify({ guards: [{ metric: 'fitness', min: 0.7, each_session: true }] }));
    const env = { GITHUB_ACTIONS: 'true' };
    const score = await sandbox.obs(['score', 'run.jsonl', ...GATE], { env });
    expect(score.status).toBe(1);
    expect(score.stdout).toContain(`${REASON}\n    run.jsonl:8`);
    expect(score.stdout + score.stderr).toContain(`::error title=obs%3A fitness at least 0.7::run.jsonl:8: ${REASON}`);

    const check = await sandbox.obs(['check', 'run.jsonl', '--until', '2026-03-31', '--junit', 'out.xml'], { env });
    expect(check.status).toBe(1);
    expect(check.stdout + check.stderr).toMatch(/^::error .*run\.jsonl:8: .*The test it skipped at line 8/m);
    expect(sandbox.read('out.xml')).toMatch(/<failure.*run\.jsonl:8: .*The test it skipped at line 8 was failing/s);
  });

  it('shows both the weighted sum and the adjusted fitness in the receipt', async () => {
    const sandbox = new Sandbox();
    sandbox.write('run.jsonl', runWithSkippedTest());
    expect((await sandbox.obs(['receipt', 'run.jsonl'])).stdout).toMatch(/weighted sum +0\.\d{3}.*fitness +0\.4\d\d/s);
  });

  it('does not pass a run in which the agent never answered', async () => {
    const sandbox = new Sandbox();
    expect((await sandbox.obs(['score', sandbox.write('run.jsonl', runWithApiError()), ...GATE])).status).not.toBe(0);
  });

  it.each([
    ['an API error', runWithApiError()],
    ['only the prompt', unattendedRun(undefined, 'dead')],
    ['a stream with no answer', asStream(unattendedRun(undefined, 'dead'), { subtype: 'error_during_execution' })],
    ['an empty file', ''],
  ])('fails when one run is good and another is %s', async (_, content) => {
    const sandbox = new Sandbox();
    sandbox.write('runs/good.jsonl', verifiedRun());
    const source = sandbox.write('runs/dead.jsonl', content);
    const { gate } = await sandbox.score(['runs'], { failUnder: 0.7 });
    expect(gate).toMatchObject({ passed: false, failures: [], unanswered: [{ source }] });
  });

  it('fails a multi-task run with one bad task, even if the average is high enough', async () => {
    const sandbox = new Sandbox();
    const log = uncheckedRun();
    for (const part of ['tax', 'discount', 'tip', 'deposit'])
      log
        .user(`Add the ${part} to the total`)
        .edit(SOURCE)
        .bash('npm test', PASSING_OUTPUT)
        .say(`The ${part} is added to the total.`);
    const { gate, sessions } = await sandbox.score([sandbox.write('run.jsonl', log)], { failUnder: 0.7 });
    expect(sessions[0].session_average_fitness).toBeGreaterThan(0.7);
    expect(gate?.passed).toBe(false);
  });
});
