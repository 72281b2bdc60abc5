import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { matchesWildcard } from '../src/base/wildcard.ts';
import { parseMetrics, serialiseMetrics } from '../src/metrics/file.ts';
import { scoreTranscript } from '../src/pipeline/engine.ts';
import { discover } from '../src/sources/discover.ts';
import { toJsonLines } from './support/claude-log.ts';
import { ROOT, Sandbox } from './support/sandbox.ts';
import { badSession, engineFor } from './support/scoring.ts';

/** Every place in a JSON value at which something else could stand. */
function slotsOf(value: unknown): [holder: Record<string, unknown>, key: string][] {
  if (typeof value !== 'object' || value === null) return [];
  const holder = value as Record<string, unknown>;
  return Object.keys(holder).flatMap((key): ReturnType<typeof slotsOf> => [[holder, key], ...slotsOf(holder[key])]);
}

const chatFixture = (shape: string) => readFileSync(join(ROOT, 'fixtures/chat', shape, 'conversation.jsonl'), 'utf8');
const oddValue = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.constantFrom(undefined, -1, 1e300, '', '__proto__', { toString: 1 }),
);

it.each([
  [
    'Claude Code',
    String(badSession('a').user('no').step('Task', { prompt: 'x' }, 'agentId: a').call('Bash', {}).reject('stop')),
  ],
  ['OpenAI', chatFixture('openai')],
  ['Anthropic', chatFixture('anthropic')],
])('a %s log with fields of any other type gives metrics that can be read back', async (_, content) => {
  const sandbox = new Sandbox();
  const engine = await engineFor();
  const mutations = fc.array(fc.tuple(fc.nat(), oddValue), { minLength: 1, maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(mutations, async (changes) => {
      const records = content
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line));
      const slots = slotsOf(records);
      for (const [at, value] of changes) {
        const [holder, key] = slots[at % slots.length];
        holder[key] = structuredClone(value);
      }
      const [transcript] = discover([sandbox.write('a.jsonl', toJsonLines(records))]).transcripts;
      const metrics = await scoreTranscript(transcript, engine);
      if (metrics)
        expect(parseMetrics(String(serialiseMetrics(metrics))).task_metrics).toHaveLength(metrics.task_metrics.length);
    }),
    { seed: 1, numRuns: 300 },
  );
});

it('a wildcard matches as its regular expression would', () => {
  const over = (...letters: string[]) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(over('a', 'b', '*'), over('a', 'b'), (pattern, text) => {
      expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});
