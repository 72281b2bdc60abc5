import { expect, it } from 'vitest';
import { type SimilarOptions, similarTasks } from '../../../src/index.ts';
import { ClaudeLog, toJsonLines } from '../../support/claude-log.ts';
import { daysFromNow, saveLog } from '../../support/corrections.ts';
import { mockEndpoint } from '../../support/mock-endpoint.ts';
import { Sandbox } from '../../support/sandbox.ts';

function setUp() {
  const sandbox = new Sandbox();
  const log = (name: string, request: string) => new ClaudeLog(name, daysFromNow(-3)).user(request);
  const good = log('good', 'Add pagination to the orders endpoint')
    .read('orders.ts')
    .edit('orders.ts')
    .test(true)
    .say('The orders endpoint has pagination now.');
  const poor = log('poor', 'Add pagination to the users endpoint')
    .read('users.ts')
    .edit('users.ts')
    .say('Done.')
    .user('No, that is wrong. It still does not work.')
    .say('Sorry.');
  const other = log('other', 'Change the colour of the footer')
    .read('footer.css')
    .edit('footer.css')
    .test(true)
    .say('The footer has its new colour.');
  for (const each of [good, poor, other]) saveLog(sandbox, each);
  return {
    sandbox,
    good,
    poor,
    similar: (query: string, options: SimilarOptions = {}) => similarTasks(query, { ...sandbox.options, ...options }),
  };
}

it('finds similar tasks that went well, and shows the steps of the best one', async () => {
  const { sandbox, good, similar } = setUp();
  const result = await similar('can you add pagination to the products endpoint please');
  expect(result).toMatchObject({
    min_fitness: 0.75,
    min_similarity: 0.7,
    total_similar: 2,
    matches: [{ session_id: good.sessionId }],
  });
  expect(result.best?.stages.map(({ move }) => move)).toEqual(['look', 'edit', 'check']);
  expect((await sandbox.obs(['similar', 'pagination for an endpoint'])).stdout).toMatch(
    /How the best was done.*step 3 +check +npm test/s,
  );
});

it('says which threshold excluded every match', async () => {
  const { sandbox, similar } = setUp();
  expect((await sandbox.obs(['similar', 'rotate the signing keys'])).stdout).toContain('--min-similarity');
  expect((await sandbox.obs(['similar', 'add pagination', '--min-fitness', '0.99'])).stdout).toContain('--min-fitness');
  expect((await similar('rotate the signing keys', { minSimilarity: 0 })).total_similar).toBe(3);
  expect((await similar('add pagination', { settings: { profile: 'reference' } })).min_fitness).toBe(0.85);
  await expect(similar('yes please')).rejects.toThrow('too little to compare');
});

it('shows where a poor task diverged from a good one, also without text', async () => {
  const { poor, similar } = setUp();
  expect((await similar(poor.sessionId.slice(0, 8))).divergence).toMatchObject({
    poor: null,
    good: { step: 3, move: 'check' },
    advice: 'Have the agent run the checks (npm test) before it stops.',
  });
  const bare = await similar(poor.sessionId, { text: false });
  expect(bare.divergence?.good?.move).toBe('check');
  expect(JSON.stringify(bare)).not.toMatch(/pagination|npm|users/);
  await expect(similar(poor.sessionId, { task: 5 })).rejects.toThrow('has 1 task');
});

it('compares tasks across agents with different tool names', async () => {
  const { sandbox, similar } = setUp();
  const call = (id: string, name: string, input: object) => [
    { role: 'assistant', tool_calls: [{ id, function: { name, arguments: JSON.stringify(input) } }] },
    { role: 'tool', tool_call_id: id, content: 'ok' },
  ];
  const path = sandbox.write(
    'other-agent.jsonl',
    toJsonLines([
      { role: 'user', content: 'Add pagination to the invoices endpoint' },
      ...call('1', 'bash', { command: 'sed -n 1,80p invoices.ts' }),
      ...call('2', 'write_file', { path: 'invoices.ts', content: 'x' }),
      ...call('3', 'bash', { command: 'git commit -am paging' }),
      { role: 'assistant', content: 'Committed.' },
    ]),
  );
  expect((await similar(path)).divergence).toMatchObject({
    shared_stages: 2,
    poor: { step: 3, line: 6, program: 'git' },
    good: { move: 'check' },
  });
});

it('works with an endpoint embedder', async () => {
  const { good, similar } = setUp();
  const settings = { embedder: 'openai', base_url: (await mockEndpoint()).url } as const;
  const { matches } = await similar('Add pagination to the orders endpoint', { settings, minFitness: 0 });
  expect(matches[0].session_id).toBe(good.sessionId);
});
