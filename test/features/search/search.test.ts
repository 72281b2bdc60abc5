import { rmSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { type SearchOptions, searchSessions } from '../../../src/index.ts';
import { ClaudeLog, uuidFrom } from '../../support/claude-log.ts';
import { timeOnDay, writeDays } from '../../support/history.ts';
import { Sandbox } from '../../support/sandbox.ts';

const MESSAGES = {
  shadow: 'Restore the shadow branch by tomorrow',
  apart: 'The branch has a shadow on it, so fix the tests',
  phrase: 'Please fix tests in src/cart.ts and pass --force',
  accents: 'Die Straße zum Café ist ÜBERALL falsch',
  japanese: '購物車の合計を直してください',
  thai: 'ช่วยแก้ยอดรวมในตะกร้า',
  korean: '장바구니의 합계를 고쳐 주세요',
  russian: 'Исправь округление в корзине',
  operators: 'Use NEAR or NOT, and never text:raw',
};

/** Each session has one of the messages, after a request that they all share. Their transcripts are gone. */
async function withMessages() {
  const sandbox = new Sandbox();
  const names = Object.keys(MESSAGES);
  for (const [at, name] of names.entries()) {
    const log = new ClaudeLog(name, timeOnDay(at), { cwd: at % 2 ? '/home/dev/blog' : '/home/dev/shop' });
    log.user('Add a coupon field').bash('make', `error: missing target ${name}lib`, { failed: true });
    sandbox.write(`logs/${name}.jsonl`, log.say(`I added it in ${name}form.`).user(MESSAGES[name]).say('Done.'));
  }
  await sandbox.score(['logs']);
  rmSync(sandbox.path('logs'), { recursive: true });
  const search = (words: string, options: SearchOptions = {}) =>
    searchSessions(words, { ...sandbox.options, ...options });
  const find = async (words: string, options: SearchOptions = {}) => [
    ...new Set(
      (await search(words, options)).matches.map(({ session_id }) =>
        names.find((name) => uuidFrom(name) === session_id),
      ),
    ),
  ];
  return { sandbox, search, find };
}

describe('a search', () => {
  it('finds words, prefixes, phrases and ids, in any case and script', async () => {
    const { find } = await withMessages();
    for (const [words, expected] of [
      ['tomorrow', ['shadow']],
      ['TOMORR', ['shadow']],
      ['morrow', []],
      ['shadow branch', ['shadow', 'apart']],
      ['"shadow branch"', ['shadow']],
      ['“fix tests”', ['phrase']],
      ['"tomorr"', []],
      ['"shadow br"*', ['shadow']],
      ['shadow coupon', []],
      ['src/cart.ts', ['phrase']],
      ['--force', ['phrase']],
      ['strasse cafe uberall', ['accents']],
      ['Cafe\u0301', ['accents']],
      ['合計', ['japanese']],
      ['計合', []],
      ['ยอดรวม', ['thai']],
      ['합계', ['korean']],
      ['ОКРУГЛ', ['russian']],
      ['NEAR OR NOT', ['operators']],
      ['text:raw', ['operators']],
      ['claude', []],
      [uuidFrom('thai'), ['thai']],
      [uuidFrom('thai').slice(0, 8), ['thai']],
    ] as const)
      expect([words, await find(words)]).toEqual([words, expected]);
  });

  it('gives the kind, line and context of each match, and a command that shows it', async () => {
    const { sandbox, search } = await withMessages();
    expect((await search('thailib')).matches).toMatchObject([{ kind: 'error', line: 2, task: 1 }]);
    expect((await search('thaiform')).matches).toMatchObject([{ kind: 'reply', line: 4 }]);
    const [match] = (await search('tomorrow')).matches;
    expect(match).toMatchObject({ kind: 'message', line: 5, text: MESSAGES.shadow, date: '2026-03-02' });
    expect((await sandbox.obs(match.command.split(' ').slice(1))).stdout).toContain(MESSAGES.shadow);
    const { stdout } = await sandbox.obs(['search', 'tomorrow']);
    for (const part of [`You, line 5: ${MESSAGES.shadow}`, match.command]) expect(stdout).toContain(part);
  });

  it("takes the reports' filters, and gives the newest first up to the limit", async () => {
    const { find, search } = await withMessages();
    expect(await find('shadow', { project: 'blog' })).toEqual(['apart']);
    expect(await find('coupon', { days: 2, until: '2026-03-04' })).toEqual(['phrase', 'apart']);
    expect(await find('coupon', { agent: 'codex' })).toEqual([]);
    expect(await find('tomorrow', { model: 'sonnet' })).toEqual(['shadow']);
    expect(await find('coupon', { limit: 2 })).toEqual(['operators', 'russian']);
    expect([(await search('coupon', { limit: 8 })).has_more, (await search('coupon', { limit: 9 })).has_more]).toEqual([
      true,
      false,
    ]);
  });

  it('finds an old session that fits the filter behind many newer ones that do not', async () => {
    const sandbox = new Sandbox();
    writeDays(sandbox, 40, (at) => ({ cwd: at === 0 ? '/home/dev/blog' : '/home/dev/shop' }));
    await sandbox.score(['logs']);
    const { matches } = await searchSessions('rounding', { ...sandbox.options, project: 'blog', limit: 1 });
    expect(matches).toMatchObject([{ session_id: uuidFrom('day 0') }]);
  });

  it('takes any text as a query', async () => {
    const { search } = await withMessages();
    const part = fc.oneof(
      fc.constantFrom(...'"*^():-+\\%_\'{}[]\0 ', 'AND', 'NEAR(', 'fix'),
      fc.string({ unit: 'binary' }),
    );
    const queries = fc.sample(fc.array(part, { minLength: 1, maxLength: 6 }), { seed: 1, numRuns: 60 });
    for (const words of queries.map((parts) => parts.join('')).filter((words) => words.trim() !== ''))
      expect(await search(words)).toMatchObject({ query: words, complete: true });
  });

  it('reads new transcripts first, and with --from searches files without storing them', async () => {
    const sandbox = new Sandbox();
    const log = new ClaudeLog('a').user(MESSAGES.shadow).say('Done.');
    sandbox.write('logs/a.jsonl', log);
    const { stdout } = await sandbox.obs(['search', 'tomorrow', '--from', 'logs']);
    expect([/obs receipt \w+ logs$/m.test(stdout), sandbox.list()]).toEqual([true, []]);
    sandbox.write('.claude/projects/shop/a.jsonl', log);
    expect((await searchSessions('tomorrow', sandbox.options)).matches).toHaveLength(1);
  });

  it('with --no-text gives the places and not the words', async () => {
    const { sandbox } = await withMessages();
    const { stdout } = await sandbox.obs(['search', 'tomorrow', '--no-text', '--json']);
    expect(JSON.parse(stdout).matches).toMatchObject([{ line: 5, text: '' }]);
    expect(stdout).not.toMatch(/tomorrow|restore|obs-test-/i);
  });

  it('exits 0 if nothing matches, and 2 for a query that is empty or too long', async () => {
    const { sandbox } = await withMessages();
    expect(await sandbox.obs(['search', 'unicorn'])).toMatchObject({
      status: 0,
      stdout: expect.stringContaining('No '),
    });
    for (const [words, message] of [
      [' ', 'give the words'],
      ['a'.repeat(1001), 'at most 1,000 characters'],
    ])
      expect(await sandbox.obs(['search', words])).toMatchObject({
        status: 2,
        stderr: expect.stringContaining(message),
      });
  });
});
