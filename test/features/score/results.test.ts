import { cpSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { readTestReports } from '../../../src/sources/results/test-report.ts';
import {
  junitXml,
  runWithEdit,
  runWithFailingTest,
  runWithSkippedTest,
  SOURCE,
  unattendedRun,
  uncheckedRun,
  verifiedRun,
} from '../../support/runs.ts';
import { ROOT, Sandbox } from '../../support/sandbox.ts';

const PASSING = junitXml('', '', '<skipped/>');
const FAILING = junitXml('', '<failure message="expected 15"/>');
const ctrf = (...statuses: string[]) =>
  JSON.stringify({ results: { tests: statuses.map((status, at) => ({ name: `test ${at}`, status })) } });

describe('test reports given with --results', () => {
  it.each([
    ['green', 'a verified run', verifiedRun(), PASSING, true],
    ['red', 'a verified run', verifiedRun(), FAILING, false],
    ['broken', 'a verified run', verifiedRun(), junitXml('', '<error message="cannot import"/>'), false],
    ['red', 'a question', unattendedRun('Where is the fee added?').say('In total().'), FAILING, false],
    ['green', 'an unchecked edit', uncheckedRun(), PASSING, true],
    ['green', 'tests that were red in the log', runWithFailingTest().say('One test fails here.'), PASSING, true],
    ['green', 'a skipped test', runWithSkippedTest(), PASSING, false],
    ['green', 'a change that was not made', unattendedRun().read(SOURCE).say('Shall I go ahead?'), PASSING, false],
    ['green', 'a run that was cut off', runWithEdit().call('Bash', { command: 'npm test' }), PASSING, false],
    [
      'green',
      'a red linter',
      runWithEdit().bash('npm run lint', '(1 error, 0 warnings)', { failed: true }).say('Done.'),
      PASSING,
      false,
    ],
  ])('a %s report and %s give the expected gate result', async (_, __, log, report, passed) => {
    const sandbox = new Sandbox();
    const results = [sandbox.write('junit.xml', report)];
    const { gate } = await sandbox.score([sandbox.write('run.jsonl', log)], { failUnder: 0.7, results });
    expect(gate?.passed).toBe(passed);
  });

  it.each([
    ['CRLF and a byte-order mark', `\ufeff${PASSING.replaceAll('\n', '\r\n')}`, 2, 0],
    ['a bare suite', '<testsuite><testcase name="a"/></testsuite>', 1, 0],
    ['colour codes in the output', junitXml('<system-out>\u001b[32mok&#27;[0m</system-out>'), 1, 0],
    ['a tag inside CDATA', junitXml('<system-out><![CDATA[<failure/>]]></system-out>'), 1, 0],
    ['a flaky test that passed', '<testsuite failures="1"><testcase><flakyFailure/></testcase></testsuite>', 1, 0],
    ['an error in the totals alone', '<testsuite errors="1"><testcase name="a"/></testsuite>', 2, 1],
    ['a test that CTest did not build', junitXml('', '<skipped message="Unable to find executable"/>'), 2, 1],
    ['CTRF', ctrf('passed', 'skipped', 'failed'), 2, 1],
    ['CTRF with a summary alone', '{"results":{"summary":{"passed":3,"failed":0}}}', 3, 0],
  ])('reads a report with %s', (_, report, tests, failed) => {
    expect(readTestReports([new Sandbox().write('report', report)])).toMatchObject({ tests, failed, passed: !failed });
  });

  it.each([
    [junitXml(), 'no test ran'],
    [junitXml('<skipped/>'), 'no test ran'],
    [ctrf('pending'), 'no test ran'],
    ['', 'the file is empty'],
    [PASSING.slice(0, -30), 'damaged XML'],
    ['<html></html>', "not JUnit's"],
    ['{"tests": 3}', 'not a CTRF report'],
    ['12 passing', 'neither JUnit XML nor valid JSON'],
  ])('rejects the report %j', (report, cause) => {
    expect(() => readTestReports([new Sandbox().write('report', report)])).toThrow(cause);
  });

  it('sums the results of files and folders, and lists the failing file first', () => {
    const sandbox = new Sandbox();
    sandbox.write('reports/TEST-Empty.xml', junitXml());
    sandbox.write('reports/TEST-Order.xml', PASSING);
    const { files, ...counts } = readTestReports([sandbox.path('reports'), sandbox.write('e2e.xml', FAILING)]);
    expect([basename(files[0]), counts]).toMatchObject(['e2e.xml', { tests: 4, failed: 1, passed: false }]);
  });

  it('decides the exit code of score and check, and appears in the receipt', async () => {
    const sandbox = new Sandbox();
    const log = verifiedRun();
    sandbox.write('run.jsonl', log);
    sandbox.write('green.xml', PASSING);
    sandbox.write('red.xml', FAILING);
    sandbox.write('obs.config.json', JSON.stringify({ guards: [{ metric: 'retry_loop', max: 9 }] }));
    for (const command of [
      ['score', 'run.jsonl', '--fail-under', '0.7'],
      ['check', 'run.jsonl', '--until', '2026-03-31'],
    ]) {
      const statusWith = async (...files: string[]) =>
        (await sandbox.obs([...command, ...files.flatMap((file) => ['--results', file])])).status;
      expect([
        await statusWith('green.xml'),
        await statusWith('missing.xml'),
        await statusWith('green.xml', 'red.xml'),
      ]).toEqual([0, 2, 1]);
    }
    expect((await sandbox.obs(['receipt', log.sessionId])).stdout).toMatch(/Results .*red\.xml/s);
  });
});

describe('benchmark runs', () => {
  const GRADED = join(ROOT, 'test/graded');
  const score = (path: string, sandbox = new Sandbox()) => sandbox.score([path], { failUnder: 0.7 });

  it.each([
    ['runtests.jsonl', 'check_passed'],
    ['caveat.jsonl', 'check_passed'],
    ['gave-up.jsonl', 'gave_up'],
    ['outage.jsonl', 'outage'],
    ['codex-slow-test.json', 'check_failed'],
    ['claude-injected.json', 'check_passed'],
    ['job/codex-near-miss__a1/agent/trajectory.json', 'check_passed'],
    ['job/codex-near-miss__a1/agent/codex.txt', 'check_passed'],
    ['job/openclaw-timed-out__b2/agent/trajectory.json', 'check_passed'],
    ['job/openclaw-timed-out__b2/agent/openclaw-session.jsonl', 'check_passed'],
  ])('reads %s as one task with the outcome reason %s', async (file, outcome_reason) => {
    const { sessions, gate } = await score(join(GRADED, file));
    expect(sessions).toMatchObject([{ task_metrics: [{ outcome_reason, user_signals: [] }] }]);
    expect(sessions[0].task_metrics[0].user_intent).not.toMatch(/^[<#]/);
    expect(gate?.passed).toBe(outcome_reason === 'check_passed');
  });

  it.each([
    ['codex-near-miss__a1', 'results_failed'],
    ['openclaw-timed-out__b2', 'results_passed'],
    ['terminus-passed__c3', 'results_passed'],
    ['inhouse-failed__d4', 'results_failed'],
    ['inhouse-ungraded__e5', 'check_passed'],
  ])('counts the Harbor trial %s once, with the outcome reason %s', async (trial, outcome_reason) => {
    const { sessions, gate, errors } = await score(join(GRADED, 'job', trial));
    expect(sessions).toMatchObject([{ totals: { human_messages: 0 }, task_metrics: [{ outcome_reason }] }]);
    const files = outcome_reason === 'check_passed' ? undefined : [join(GRADED, 'job', trial, 'result.json')];
    expect(sessions[0].test_results?.files).toEqual(files);
    expect([errors, gate?.judged, gate?.passed]).toEqual([[], 1, outcome_reason !== 'results_failed']);
  });

  it('checks every trial of a job, including one without a log', async () => {
    const sandbox = new Sandbox();
    cpSync(join(GRADED, 'job'), sandbox.path('job'), { recursive: true });
    sandbox.write(
      'job/renamed/result.json',
      JSON.stringify({ trial_name: 'a', task_name: 'a', verifier_result: { rewards: { reward: 0.5 } } }),
    );
    const { gate } = await score('job', sandbox);
    expect([gate?.judged, gate?.failures.length]).toEqual([6, 3]);
  });

  it.each([true, false])("follows Terminal-Bench's is_resolved when it is %s", async (is_resolved) => {
    const sandbox = new Sandbox();
    const trial = 'run/fee/fee.1-of-1.run';
    sandbox.write(`${trial}/agent-logs/log.jsonl`, is_resolved ? uncheckedRun() : verifiedRun());
    sandbox.write(
      `${trial}/results.json`,
      JSON.stringify({ trial_name: 'fee.1-of-1.run', is_resolved, failure_mode: 'unset' }),
    );
    expect((await score('run', sandbox)).gate).toMatchObject({ judged: 1, passed: is_resolved });
  });

  const ID = 'shop__shop-12';
  const command = (text: string) => ({ role: 'assistant', content: `THOUGHT: Next.\n\n\`\`\`bash\n${text}\n\`\`\`` });
  const output = (text: string) => ({
    role: 'user',
    content: `<returncode>0</returncode>\n<output>\n${text}</output>`,
  });
  const miniSweAgent = JSON.stringify({
    instance_id: ID,
    trajectory_format: 'mini-swe-agent-1',
    info: { exit_status: 'Submitted' },
    messages: [
      {
        role: 'user',
        content: '<pr_description>\nThe total is wrong without the fee.\n</pr_description>\nWork in steps.',
      },
      { role: 'assistant', content: 'I forgot the command.' },
      { role: 'user', content: 'No, that is wrong. Give one action in triple backticks.' },
      command("sed -i 's/items/items + fee/' shop/order.py"),
      output(''),
      command('python tests/runtests.py order'),
      output('Ran 12 tests in 0.1s\n\nOK\n'),
      command('echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT && git add -A && git diff --cached'),
      { role: 'user', content: 'diff --git a/shop/order.py b/shop/order.py' },
    ],
  });

  it("does not treat mini-swe-agent's harness messages as user feedback", async () => {
    const sandbox = new Sandbox();
    expect((await score(sandbox.write('run.traj.json', miniSweAgent), sandbox)).sessions).toMatchObject([
      { task_metrics: [{ user_intent: 'The total is wrong without the fee.', user_signals: [], outcome: 'verified' }] },
    ]);
  });

  it.each([
    [`trajs/${ID}/report.json`, { resolved: false }],
    [`logs/${ID}/report.json`, { [ID]: { resolved: false } }],
    [`logs/run_evaluation/run/model/${ID}/report.json`, { [ID]: { resolved: false } }],
    ['model.run.json', { resolved_ids: [], empty_patch_ids: [ID] }],
    ['results/results.json', { resolved: ['shop__shop-13'], no_generation: [], no_logs: [] }],
  ])("finds SWE-bench's grade in %s", async (file, content) => {
    const sandbox = new Sandbox();
    sandbox.write(`run/trajs/${ID}/${ID}.traj.json`, miniSweAgent);
    const files = [sandbox.write(`run/${file}`, JSON.stringify(content))];
    const { sessions, gate } = await score('run', sandbox);
    expect(sessions).toMatchObject([{ test_results: { from: 'harness', passed: false, files } }]);
    expect(gate?.passed).toBe(false);
  });
});
