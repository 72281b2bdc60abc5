import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { loadReceipt } from '../../src/features/receipt/index.ts';
import { searchSessions } from '../../src/index.ts';
import { pickErrorLines } from '../../src/tasks/error-lines.ts';
import type { ClaudeLog } from '../support/claude-log.ts';
import { fillWithFakeSecrets } from '../support/fake-secrets.ts';
import { Machine } from '../support/machine.ts';
import { startSession } from '../support/scoring.ts';
import { SECRETS } from '../support/secret-forms.ts';

const FILLER = 'Please keep the wording of the page as it is. '.repeat(30);

/** The texts of a session, as they are shown once its transcript is gone. */
async function keptTextOf(log: ClaudeLog) {
  const machine = new Machine();
  rmSync((await machine.score([machine.write('a.jsonl', log)])).sessions[0].source);
  const { tasks } = await loadReceipt(log.sessionId, machine.options);
  const textsOf = (type: string) =>
    tasks.flatMap(({ conversation }) => conversation.flatMap((entry) => (entry.type === type ? entry.text : [])));
  const errors = tasks.flatMap(({ execution_trace }) => execution_trace.flatMap(({ error }) => error ?? []));
  return { messages: textsOf('message'), replies: textsOf('reply'), errors };
}

/** Each of these words is in one place that only the conversation keeps. */
const WORDS = ['aardvark', 'badger', 'capybara'];
const withWords = () =>
  startSession(`${FILLER} The page is about an aardvark.`)
    .bash('make page', 'error: no badger found', { failed: true })
    .say('I drew a capybara.');
const wordsIn = (machine: Machine, folder: string) =>
  WORDS.filter((word) => machine.filesContaining(folder, word).length > 0);

describe('the record', () => {
  it('keeps a long message whole, with its line breaks and indentation', async () => {
    const message = `${FILLER.trim()}\n\n  - first\n  - second\n${FILLER.repeat(20).trim()}`;
    expect((await keptTextOf(startSession(message).say('Done.'))).messages).toEqual([message]);
  });

  it('shortens a pasted log, and keeps the words before and after it', async () => {
    const log = Array.from({ length: 900 }, (_, at) => `2026-03-02T10:00:00Z ERROR worker[${at}] at /srv/a.js:${at}:1`);
    const { messages } = await keptTextOf(startSession(`It crashes:\n${log.join('\n')}\nWhy is that?`).say('Hm.'));
    expect(messages[0]).toMatch(
      /^It crashes:\n.*worker\[0\].*\[… [\d,]+ characters left out\].*\[899\].*\nWhy is that\?$/s,
    );
    expect(messages[0].length).toBeLessThan(4200);
  });

  it('keeps the start and the end of a message or a reply that is past its limit', async () => {
    const text = `Start here. ${FILLER.repeat(50)}End here.`;
    const { messages, replies } = await keptTextOf(startSession(text).say(text));
    expect([messages[0], replies[0]].map(({ length }) => Math.round(length / 1000))).toEqual([50, 4]);
    for (const kept of [messages[0], replies[0]]) expect(kept).toMatch(/^Start here\..*left out.*End here\.$/s);
  });

  it("keeps each turn's last reply, and the output of failed steps alone", async () => {
    const log = startSession().bash('ls', 'cart.ts', { say: 'Looking.' }).edit('a.ts', 'a', 'b', { failed: true });
    expect(await keptTextOf(log.say('It did not apply.').user('Try again').say('It applied.'))).toMatchObject({
      replies: ['It did not apply.', 'It applied.'],
      errors: ['String to replace not found in file.'],
    });
  });

  it.each(Object.entries(SECRETS))('holds no secret from %s in a message, reply or error', async (_, templates) => {
    const filled = templates.map((template) => fillWithFakeSecrets(template, 1));
    const log = startSession();
    for (const { text } of filled)
      log.say('Go on.').user(`${FILLER}\n${text}`).bash('make', text, { failed: true }).say(text);
    const kept = JSON.stringify(await keptTextOf(log));
    const secrets = filled.flatMap(
      ({ text, redacted }) => text.match(/\w{8,}/g)?.filter((word) => !redacted.includes(word)) ?? [],
    );
    const harmless = filled.map(({ redacted }) => redacted).join();
    expect(secrets).not.toEqual([]);
    expect(secrets.filter((secret) => kept.includes(secret) && !harmless.includes(secret))).toEqual([]);
  });

  it('is left out of shared metrics, and is erased by forget, also from the search index', async () => {
    const machine = new Machine();
    machine.saveLog(withWords());
    await machine.score([], { out: 'shared' });
    expect([wordsIn(machine, 'data/metrics'), wordsIn(machine, 'shared')]).toEqual([WORDS, []]);
    expect((await searchSessions('badger', machine.options)).matches).toHaveLength(1);
    await machine.obs(['forget', withWords().sessionId]);
    expect([wordsIn(machine, 'data'), (await searchSessions('badger', machine.options)).matches]).toEqual([[], []]);
  });

  it('holds only excerpts under keep_text, and a receipt then takes the rest from the transcript', async () => {
    const machine = new Machine();
    machine.saveLog(withWords());
    await machine.score([]);
    machine.write('data/obs.config.json', '{"keep_text": "excerpts"}');
    await machine.score([]);
    expect(wordsIn(machine, 'data')).toEqual([]);
    const { stdout } = await machine.obs(['receipt', withWords().sessionId]);
    expect(WORDS.filter((word) => stdout.includes(word))).toEqual(WORDS);
  });
});

describe("a failed step's lines", () => {
  const passing = Array.from({ length: 30 }, (_, at) => `✓ reports an error for case ${at}`);

  it('are the failure, its reason and the summary, and not the tests that passed', () => {
    const output = [
      ...passing,
      '✗ rounds the total',
      '10.01 is not 10',
      ...passing.map((line) => `${line}b`),
      '1 failed',
    ];
    expect(pickErrorLines(output.join('\n'))).toEqual(['✗ rounds the total', '10.01 is not 10', '1 failed']);
  });

  it('are the first and the last ones if none names an error', () => {
    const lines = Array.from({ length: 20 }, (_, at) => `step ${at}`);
    expect(pickErrorLines(lines.join('\n'))).toEqual([lines[0], ...lines.slice(-7)]);
  });
});
