import Sqlite from 'better-sqlite3';
import fc from 'fast-check';
import { describe, expect, it, vi } from 'vitest';
import { groupBy } from '../../src/base/group.ts';
import { cosine } from '../../src/embedding/embedder.ts';
import type { SettingsInput } from '../../src/index.ts';
import { splitTypedAndPasted } from '../../src/signals/message-parts.ts';
import { computeModelScores, decodeModel, encodeModel, quantiseModel } from '../../src/signals/model.ts';
import { OUTPUT_COUNT } from '../../src/signals/regression.ts';
import { openCache } from '../../src/store/cache-database.ts';
import { cachedEmbedder } from '../../src/store/vector-cache.ts';
import { EXEMPLAR_FOLDER, readExemplars } from '../../src/workspace/model-files.ts';
import { syntheticMessages } from '../evaluation/synthetic-messages.ts';
import { Sandbox } from '../support/sandbox.ts';
import { engineFor } from '../support/scoring.ts';

async function classify(text: string, settings: SettingsInput = {}, first = false) {
  const { classifier } = await engineFor(settings).modelsFor();
  return (await classifier.classify([{ text, first, previousReply: 'I made the change.' }]))[0];
}

describe('the classifier', () => {
  it.each([
    ['STILL broken, I have told you three times now!!', 'frustration'],
    ['the page crashes with an error after your change', 'failure'],
    ['no, I meant the other config file', 'correction'],
    ['perfect, thanks', 'positive'],
    ['add a settings page with a dark mode toggle', 'directive'],
    ['what does this function do?', 'neutral'],
  ])('classifies %j as %s', async (text, signal) => {
    const verdict = await classify(text);
    expect(verdict.signal).toBe(signal);
    expect(verdict.confidence).toBe(verdict.probabilities[verdict.signal]);
    expect(Object.values(verdict.probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
  });

  it.each([
    ['no problem, go ahead', 'directive'],
    ["add a cache, and don't touch the tests", 'directive'],
    ['还是不行，一样的错误', 'frustration'],
    ['sigue sin funcionar, el mismo error', 'frustration'],
    ['danke, das funktioniert jetzt', 'positive'],
  ])('is not misled by the wording or the language of %j', async (text, signal) => {
    expect((await classify(text)).signal).toBe(signal);
  });

  it('classifies a message the same alone and in a batch of hundreds', async () => {
    const { classifier } = await engineFor().modelsFor();
    const messages = readExemplars(EXEMPLAR_FOLDER)
      .slice(0, 450)
      .map(({ text }) => ({ text, first: false, previousReply: 'Done.' }));
    const together = await classifier.classify(messages);
    for (const at of [0, 199, 200, 449]) expect(await classifier.classify([messages[at]])).toEqual([together[at]]);
  });

  it('ignores colour codes', async () => {
    expect(await classify('\u001b[31mstill\u001b[0m wrong')).toEqual(await classify('still wrong'));
  });

  it('gives probabilities that sum to 1 for any text', async () => {
    const { classifier } = await engineFor().modelsFor();
    const anyText = fc.oneof(fc.string({ unit: 'binary' }), fc.constantFrom('', '```', '\ud83d', 'a '.repeat(50_000)));
    await fc.assert(
      fc.asyncProperty(anyText, anyText, async (text, previousReply) => {
        const [{ probabilities }] = await classifier.classify([{ text, first: false, previousReply }]);
        expect(Object.values(probabilities).reduce((a, b) => a + b)).toBeCloseTo(1, 9);
      }),
      { seed: 4, numRuns: 60 },
    );
  });

  it('starts a task at a first message or a new request, but not at a plain "yes"', async () => {
    expect((await classify('yes', {}, true)).opens).toBe(true);
    expect((await classify('commit and push')).opens).toBe(true);
    expect((await classify('yes')).opens).toBe(false);
  });

  it('applies a custom exemplar to that text and its paraphrases only', async () => {
    const taught = { exemplars: { frustration: ['time to feed the llamas then'] } };
    expect((await classify('time to feed the llamas then')).signal).not.toBe('frustration');
    expect((await classify('time to feed the llamas then', taught)).signal).toBe('frustration');
    expect((await classify('ok, time to feed the llamas', taught)).signal).toBe('frustration');
    expect((await classify('add a feed of recent orders', taught)).signal).toBe('directive');
  });

  it('lets a custom exemplar override a built-in one', async () => {
    const { text } = readExemplars(EXEMPLAR_FOLDER)[0];
    expect((await classify(text, { exemplars: { neutral: [text] } })).signal).toBe('neutral');
    const exemplars = await engineFor({ exemplars: { neutral: [text] } }).builtin.index();
    expect(exemplars.nearestTo(text)).toEqual({ text, signal: 'neutral', similarity: 1 });
    expect(exemplars.nearestTo('...')).toBeNull();
  });

  it('counts a message under the reference profile only if it is near a centroid', async () => {
    expect(await classify('still not working, same error again', { profile: 'reference' })).toMatchObject({
      signal: 'frustration',
      counts: true,
    });
    expect(await classify('zxqv', { profile: 'reference' })).toMatchObject({ signal: 'neutral', counts: false });
  });
});

describe("the user's own words", () => {
  it.each([
    ['a fenced block', 'add this route\n```\nthrow new Error("wrong")\n```', 'add this route'],
    ['a stack trace', 'have a look\nTypeError: wrong type\n    at total (cart.js:3:9)', 'have a look'],
    ['a path and a link', 'open src/wrong.ts and https://example.com/wrong', 'open xcode and xlink'],
  ])('exclude %s', (_, message, words) => {
    expect(splitTypedAndPasted(message).sentences.flat().join(' ')).toBe(words);
  });
});

it('every synthetic conversation file has all six signals', () => {
  const files = groupBy(syntheticMessages(), ({ source }) => source);
  expect([...files.values()].map((file) => new Set(file.map(({ signal }) => signal)).size)).toEqual(Array(16).fill(6));
});

describe('the built-in embedder', () => {
  it('gives unit vectors that are closer for related texts, and a zero vector for empty text', async () => {
    const [a, b, c, empty] = await engineFor().builtin.embedder.embed([
      'round the cart total',
      'Rounding cart totals',
      '部署失败',
      '',
    ]);
    expect(cosine(a, a)).toBeCloseTo(1, 5);
    expect(cosine(a, b)).toBeGreaterThan(0.3);
    expect([cosine(a, c), cosine(a, empty)]).toEqual([0, 0]);
  });

  it('embeds each text only once when cached', async () => {
    const { embedder } = engineFor().builtin;
    const embed = vi.fn((texts: string[]) => embedder.embed(texts));
    const cached = cachedEmbedder({ ...embedder, embed }, openCache(new Sandbox().folder, false));
    const [first] = await cached.embed(['one']);
    expect((await cached.embed(['two', 'one']))[1]).toEqual(first);
    expect(embed.mock.calls).toEqual([[['one']], [['two']]]);
  });
});

describe('obs signals classify', () => {
  it('prints one result per input line, even for an invalid line, and caches the exemplar vectors', async () => {
    const sandbox = new Sandbox();
    const input =
      '\ufeff{"text":"perfect,\u2028thanks"}\r\n\n{"txt":1}\n{"text":"yes","first":true,"previous_reply":null}';
    const { status, stdout, stderr } = await sandbox.obs(['signals', 'classify', '--json'], { input });
    expect(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
    ).toEqual([
      { signal: 'positive', confidence: expect.any(Number), role: 'none', opens: false },
      { signal: null, confidence: null, role: null, opens: null },
      { signal: 'directive', confidence: expect.any(Number), role: 'none', opens: true },
    ]);
    expect([status, stderr]).toEqual([2, expect.stringMatching(/^obs: stdin, line 3: "text"[^\n]*\n$/)]);
    const cached = new Sqlite(sandbox.path('data/cache.db')).prepare('SELECT count(*) FROM vectors').pluck().get();
    expect(cached).toBe(new Set(readExemplars(EXEMPLAR_FOLDER).map(({ text }) => text)).size);
  });

  it('shows the nearest exemplar in text output', async () => {
    expect((await new Sandbox().obs(['signals', 'classify', 'perfect, thanks'])).stdout).toMatch(
      /positive, confidence [01]\.\d\d.*\n {2}nearest example \(positive/,
    );
  });
});

it("a model's weights survive encoding and decoding, and all-zero features are omitted", () => {
  const tuning = {
    temperature: 1,
    pushbackCut: 0.5,
    frustrationCut: 0.5,
    positiveCut: 0.5,
    roleCuts: { review: 0.5, standing: 0.5, 'wrap-up': 0.5 },
    opensCut: 0.5,
    centroidCut: 0.7,
  };
  const rowOf = (weight: number) => Array.from({ length: OUTPUT_COUNT }, (_, at) => (weight * (at + 1)) / OUTPUT_COUNT);
  fc.assert(
    fc.property(fc.array(fc.constantFrom(0, 0, 1, -1, 0.25), { minLength: 100, maxLength: 100 }), (some) => {
      const rows = [...some, 1];
      const weights = Float32Array.from(rows.flatMap((weight) => rowOf(weight)));
      const model = decodeModel(Buffer.from(new Uint8Array(encodeModel(quantiseModel(weights, tuning))).buffer));
      expect(model.codes).toHaveLength(rows.filter(Boolean).length * OUTPUT_COUNT);
      const read = rows.map((_, feature) =>
        computeModelScores(model, { indices: [feature], values: [1], opensOnlyFrom: 1 }),
      );
      expect(read).toEqual(rows.map((weight) => rowOf(weight).map((each) => expect.closeTo(each, 1.5))));
    }),
    { seed: 1, numRuns: 20 },
  );
});
