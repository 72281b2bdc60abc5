import { describe, expect, it } from 'vitest';
import { loadReceipt } from '../../src/features/receipt/index.ts';
import { listSignals } from '../../src/index.ts';
import { Sandbox } from '../support/sandbox.ts';
import { goodSession } from '../support/scoring.ts';
import { startServer } from '../support/server.ts';

async function withComplaint(flags: string[] = []) {
  const sandbox = new Sandbox();
  const log = goodSession('a').user('No, that is wrong. It still does not work.').edit('src/cart.ts').test(true);
  sandbox.write('logs/a.jsonl', log.say('It is fixed.'));
  await sandbox.score(['logs']);
  const [{ id: message }] = (await listSignals({ ...sandbox.options, until: '2026-03-31' })).messages;
  const { get, url } = await startServer(sandbox, flags);
  const post = (change: object, headers = {}) =>
    get(
      '/page/label',
      { 'content-type': 'application/json', ...headers },
      'POST',
      JSON.stringify({ session: log.sessionId, message, ...change }),
    );
  const receipt = () => loadReceipt(log.sessionId, sandbox.options);
  return { get, post, receipt, origin: new URL(url).origin };
}

describe('a label from the page', () => {
  it('changes the score for the commands too, and can be undone', async () => {
    const { post, receipt, origin } = await withComplaint();
    const before = await receipt();
    expect(await post({ signal: 'neutral' }, { origin })).toMatchObject({ status: 200, body: { also_changed: 0 } });
    expect((await receipt()).session_average_fitness).toBeGreaterThan(before.session_average_fitness);
    await post({ signal: null });
    expect(await receipt()).toEqual(before);
    await post({ boundary: 'opens' });
    expect([before.total_tasks, (await receipt()).total_tasks]).toEqual([1, 2]);
    await post({ boundary: null });
    expect(await receipt()).toEqual(before);
  });

  it('is refused without the token, from another site, or with a bad body', async () => {
    const { get, post, receipt } = await withComplaint();
    const before = await receipt();
    const neutral = { signal: 'neutral' };
    for (const [change, headers, status] of [
      [neutral, { authorization: undefined }, 401],
      [neutral, { origin: 'https://example.com' }, 403],
      [neutral, { origin: 'null' }, 403],
      [neutral, { 'sec-fetch-site': 'cross-site', 'sec-fetch-dest': 'document' }, 403],
      [neutral, { 'sec-fetch-site': 'same-site', 'sec-fetch-dest': 'empty' }, 403],
      [neutral, { 'content-type': 'text/plain' }, 403],
      [neutral, { host: 'example.com' }, 403],
      [{}, {}, 400],
      [{ signal: 'angry' }, {}, 400],
      [{ ...neutral, boundary: 'opens' }, {}, 400],
      [{ ...neutral, session: 'x'.repeat(5000) }, {}, 413],
      [{ ...neutral, message: '0'.repeat(16) }, {}, 404],
      [{ ...neutral, session: 'logs/a.jsonl' }, {}, 404],
      [{ signal: null }, {}, 409],
    ] as const)
      expect([change, headers, (await post(change, headers)).status]).toEqual([change, headers, status]);
    expect((await get('/page/label', { 'content-type': 'application/json' }, 'POST', '{')).status).toBe(400);
    expect((await get('/page/label', {}, 'PUT')).status).toBe(405);
    expect(await receipt()).toEqual(before);
  });

  it.each([
    [['--no-text'], 403],
    [['--profile', 'reference'], 403],
    [['--project', 'blog'], 404],
  ])('is refused by a server that was started with %j', async (flags, status) => {
    const { post, receipt } = await withComplaint(flags);
    const before = await receipt();
    expect([(await post({ signal: 'neutral' })).status, await receipt()]).toEqual([status, before]);
  });
});
