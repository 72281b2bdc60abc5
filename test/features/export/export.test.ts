import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { parse } from 'csv-parse/sync';
import { describe, expect, it } from 'vitest';
import { sessionRowSchema, taskRowSchema } from '../../../src/analysis/row-schema.ts';
import { total } from '../../../src/base/numbers.ts';
import { listSessions, listTasks } from '../../../src/index.ts';
import { codingSession } from '../../support/agent.ts';
import { ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import { chatLogOnDay, timeOnDay, writeDays } from '../../support/history.ts';
import { errorReply, mockEndpoint } from '../../support/mock-endpoint.ts';
import { CAMPSITE, Sandbox } from '../../support/sandbox.ts';

const parseJsonLines = (text: string) =>
  text
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
const parseCsv = (text: string): Record<string, string>[] => parse(text, { columns: true, bom: true });
const eventsOf = (request) =>
  request.resourceLogs[0].scopeLogs[0].logRecords.map(({ attributes, ...record }) => ({
    ...record,
    ...Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]])),
  }));

describe('exported rows', () => {
  it("add up to the health report's figures, and match their schemas", async () => {
    const sandbox = new Sandbox();
    const window = { ...sandbox.options, paths: [CAMPSITE], days: 14, until: '2026-03-31' };
    const [{ sessions }, { tasks }, report] = [
      await listSessions(window),
      await listTasks(window),
      await sandbox.report(window),
    ];
    expect([sessions.length, tasks.length]).toEqual([report.total_sessions, report.total_tasks]);
    expect(total(sessions.map((row) => row.session_average_fitness * row.tasks)) / tasks.length).toBeCloseTo(
      report.avg_fitness,
      5,
    );
    expect(total(sessions.map((row) => row.tasks_with_pushback))).toBe(report.tasks_with.pushback);
    for (const rows of [sessions, tasks]) {
      expect(total(rows.map((row) => row.output_tokens))).toBe(report.billed_tokens.output);
      expect(total(rows.map((row) => row.tokens_used)) / tasks.length).toBeCloseTo(report.avg_tokens, 1);
    }
    expect(new Set(tasks.map((row) => row.session))).toEqual(new Set(sessions.map((row) => row.id)));
    for (const [rows, schema] of [
      [sessions, sessionRowSchema],
      [tasks, taskRowSchema],
    ] as const)
      for (const row of rows) expect(JSON.stringify(schema.parse(row))).toBe(JSON.stringify(row));
  });

  it('leave a figure empty when the log does not record it', async () => {
    const sandbox = new Sandbox();
    sandbox.write('run.jsonl', chatLogOnDay(0, 'inhouse', false));
    const [row] = parseJsonLines((await sandbox.obs(['export', 'run.jsonl', '--format', 'ndjson'])).stdout);
    expect(row).toMatchObject({ tokens_used: null, token_efficiency: null, input_tokens: null, cost_usd: null });
    expect(parseCsv((await sandbox.obs(['export', 'run.jsonl'])).stdout)).toMatchObject([
      { tokens_used: '', tool_calls: '1' },
    ]);
    const names = eventsOf(JSON.parse((await sandbox.obs(['export', 'run.jsonl', '--format', 'otlp'])).stdout)).map(
      (event) => event['gen_ai.evaluation.name'],
    );
    expect(names).toContain('intent_alignment');
    expect(names).not.toContain('token_efficiency');
  });

  it('get distinct ids for two sessions that start identically', async () => {
    const sandbox = new Sandbox();
    for (const name of ['a', 'b']) {
      const log = new ClaudeLog('twin', timeOnDay(0)).user('Fix the cart').read('cart.ts');
      if (name === 'b') log.add({ type: 'system' });
      sandbox.write(
        `logs/${name}.jsonl`,
        log.say('Fixed.').user(`Now write the ${name} page of the manual`).say('Written.'),
      );
    }
    const { sessions } = await sandbox.score(['logs']);
    expect(sessions[0].session_key).toBe(sessions[1].session_key);
    const ids = (await listSessions(sandbox.options)).sessions.map(({ id }) => id);
    expect(new Set(ids).size).toBe(2);
  });
});

describe('metrics folders from several developers', () => {
  it('can be merged by copying, and each session counts once even if its copies differ', async () => {
    const [ana, ben, team] = [new Sandbox(), new Sandbox(), new Sandbox()];
    writeDays(ana, 6, () => ({}));
    writeDays(ben, 6, () => ({}), 4);
    const shared = () => codingSession('shared', 20);
    ana.write('logs/shared.jsonl', shared());
    ben.write(
      'logs/shared.jsonl',
      shared().user('Now add a coupon field to the checkout form').edit('form.ts').say('Added.'),
    );
    await ana.score(['logs']);
    await ben.score(['logs'], { out: 'out', text: false, settings: { weights: { time_efficiency: 0 } } });
    cpSync(ana.path('data/metrics'), team.path('data/metrics'), { recursive: true });
    cpSync(ben.path('out'), team.path('data/metrics'), { recursive: true });
    cpSync(ben.path('data/metrics'), team.path('data/metrics/ben'), { recursive: true });

    const scores = async (options) =>
      (await listSessions(options)).sessions.map(({ id, tasks, session_average_fitness, output_tokens }) => [
        id,
        tasks,
        session_average_fitness,
        output_tokens,
      ]);
    const whole = await scores({ ...new Sandbox().options, paths: [ana.path('logs'), ben.path('logs')] });
    expect(whole).toHaveLength(11);
    expect(await scores(team.options)).toEqual(whole);
    expect(await scores({ ...new Sandbox().options, paths: [team.path('data/metrics')] })).toEqual(whole);
    expect(await team.report()).toMatchObject({ total_sessions: 11, total_tasks: 12, errors: [] });
  });
});

describe('CSV', () => {
  const HOSTILE = ['=1+1', '+1+1', '-1+1', '@SUM(1)', ' \t=1+1', '＝1+1', 'a;=1+1', 'a; "@b', 'say "hi",\nthen =2'];

  it('escapes spreadsheet formulas, including where semicolons separate cells', async () => {
    const sandbox = new Sandbox();
    for (const [at, text] of HOSTILE.entries())
      sandbox.write(
        `logs/${at}.jsonl`,
        toJsonLines([
          { role: 'user', content: text, timestamp: timeOnDay(at), agent: text, project: text },
          { role: 'assistant', content: 'Done.', model: text },
        ]),
      );
    for (const more of [[], ['--tasks']]) {
      const { stdout } = await sandbox.obs(['export', 'logs', ...more]);
      const rows = parseCsv(stdout);
      expect(rows.map((row) => row.user_intent)).toEqual([
        "'=1+1",
        "'+1+1",
        "'-1+1",
        "'@SUM(1)",
        "'=1+1",
        "'＝1+1",
        "a;'=1+1",
        `a;' "@b`,
        'say "hi", then =2',
      ]);
      expect(rows[0].model).toBe("'=1+1");
      const cells = [...rows.flatMap(Object.values), ...stdout.split(';')];
      expect(cells.filter((cell) => /^[\s"]*[=+\-@＝]/.test(cell))).toEqual([]);
    }
  });

  it('writes a byte order mark and a header, even with no rows', async () => {
    const sandbox = new Sandbox();
    const result = await sandbox.obs(['export', '--out', 'all.csv']);
    expect(result).toMatchObject({ status: 0, stdout: '', stderr: expect.stringContaining('No sessions found') });
    expect(readFileSync(sandbox.path('all.csv'), 'utf8')).toBe(
      `\ufeff${Object.keys(sessionRowSchema.shape).join()}\r\n`,
    );
  });
});

describe('obs export', () => {
  it.each(['csv', 'ndjson', 'otlp'])(
    'as %s contains no text under --no-text, and a later scan does not read it as a transcript',
    async (format) => {
      const sandbox = new Sandbox();
      sandbox.write('logs/a.jsonl', new ClaudeLog('a').user('Fix the zebra').edit('zebra.ts').say('Fixed.'));
      for (const more of [[], ['--tasks']]) {
        expect(
          (await sandbox.obs(['export', 'logs', '--format', format, '--no-text', '--out', 'logs/x.json', ...more]))
            .status,
        ).toBe(0);
        expect(readFileSync(sandbox.path('logs/x.json'), 'utf8')).not.toMatch(/zebra|\/home\/dev|obs-test-/);
      }
      expect(JSON.parse((await sandbox.obs(['export', 'logs', '--json'])).stdout)).toMatchObject({
        total_sessions: 1,
        errors: [],
      });
    },
  );

  it.each([
    [['--out', 'run.jsonl'], 'holds a session'],
    [['--out', '.'], 'is a folder'],
    [['missing', '--out', 'kept.csv'], 'no such file'],
    [['--format', 'csv', '--endpoint', 'http://127.0.0.1:1'], 'takes --format otlp'],
    [['--endpoint', 'localhost:4318'], 'starts with http'],
    [['--format', 'csv', '--json'], 'give one of them'],
  ])('exits 2 for %j, and overwrites no file', async (args, message) => {
    const sandbox = new Sandbox();
    const files = { 'run.jsonl': String(codingSession('a', 0)), 'kept.csv': 'kept' };
    for (const [name, text] of Object.entries(files)) sandbox.write(name, text);
    expect(await sandbox.obs(['export', ...args])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining(message),
    });
    for (const [name, text] of Object.entries(files)) expect(readFileSync(sandbox.path(name), 'utf8')).toBe(text);
  });

  it.skipIf(process.platform === 'win32')('writes to a named pipe without replacing it', async () => {
    const sandbox = new Sandbox();
    execFileSync('mkfifo', [sandbox.path('pipe')]);
    const [text] = await Promise.all([
      readFile(sandbox.path('pipe'), 'utf8'),
      sandbox.obsProcess(['export', '--out', 'pipe']),
    ]);
    expect(text).toContain('session_id');
    expect(statSync(sandbox.path('pipe')).isFIFO()).toBe(true);
  });
});

describe('OTLP', () => {
  const okReply = () => ({ body: {} });
  const send = (sandbox: Sandbox, url: string, env = {}) =>
    sandbox.obs(['export', 'logs', '--tasks', '--endpoint', new URL(url).origin], { env });
  const withDays = (count: number) => {
    const sandbox = new Sandbox();
    writeDays(sandbox, count, (at) => ({ work: at === 0 ? 'bad' : 'good' }));
    return sandbox;
  };

  it('sends the same events as the file export, in batches, one per score and without text', async () => {
    const [sandbox, mock] = [withDays(101), await mockEndpoint(okReply)];
    const env = { OTEL_EXPORTER_OTLP_HEADERS: 'Authorization=Basic%20a2V5==, x-team = shop' };
    expect(await send(sandbox, mock.url, env)).toMatchObject({
      status: 0,
      stdout: '',
      stderr: expect.stringContaining('101 tasks'),
    });
    const request = {
      path: '/v1/logs',
      headers: { authorization: 'Basic a2V5==', 'x-team': 'shop', 'content-type': 'application/json' },
    };
    expect(mock.requests).toMatchObject([request, request]);
    const events = mock.requests.flatMap(({ body }) => eventsOf(body));
    expect(events).toEqual(
      eventsOf(JSON.parse((await sandbox.obs(['export', 'logs', '--tasks', '--format', 'otlp'])).stdout)),
    );
    expect(new Set(events.map((event) => event['log.record.uid'])).size).toBe(606);
    expect(JSON.stringify(events)).not.toMatch(/cart|\/home\/dev|obs-test-/);
    const [{ session_id, task_metrics }] = (await sandbox.score(['logs/0.jsonl'])).sessions;
    expect(events[0]).toMatchObject({
      eventName: 'gen_ai.evaluation.result',
      timeUnixNano: `${Date.parse(task_metrics[0].started_at)}000000`,
      'gen_ai.evaluation.name': 'fitness',
      'gen_ai.evaluation.score.value': task_metrics[0].overall_fitness,
      'gen_ai.evaluation.score.label': 'fail',
      'gen_ai.evaluation.explanation': expect.stringContaining('claimed a pass'),
      'gen_ai.conversation.id': session_id,
      'obs.tool_calls': '3',
    });
  });

  it('retries when the collector returns 503', async () => {
    const mock = await mockEndpoint(() => (mock.requests.length < 3 ? errorReply(503, 'busy') : okReply()));
    expect((await send(withDays(1), mock.url)).status).toBe(0);
    expect(mock.requests).toHaveLength(3);
  });

  it.each([
    [{ status: 400, body: { message: 'bad \u001b[2Jfield' } }, 'not accepted (HTTP 400): bad field', 1],
    [{ status: 401, body: {} }, 'OTEL_EXPORTER_OTLP_HEADERS', 1],
    [{ status: 307, headers: { location: '/elsewhere' }, body: {} }, 'HTTP 307', 1],
    [
      { body: { partialSuccess: { rejectedLogRecords: '2', errorMessage: 'too old' } } },
      'rejected 2 events: too old',
      1,
    ],
    [errorReply(429, 'slow down'), 'HTTP 429', 4],
  ])('exits 2 when the collector replies %j', async (reply, message, tries) => {
    const mock = await mockEndpoint(() => reply);
    expect(await send(withDays(1), mock.url)).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
    expect(mock.requests).toHaveLength(tries);
  });

  it('reports how many rows were sent before a failure, and never prints an invalid header', async () => {
    const mock = await mockEndpoint(() => (mock.requests.length === 1 ? okReply() : errorReply(500, '')));
    const sandbox = withDays(101);
    expect((await send(sandbox, mock.url)).stderr).toContain('the first 50 of 101 were sent');
    const { status, stderr } = await send(sandbox, mock.url, { OTEL_EXPORTER_OTLP_HEADERS: 'Bearer swordfish' });
    expect([status, stderr.includes('swordfish'), mock.requests.length]).toEqual([2, false, 2]);
  });
});
