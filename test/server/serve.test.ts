import { appendFileSync, readFileSync, rmSync } from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, it } from 'vitest';
import { vent } from '../../src/index.ts';
import { createApp } from '../../src/server/app.ts';
import { codingSession } from '../support/agent.ts';
import { uuidFrom } from '../support/claude-log.ts';
import { writeDecliningHistory, writePrivateSessions } from '../support/page.ts';
import { Sandbox } from '../support/sandbox.ts';
import { startServer } from '../support/server.ts';

const [QUERY, FLAGS] = ['days=125&until=2026-06-30', ['--days', '125', '--until', '2026-06-30']];
const ID = uuidFrom('day 9');

async function withHistory(args: string[] = []) {
  const sandbox = new Sandbox();
  writeDecliningHistory(sandbox);
  await sandbox.score(['logs']);
  return { sandbox, ...(await startServer(sandbox, args)) };
}

describe('the API', () => {
  it('returns the same JSON as the commands, matches its OpenAPI schemas, and stores nothing', async () => {
    const { sandbox, get } = await withHistory();
    const { body: document } = await get('/api/openapi.json');
    const stored = () => [sandbox.list(), readFileSync(sandbox.path('data/user.db')).toString('base64')];
    const before = stored();
    const printed = async (...args: string[]) =>
      JSON.parse((await sandbox.obs([...args, '--json'])).stdout.replaceAll(' --no-store', ''));
    const report = (...args: string[]) => printed(...args, ...FLAGS, '--no-store');
    const page = { limit: 100, offset: 0, next_offset: null };
    const failures = await report('failures', 'list');
    const cases = {
      '/api/health': [`?${QUERY}&project=shop`, await report('health-report', '--project', 'shop')],
      '/api/sessions': [`?${QUERY}&order=asc`, { ...(await report('export')), ...page, total: 63 }],
      '/api/sessions/{id}': ['', (await printed('score', 'logs/9.jsonl', '--no-store')).sessions[0]],
      '/api/sessions/{id}/receipt': ['?task=1', await printed('receipt', ID, '--task', '1')],
      '/api/search': [`?${QUERY}&q=still%20wrong&limit=4`, await report('search', 'still wrong', '--limit', '4')],
      '/api/efficiency': [`?${QUERY}&model=haiku`, await report('efficiency', '--model', 'haiku')],
      '/api/drift': [`?${QUERY}&agent=claude-code`, await report('drift', '--agent', 'claude-code')],
      '/api/failures': [`?${QUERY}`, { ...failures, ...page, total: failures.patterns.length }],
      '/api/vitals': [`?${QUERY}`, await printed('agent', 'vitals', ...FLAGS)],
    };
    expect(Object.keys(document.paths)).toEqual(Object.keys(cases));
    expect(failures.patterns).not.toEqual([]);
    const ajv = new Ajv2020({ strict: false, validateFormats: false });
    for (const [path, [query, expected]] of Object.entries(cases)) {
      const { status, body } = await get(path.replace('{id}', ID) + query);
      expect({ status, body }).toEqual({ status: 200, body: expected });
      const { schema } = document.paths[path].get.responses[200].content['application/json'];
      expect(ajv.validate({ ...schema, components: document.components }, body) || ajv.errors).toBe(true);
    }
    expect(stored()).toEqual(before);
  });

  it('paginates sessions in the requested order, under concurrent requests', async () => {
    const { get } = await withHistory();
    const pages = await Promise.all(
      [0, 25, 50, 75].map((offset) => get(`/api/sessions?limit=25&offset=${offset}&sort=tokens_used`)),
    );
    expect(pages.map(({ body }) => [body.sessions.length, body.total, body.next_offset])).toEqual([
      [25, 63, 25],
      [25, 63, 50],
      [13, 63, null],
      [0, 63, null],
    ]);
    const rows = pages.flatMap(({ body }) => body.sessions);
    expect(new Set(rows.map(({ id }) => id)).size).toBe(63);
    const tokens = rows.map((row) => row.tokens_used);
    expect(tokens).toEqual([...tokens.filter(Boolean).sort((a, b) => b - a), null, null, null]);
    expect((await get(`/api/sessions/${rows[0].id}`)).body.session_id).toBe(rows[0].session_id);
  });

  it('rejects bad requests with a reason, and does not accept a file path as an id', async () => {
    const { sandbox, get, stop } = await withHistory();
    const refusals = [
      ['/api/health?days=0', 400, 'days: give a whole number'],
      ['/api/health?days=1e3', 400, 'days'],
      ['/api/health?until=2026-02-30', 400, 'until: give a date'],
      ['/api/health?until=0001-01-01', 400, 'until'],
      ['/api/health?projet=shop', 400, 'projet: no such parameter'],
      ['/api/health?paths=logs', 400, 'paths: no such parameter'],
      ['/api/health?__proto__=1', 400, 'no such parameter'],
      ['/api/drift?agent=', 400, 'agent: it cannot be empty'],
      ['/api/drift?agent=a&agent=b', 400, 'more than once'],
      ['/api/drift?by=colour', 400, 'by'],
      ['/api/search', 400, 'q'],
      ['/api/search?q=%20', 400, 'q'],
      [`/api/search?q=${'a'.repeat(1001)}`, 400, 'q'],
      ['/api/sessions?limit=1001', 400, 'limit'],
      ['/api/sessions?offset=-1', 400, 'offset'],
      ['/api/failures?state=gone', 400, 'state'],
      [`/api/sessions/${ID}/receipt?task=9`, 404, 'this session has 1 task'],
      [`/api/sessions/${encodeURIComponent(sandbox.path('logs/9.jsonl'))}`, 404, 'no session'],
      ['/api/sessions/logs%2F9.jsonl/receipt', 404, 'no session'],
      ['/api/sessions/logs', 404, 'no session'],
      ['/api/sessions/-', 404, 'no session'],
      ['/api/sessions/%E0%A4', 404, 'no session'],
      ['/page/session?id=logs/9.jsonl', 404, 'no session'],
      ['/../logs/9.jsonl', 404, 'no such route'],
    ] as const;
    for (const [path, status, error] of refusals)
      expect({ path, ...(await get(path)) }).toMatchObject({
        path,
        status,
        body: { error: expect.stringContaining(error) },
      });
    for (const method of ['POST', 'PUT', 'DELETE', 'OPTIONS'])
      expect(await get(`/api/sessions/${ID}`, {}, method)).toMatchObject({
        status: 405,
        headers: { allow: 'GET, HEAD' },
      });
    expect(await stop()).toEqual({ status: 0, stderr: '' });
  });

  it('returns 409 and lists the candidates for an ambiguous session id', async () => {
    const sandbox = new Sandbox();
    for (const at of [1, 2]) sandbox.write(`logs/${at}.jsonl`, codingSession(`s${at}`, at, { sessionId: 'nightly' }));
    const { get } = await startServer(sandbox, ['logs']);
    const { status, body } = await get('/api/sessions/nightly');
    expect(status).toBe(409);
    for (const { id } of (await get('/api/sessions')).body.sessions) expect(body.error).toContain(id);
  });

  it.each([[[]], [['.claude/projects']]])(
    'reflects new, updated and removed sessions when started with the paths %j',
    async (paths) => {
      const sandbox = new Sandbox();
      sandbox.write('.claude/projects/shop/a.jsonl', codingSession('a', 0));
      const { get } = await startServer(sandbox, paths);
      const tasks = async () => (await get('/api/sessions?order=asc')).body.sessions.map((row) => row.tasks);
      const file = sandbox.write('.claude/projects/shop/b.jsonl', codingSession('b', 1));
      expect(await tasks()).toEqual([1, 1]);
      const grown = String(
        codingSession('b', 1).user('Now add a coupon field to the checkout form').edit('form.ts').say('Added.'),
      );
      appendFileSync(file, grown.slice(readFileSync(file, 'utf8').length));
      expect(await tasks()).toEqual([1, 2]);
      if (paths.length > 0) rmSync(file);
      else await sandbox.obs(['forget', file]);
      expect(await tasks()).toEqual([1]);
    },
  );

  it('returns 500 while the settings are invalid, and recovers when they are fixed', async () => {
    const sandbox = new Sandbox();
    const { get } = await startServer(sandbox);
    sandbox.write('obs.config.json', '{"target": 7}');
    expect(await get('/api/health')).toMatchObject({ status: 500, body: { error: expect.stringContaining('target') } });
    sandbox.write('obs.config.json', '{"target": 0.7}');
    expect(await get('/api/health')).toMatchObject({ status: 200, body: { target: 0.7, total_sessions: 0 } });
  });

  it('exposes no transcript text or path on any route under --no-text', async () => {
    const sandbox = new Sandbox();
    writePrivateSessions(sandbox, '.claude/projects/shop');
    for (const session of ['a', 'b']) await vent('The zebra gate is locked', { ...sandbox.options, session });
    const { patterns } = JSON.parse((await sandbox.obs(['failures', 'list', '--json'])).stdout);
    await sandbox.obs([
      'failures',
      'fix',
      patterns[0].id,
      '--rule',
      'Feed the zebra',
      '--cause',
      'zebra',
      '--date',
      '2026-03-04',
    ]);
    const { get } = await startServer(sandbox, ['--no-text', '--days', '36500']);
    const id = uuidFrom('private 1');
    const paths = [
      ...Object.keys((await get('/api/openapi.json')).body.paths).map((path) => path.replace(/search$/, '$&?q={id}')),
      '/page/search?q={id}',
      '/',
      '/page/view?project=shop',
      '/page/session?id={id}',
    ];
    for (const path of paths) {
      const { status, body } = await get(path.replace('{id}', id));
      expect([path, status, JSON.stringify(body).match(/.{0,40}(?:zebra|stripes|\/obs-test-)/i)?.[0]]).toEqual([
        path,
        200,
        undefined,
      ]);
    }
    // Otherwise a client could guess at the words.
    expect((await get('/api/search?q=zebra')).body.matches).toEqual([]);
    expect((await get('/page/search?q=zebra')).body.sessions).toEqual([]);
    expect((await get('/api/vitals')).body.lessons).toMatchObject([{ kind: 'rule', name: '' }]);
    for (const command of ['friction', 'lessons'])
      expect((await sandbox.obs(['agent', command, '--no-text', '--json'])).stdout).not.toMatch(
        /zebra (?:gate|")|the zebra/i,
      );
  });
});

describe('access control', () => {
  it('listens on loopback, and rejects unknown Host headers and requests from other sites', async () => {
    const { url, get } = await startServer(new Sandbox(), ['--allow-host', 'obs.test']);
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=\w{48}$/);
    const statusesOf = (hosts: string[]) =>
      Promise.all(hosts.map(async (host) => (await get('/api/health', { host })).status));
    expect(await statusesOf(['localhost:1', 'LOCALHOST', '127.0.0.1', '[::1]:80', 'obs.test:443'])).toEqual(
      Array(5).fill(200),
    );
    expect(await statusesOf(['example.com', 'localhost.example.com', '127.0.0.1.example.com', '192.0.2.1'])).toEqual(
      Array(4).fill(403),
    );
    expect((await get('http://localhost/api/health', { host: 'example.com' })).status).toBe(403);
    expect((await get('/api/health', { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'script' })).status).toBe(403);
    const { status, headers } = await get('/', {
      origin: 'https://example.com',
      'sec-fetch-site': 'cross-site',
      'sec-fetch-dest': 'document',
    });
    expect([
      status,
      headers['access-control-allow-origin'],
      headers['x-frame-options'],
      headers['cache-control'],
    ]).toEqual([200, undefined, 'DENY', 'no-store']);
  });

  it('accepts the token as a bearer token or a Basic password, and requires it on every route', async () => {
    const { get } = await startServer(new Sandbox(), [], { OBS_SERVE_TOKEN: 'open:sesame' });
    const statusWith = async (authorization: string) => (await get('/api/health', { authorization })).status;
    const given = [
      'Bearer open:sesame',
      `Basic ${btoa('anyone:open:sesame')}`,
      'Bearer open',
      'Bearer ',
      'Basic !!',
      'open:sesame',
    ];
    expect(await Promise.all(given.map(statusWith))).toEqual([200, 200, 401, 401, 401, 401]);
    for (const path of ['/', '/api/openapi.json', '/page/view', '/nothing'])
      expect(await get(path, { authorization: undefined })).toMatchObject({
        status: 401,
        headers: { 'www-authenticate': expect.stringContaining('Basic') },
      });
  });

  it('when bound to all interfaces, accepts an IP address as Host but not an unknown name', async () => {
    const access = { host: '0.0.0.0', allowHost: [], token: 'sesame', temporaryToken: 'other' };
    const app = createApp({ serverOptions: {}, access, folders: { cwd: '', home: '' }, onError: expect.unreachable });
    const statusAs = async (host: string, authorization = 'Bearer sesame') =>
      (await app.request('/api/openapi.json', { headers: { host, authorization } })).status;
    expect([await statusAs('192.0.2.1:7420'), await statusAs('192.0.2.1', ''), await statusAs('example.com')]).toEqual([
      200, 401, 403,
    ]);
  });

  it.each([
    [['--host', '0.0.0.0'], 'needs a token'],
    [['--host', '::', '--token', ''], 'needs a token'],
    [['--host', '127.0.0.1.example.com'], 'needs a token'],
    [['--port', '65536'], '0 to 65535'],
    [['--until', 'May'], '--until must be a date'],
    [['missing'], 'no such file'],
    [['-'], 'cannot read from a pipe'],
  ])('exits 2 for the arguments %j', async (args, message) => {
    expect(await new Sandbox().obs(['serve', ...args])).toMatchObject({
      status: 2,
      stdout: '',
      stderr: expect.stringContaining(message),
    });
  });

  it('exits 2 when the port is in use', async () => {
    const sandbox = new Sandbox();
    const { url } = await startServer(sandbox);
    expect(await sandbox.obs(['serve', '--port', new URL(url).port])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining('in use'),
    });
  });
});
