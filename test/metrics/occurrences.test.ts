import { expect, it } from 'vitest';
import { listOccurrences } from '../../src/metrics/occurrences.ts';
import type { Finding, SessionMetrics, StepMetrics, TaskMetrics } from '../../src/metrics/schema.ts';
import { readMetricsFile } from '../../src/store/metrics-folder.ts';
import { ClaudeLog } from '../support/claude-log.ts';
import { asOneTask, retry, retryLog } from '../support/retry-logs.ts';
import { Sandbox } from '../support/sandbox.ts';

async function metricsOf(log: { toString(): string }): Promise<SessionMetrics> {
  const sandbox = new Sandbox();
  await sandbox.score([sandbox.write('log.jsonl', log)]);
  return readMetricsFile(sandbox.path(`data/metrics/${sandbox.list()[0]}`));
}

const idsOf = (session: SessionMetrics): string[] =>
  listOccurrences(session)
    .map(({ id }) => id)
    .sort();

function scriptLog(targets: string[]): ClaudeLog {
  const log = new ClaudeLog('script', undefined, { entrypoint: 'sdk-cli' });
  for (const target of targets) retry(log.user(`Build the ${target}`), target).say('Built.');
  return log;
}

/** The id that a finding in this task gets, if its evidence is at this place. */
function idAt(session: SessionMetrics, task: TaskMetrics, line: number, log?: string): string | undefined {
  const finding: Finding = { id: 'new', message: '', subject: '', lines: [line], log, actual: 1, limit: 0, advice: '' };
  const task_metrics = session.task_metrics.map((each) => (each === task ? { ...each, findings: [finding] } : each));
  return listOccurrences({ ...session, task_metrics }).find(({ name }) => name === 'new')?.id;
}

it.each([
  ["a person's session", retryLog(), 5],
  ["a script's session", scriptLog(['orders', 'list', 'theme']), 3],
])('gives each occurrence in %s its own id, whatever the split and the line numbers', async (_name, log, count) => {
  const session = await metricsOf(log);
  expect(new Set(idsOf(session)).size).toBe(count);
  expect(idsOf(asOneTask(session))).toEqual(idsOf(session));
  expect(idsOf(await metricsOf(String(log).replaceAll('\n', '\n\n')))).toEqual(idsOf(session));
});

it.each([
  ['a line each', String],
  ['one line', (log: ClaudeLog): string => String(log).replaceAll('\n', ' ')],
])('keeps the ids as a log with its records on %s grows', async (_name, write) => {
  const short = await metricsOf(write(retryLog()));
  const long = await metricsOf(write(retry(retryLog().user('Next, add a page for refunds'), 'theme').say('Added.')));
  expect(new Set(idsOf(long)).size).toBe(6);
  expect(idsOf(long)).toEqual(expect.arrayContaining(idsOf(short)));
  expect(idsOf(asOneTask(long))).toEqual(idsOf(long));
});

it('makes one entry of two findings after one message', async () => {
  const log = new ClaudeLog('twice').user('Add a page that lists the open orders');
  const [first, second] = idsOf(await metricsOf(retry(retry(log, 'orders').edit('a.ts'), 'list').say('Added.')));
  expect(second).toEqual(expect.any(String));
  expect(second).toBe(first);
});

it("keeps apart the turns that a program starts after a person's message", async () => {
  const log = retryLog();
  for (const target of ['one', 'two'])
    retry(log.user('Run the nightly build', { entrypoint: 'sdk-cli' }), target).say('Built.');
  const session = await metricsOf(log);
  expect(new Set(idsOf(session)).size).toBe(7);
  // Joined to the person's task, such a turn can still find its entry.
  const joined = listOccurrences(asOneTask(session)).flatMap(({ id, possibleIds }) => [id, ...possibleIds]);
  expect(joined).toEqual(expect.arrayContaining(idsOf(session)));
});

it("anchors a message, a reply and a sub-agent's step to the turn that they are in", async () => {
  const session = await metricsOf(retryLog());
  const [first, last] = [session.task_metrics[0], session.task_metrics.at(-1)] as [TaskMetrics, TaskMetrics];
  const step = last.execution_trace.at(-1) as StepMetrics;
  last.execution_trace.push({ ...step, line: 2, log: 'agent.jsonl', sub_agent: true });
  const id = idAt(session, last, step.line);
  expect(idAt(session, first, last.lesson_facts.messages.at(-1)?.line ?? 0)).toBe(id);
  expect(idAt(session, last, step.line + 2)).toBe(id);
  expect(idAt(session, last, 3, 'agent.jsonl')).toBe(id);
  expect(idAt(session, first, 3)).not.toBe(id);
});

it('tells apart equal line numbers in two files of the main thread', async () => {
  const session = await metricsOf(retryLog());
  const task = session.task_metrics[0] as TaskMetrics;
  const message = { id: '0123456789abcdef', line: 1, at: null, sentences: [] };
  const later: TaskMetrics = {
    ...task,
    user_signals: [],
    lesson_facts: { ...task.lesson_facts, messages: [message] },
    execution_trace: task.execution_trace.map((step) => ({ ...step, log: 'later.jsonl' })),
  };
  const continued = { ...session, task_metrics: [...session.task_metrics, later] };
  expect(idAt(continued, task, 2)).toBe(idAt(session, task, 2));
  expect(idAt(continued, later, 2, 'later.jsonl')).not.toBe(idAt(session, task, 2));
});
