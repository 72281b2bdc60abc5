import Sqlite from 'better-sqlite3';
import { describe, expect, it } from 'vitest';
import { loadSettings } from '../../src/config/settings.ts';
import { EndpointClient } from '../../src/endpoint/client.ts';
import { OpenAiEmbedder } from '../../src/endpoint/openai-embedder.ts';
import { tokenCountUpperBound } from '../../src/endpoint/token-budget.ts';
import { forget } from '../../src/features/forget/index.ts';
import type { SettingsInput } from '../../src/index.ts';
import {
  errorReply,
  type MockReply,
  type MockRequest,
  mockEndpoint,
  vectorsReply,
  wordCounts,
} from '../support/mock-endpoint.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession, startSession } from '../support/scoring.ts';

const secret = `ghp_${'q7Zk2Rv9Xw4Tb8Nc3Lm6'.repeat(2).slice(0, 36)}`;
const usingEndpoint = (base_url: string, more: SettingsInput = {}) => ({
  settings: { embedder: 'openai' as const, base_url, ...more },
});
const correctedSession = (name: string) => goodSession(name).user(`no, I meant the total of ${name}`).say('Changed.');
const cachedVectors = (sandbox: Sandbox) =>
  new Sqlite(sandbox.path('data/cache.db'))
    .prepare("SELECT count(*) FROM vectors WHERE embedder LIKE 'openai%'")
    .pluck()
    .get();

function embedderAt(base_url: string, more: SettingsInput = {}, env = {}) {
  const sandbox = new Sandbox();
  return new OpenAiEmbedder(loadSettings({ base_url, ...more }, sandbox.env, sandbox.folder), env, () => null);
}

describe('scoring with --embedder openai', () => {
  it('sends each text once, in batches, and nothing on a second run', async () => {
    const [sandbox, mock] = [new Sandbox(), await mockEndpoint()];
    sandbox.write('a.jsonl', correctedSession('a'));
    const args = ['score', 'a.jsonl', '--json', '--embedder', 'openai', '--base-url', mock.url];
    const first = await sandbox.obs([...args, '--embedding-model', 'small'], { env: { OPENAI_API_KEY: 'sesame' } });
    expect([first.status, first.stderr]).toEqual([0, '']);
    expect(JSON.parse(first.stdout).sessions[0]).toMatchObject({
      scorer: { embedder: 'openai:small' },
      task_metrics: [{ pushback_count: 1 }],
    });
    for (const { path, authorization, body } of mock.requests) {
      expect([path, authorization, body.model]).toEqual(['/v1/embeddings', 'Bearer sesame', 'small']);
      expect([body.encoding_format, body.input.length <= 64]).toEqual(['float', true]);
    }
    expect(new Set(mock.texts()).size).toBe(mock.texts().length);

    const sent = mock.requests.length;
    expect(await sandbox.obs([...args, '--embedding-model', 'small'])).toEqual(first);
    expect(mock.requests.length).toBe(sent);
    await sandbox.obs([...args, '--embedding-model', 'large']);
    expect(mock.requests.length).toBe(2 * sent);
  });

  it('redacts everything it sends, even when truncation would split a secret', async () => {
    const [sandbox, mock] = [new Sandbox(), await mockEndpoint()];
    const log = startSession(`${'deploy the cart '.repeat(61)}${secret}`)
      .bash(`${'x'.repeat(60)} ${secret}`)
      .say(`${'The cart is live. '.repeat(32)}${secret} ${'Bye. '.repeat(300)}`)
      .user(`no, use ${secret}`)
      .say('Changed.');
    await sandbox.score([sandbox.write('a.jsonl', log)], usingEndpoint(mock.url));
    expect(mock.texts()).toContain('no, use [redacted]');
    expect(mock.texts().join()).not.toContain(secret.slice(0, 8));
  });

  it('gives about the same similarity for a model whose cosines are all high', async () => {
    const similarityWith = async (vectorOf: (text: string) => number[]) => {
      const [sandbox, mock] = [new Sandbox(), await mockEndpoint((request) => vectorsReply(request, vectorOf))];
      const { sessions } = await sandbox.score([sandbox.write('a.jsonl', goodSession('a'))], usingEndpoint(mock.url));
      return sessions[0].task_metrics[0].semantic_similarity ?? 0;
    };
    const highCosineVector = (text: string) => [3 * Math.hypot(...wordCounts(text)), ...wordCounts(text)];
    const plain = await similarityWith(wordCounts);
    expect(plain).toBeGreaterThan(0.5);
    expect(await similarityWith(highCosineVector)).toBeCloseTo(plain, 2);
  });

  it('rejects a model that returns the same vector for every text', async () => {
    const [sandbox, mock] = [new Sandbox(), await mockEndpoint((request) => vectorsReply(request, () => [1, 2]))];
    await expect(sandbox.score([sandbox.write('a.jsonl', goodSession('a'))], usingEndpoint(mock.url))).rejects.toThrow(
      'rates unrelated texts as similar as related ones',
    );
  });

  it('stops with a one-line error when the endpoint fails, keeps finished work, and resumes on the next run', async () => {
    const sandbox = new Sandbox();
    const mock = await mockEndpoint((request) =>
      request.body.input.includes('no, I meant the total of b') ? errorReply(429, 'Slow down') : vectorsReply(request),
    );
    for (const name of ['a', 'b']) sandbox.write(`logs/${name}.jsonl`, correctedSession(name));
    const args = ['score', 'logs', '--embedder', 'openai', '--base-url', mock.url];
    const { status, stderr } = await sandbox.obs(args);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^obs: http[^\n]*rate limit[^\n]*Slow down[^\n]*\n$/)]);
    expect(sandbox.list()).toHaveLength(1);

    mock.answer = vectorsReply;
    mock.requests.length = 0;
    expect((await sandbox.obs(args)).status).toBe(0);
    expect([mock.requests.length, sandbox.list().length]).toEqual([1, 2]);
  });

  it('rejects and does not cache vectors whose length differs from earlier runs', async () => {
    const [sandbox, mock] = [new Sandbox(), await mockEndpoint()];
    await sandbox.score([sandbox.write('a.jsonl', correctedSession('a'))], usingEndpoint(mock.url));
    const before = cachedVectors(sandbox);
    mock.answer = (request) => vectorsReply(request, () => [1, 2, 3]);
    await expect(
      sandbox.score([sandbox.write('b.jsonl', correctedSession('b'))], usingEndpoint(mock.url)),
    ).rejects.toThrow('gave a vector of 3 numbers where earlier ones had 128');
    expect(cachedVectors(sandbox)).toBe(before);
  });

  it('stores separate metrics per embedder, and forget removes both along with the cached vectors', async () => {
    const [sandbox, mock] = [new Sandbox(), await mockEndpoint()];
    await sandbox.score([sandbox.write('a.jsonl', correctedSession('a'))]);
    const builtin = await sandbox.report();
    await sandbox.score(['a.jsonl'], usingEndpoint(mock.url));
    expect([sandbox.list().length, await sandbox.report()]).toEqual([2, builtin]);
    expect(await sandbox.report(usingEndpoint(mock.url))).toMatchObject({ total_sessions: 1, notes: [] });

    const before = cachedVectors(sandbox) as number;
    await forget('a.jsonl', sandbox.options);
    // Each of the two turns has a vector for its message and one for the summary of its work.
    expect([sandbox.list(), cachedVectors(sandbox)]).toEqual([[], before - 4]);
  });
});

describe('an embedding request', () => {
  it('contains no empty text, lone surrogate or text over the token budget', async () => {
    const mock = await mockEndpoint();
    const texts = [
      '',
      ' \n',
      'cart \ud83d',
      '😀'.repeat(2001),
      '错'.repeat(9000),
      'word '.repeat(9000),
      '한'.repeat(400),
    ];
    const vectors = await embedderAt(mock.url).embed(texts);
    expect(vectors.map(({ values }) => values.length)).toEqual([0, 0, 128, 128, 128, 128, 128]);
    expect(
      mock.texts().filter((text) => text === '' || /\p{Cs}/u.test(text) || tokenCountUpperBound(text) > 450),
    ).toEqual([]);
  });

  it('matches vectors to texts by index, and normalises them', async () => {
    const mock = await mockEndpoint((request) => vectorsReply(request, (text) => (text === 'x' ? [2, 0] : [0, 5])));
    const vectors = await embedderAt(mock.url).embed(['x', 'y']);
    expect(vectors.map(({ values }) => [...values])).toEqual([
      [1, 0],
      [0, 1],
    ]);
  });

  it('is retried after a temporary error', async () => {
    const faults = [errorReply(500, 'Oops'), errorReply(429, 'Slow down')];
    const mock = await mockEndpoint((request) => faults.shift() ?? vectorsReply(request));
    expect([(await embedderAt(mock.url).embed(['x'])).length, mock.requests.length]).toEqual([1, 3]);
  });

  const replyWithVector = (vector: unknown) => (request: MockRequest) => vectorsReply(request, () => vector);
  it.each<[string, (request: MockRequest) => MockReply, number]>([
    ['gave a zero vector', replyWithVector([0, 0]), 1],
    ['gave a zero vector', replyWithVector([]), 1],
    ['not all finite numbers', replyWithVector([1, null]), 1],
    ['not all finite numbers', replyWithVector(['1', '2']), 1],
    ['gave no list of numbers', replyWithVector('AACAPw=='), 1],
    ['where earlier ones had 1', (request) => vectorsReply(request, (text) => Array(text.length).fill(1)), 1],
    ['gave 0 vectors for 2 texts', () => ({ body: { data: [] } }), 1],
    ['not an OpenAI-compatible reply', () => ({ body: '<html>' }), 1],
    ['OPENAI_API_KEY was refused (HTTP 401 Bad key [key])', () => errorReply(401, 'Bad key sesame'), 1],
    ['a base URL usually ends in /v1', () => errorReply(404, 'No route'), 1],
    ['HTTP 500 out of memory', () => errorReply(500, 'out of\n\u001b[31mmemory'), 4],
    ['rate limit or quota', () => ({ status: 429, headers: { 'retry-after': '3600' }, body: {} }), 1],
    ['HTTP 307', () => ({ status: 307, headers: { location: '/elsewhere' }, body: {} }), 1],
  ])('fails with "%s"', async (cause, answer, tries) => {
    const mock = await mockEndpoint(answer);
    await expect(embedderAt(mock.url, {}, { OPENAI_API_KEY: 'sesame' }).embed(['x', 'yy'])).rejects.toThrow(cause);
    expect(mock.requests).toHaveLength(tries);
  });

  it('gives clear errors for a timeout and for a refused connection', async () => {
    const [silent, dead] = [await mockEndpoint(() => 'hang'), await mockEndpoint()];
    dead.close();
    await Promise.all([
      expect(embedderAt(silent.url, { timeout_seconds: 0.05 }).embed(['x'])).rejects.toThrow('timed out after 0.05 s'),
      expect(embedderAt(dead.url).embed(['x'])).rejects.toThrow(`${dead.url}: cannot connect: connection refused`),
    ]);
  });

  it('is not sent when a required API key is missing', () => {
    const { env, folder } = new Sandbox();
    expect(() => new EndpointClient(loadSettings({}, env, folder).base_url, 1, {}).validateSettings()).toThrow(
      'OPENAI_API_KEY is not set',
    );
  });
});
