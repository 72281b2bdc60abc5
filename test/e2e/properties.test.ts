import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { UserError } from '../../src/base/errors.ts';
import { matchesWildcard } from '../../src/base/wildcard.ts';
import { serialiseMetrics } from '../../src/metrics/file.ts';
import { metricsSchema } from '../../src/metrics/schema.ts';
import { scoreTranscript } from '../../src/scan/score-transcript.ts';
import { discover } from '../../src/sources/discover.ts';
import type { ScoringEngine } from '../../src/workspace/engine.ts';
import { cartFixSession } from '../sources/formats/session-script.ts';
import { WRITERS } from '../sources/formats/writers/index.ts';
import { toJsonLines } from '../support/claude-log.ts';
import { Sandbox } from '../support/sandbox.ts';
import { badSession, engineFor } from '../support/scoring.ts';

const RUNS = 80;

/** Every object key and array index in a JSON value, recursively. */
function slotsOf(value: unknown): [holder: Record<string, unknown>, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key): ReturnType<typeof slotsOf> => [[holder, key], ...slotsOf(holder[key])]);
}

const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom(undefined, -1, 1e300, -1e300, 2 ** 53, 0.5, '', '__proto__', { toString: 1 }),
);

const work = cartFixSession().ask('No, that is wrong').run('rm -r dist', '').interrupt();
const withSubAgent = badSession('a')
  .user('no')
  .step('Task', { prompt: 'x' }, 'agentId: a')
  .call('Bash', {})
  .reject('stop');
const LOGS: [string, unknown[]][] = [
  ['claudeCode with a sub-agent', withSubAgent.records],
  ...WRITERS.map(([name, writer]): [string, unknown[]] => [name, writer.records(work)]),
];

/** Scoring must either throw a `UserError` or give metrics that fit the schema, which keeps scores between 0 and 1. */
async function expectValidMetrics(path: string, engine: ScoringEngine) {
  const { transcripts, problems } = discover([path]);
  for (const { message } of problems) expect(message).toMatch(/transcript|JSON|UTF-8|empty/);
  for (const transcript of transcripts) {
    const metrics = await scoreTranscript(transcript, () => engine).catch((error) => {
      if (!(error instanceof UserError)) throw error;
    });
    if (metrics) expect(metricsSchema.safeParse(JSON.parse(String(serialiseMetrics(metrics)))).error).toBeUndefined();
  }
}

describe.each(LOGS)('a %s log', (_, original) => {
  it('gives valid metrics or a user error when fields have arbitrary values', async () => {
    const [sandbox, engine] = [new Sandbox(), engineFor()];
    const mutations = fc.array(fc.tuple(fc.nat(), oddValue), { minLength: 1, maxLength: 12, size: 'max' });
    await fc.assert(
      fc.asyncProperty(mutations, async (changes) => {
        const records = JSON.parse(JSON.stringify(original));
        const slots = slotsOf(records);
        for (const [at, value] of changes) {
          const [holder, key] = slots[at % slots.length];
          holder[key] = structuredClone(value);
        }
        await expectValidMetrics(sandbox.write('a.jsonl', toJsonLines(records)), engine);
      }),
      { seed: 1, numRuns: RUNS },
    );
  });

  it('gives valid metrics or a user error when records are dropped, repeated, reordered or truncated', async () => {
    const [sandbox, engine] = [new Sandbox(), engineFor()];
    const order = fc.array(fc.constantFrom(...original), { minLength: 1, maxLength: 2 * original.length, size: 'max' });
    await fc.assert(
      fc.asyncProperty(order, fc.nat(), fc.nat(200), async (records, at, length) => {
        const text = toJsonLines([original[0], ...records]);
        const cut = text.slice(0, at % text.length) + text.slice((at % text.length) + length);
        await expectValidMetrics(sandbox.write('a.jsonl', cut), engine);
      }),
      { seed: 1, numRuns: RUNS / 2 },
    );
  });
});

it('wildcard matching agrees with the equivalent regular expression', () => {
  const stringOf = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(stringOf('a', 'b', '*'), stringOf('a', 'b'), (pattern, text) => {
      expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
