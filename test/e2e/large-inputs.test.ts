import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { seededRandom } from '../../src/base/random.ts';
import { assignVentTopics } from '../../src/features/failures/compute/vent-topics.ts';
import { insertRules } from '../../src/features/suggest/compute/insert-rules.ts';
import { RulesIndex } from '../../src/features/suggest/compute/related-rules.ts';
import { insertRule, parseRulesLines } from '../../src/features/suggest/compute/rules-text.ts';
import { RULES_FILE_SECTIONS } from '../../src/lessons/kinds.ts';
import type { FailureEntry } from '../../src/lessons/records.ts';
import { passesPermutationTest } from '../../src/statistics/permutation-test.ts';
import { firstTaskOf, startSession } from '../support/scoring.ts';

/** A unique made-up word for each number. */
function word(number: number): string {
  return [...String(number).padStart(5, '0')].map((digit) => `${'bdfgklmnpr'[Number(digit)]}o`).join('');
}

const arrayOf = <Item>(count: number, make: (at: number) => Item) => Array.from({ length: count }, (_, at) => make(at));

describe('a permutation test at a very small significance level', () => {
  const sumOfFirst = (count: number) => (order: Float64Array) => order.subarray(0, count).reduce((a, b) => a + b, 0);
  const descending = (count: number) => arrayOf(count, (at) => -at);

  it('agrees with the exact probability of 1 in 2,704,156 for the top half of 24 values', () => {
    const beatsAt = (alpha: number) => passesPermutationTest(descending(24), sumOfFirst(12), alpha);
    expect([1e-5, 1.5e-6, 2e-7, 1e-8].map(beatsAt)).toEqual([true, true, false, false]);
  });

  it('does not mistake tied values for a significant result', () => {
    const ones = arrayOf(40, (at) => Number(at < 14));
    expect(passesPermutationTest(ones, sumOfFirst(9), 1e-6)).toBe(false);
    expect(passesPermutationTest(ones, sumOfFirst(14), 1e-6)).toBe(true);
  });

  it('does less than twice the work at a level 100 times smaller', () => {
    const workAt = (alpha: number) => {
      let calls = 0;
      const counted = (order: Float64Array) => {
        calls++;
        return sumOfFirst(20)(order);
      };
      expect(passesPermutationTest(descending(40), counted, alpha)).toBe(true);
      return calls;
    };
    expect(workAt(1e-7)).toBeLessThan(2 * workAt(1e-5));
  });
});

describe('a 2,000-line shell script', () => {
  const script = (line: (name: string) => string) => arrayOf(2000, (at) => line(word(at))).join('\n');

  it('still yields the corrected command', async () => {
    const log = startSession()
      .bash(`${script((name) => `ls ${name}`)}\npython build.py`, 'bash: python: command not found', { failed: true })
      .bash(`${script((name) => `du ${name}`)}\npython3 build.py`);
    expect((await firstTaskOf(log.say('Done.'))).lesson_facts.corrected_commands).toMatchObject([
      { failed: 'python', worked: 'python3' },
    ]);
  });

  it('still yields the result of its tests', async () => {
    const tests = script((name) => `echo ${name} && pytest ${name}.py`);
    const log = startSession().edit('src/a.py').bash(tests, '1 failed in 0.1s', { failed: true });
    expect((await firstTaskOf(log.say('Done.'))).outcome_reason).toBe('check_failed');
  });
});

it('groups two similar vents with 3,000 unrelated vents between them', () => {
  const unrelated = arrayOf(3000, (at) => `the build ${word(at)} ${word(at + 10_000)} ${word(at + 20_000)}`);
  const vents = ['the build hangs on the webpack cache', ...unrelated, 'webpack cache makes the build hang'].map(
    (text): Pick<FailureEntry, 'source' | 'text' | 'topic'> => ({ source: 'vent', text, topic: null }),
  );
  assignVentTopics(vents, (each) => (each === 'build' ? 2 : 7));
  expect(vents.at(-1).topic.key).toBe(vents[0].topic.key);
  expect(new Set(vents.map(({ topic }) => topic.key)).size).toBe(3001);
});

describe('a 1,000-line rules file', () => {
  const lines = arrayOf(1000, (at) => `- Always run ${word(at)} before you commit.`);
  const file = [...lines, '- Use yarn, not pnpm.'].join('\n');

  it('finds a duplicate rule and a conflicting rule at the end of the file', () => {
    const index = new RulesIndex(parseRulesLines(file), (each) => (/run|commit/.test(each) ? 2 : 7));
    expect(index.findRelatedRules(`Always run ${word(999)} before you commit.`, undefined)[0]).toMatchObject({
      line: 1000,
      relation: 'same',
    });
    expect(index.findRelatedRules('Use pnpm, not yarn.', undefined)).toMatchObject([
      { line: 1001, relation: 'conflict' },
    ]);
  });

  it('is indexed once, not once per rule', () => {
    let lookups = 0;
    const index = new RulesIndex(parseRulesLines(file), () => Math.min(7, ++lookups + 7));
    const forFile = lookups;
    for (let at = 0; at < 100; at++) index.findRelatedRules(`Never commit ${word(at)}.`, undefined);
    expect(lookups - forFile).toBeLessThan(forFile);
  });

  it('gives the same result whether rules are inserted together or one at a time', () => {
    const line = fc.constantFrom(
      ...['# Git notes', '## Testing', '## Rules', '## Style and commands', 'Workflow', '---', '', 'Some prose.'],
      ...['- An item.', '* Another.', '  Its next line.', '1. A step.', '```', '<!-- a comment -->'],
    );
    const sections = fc.array(fc.constantFrom(...RULES_FILE_SECTIONS), { maxLength: 12 });
    const random = seededRandom(1);
    fc.assert(
      fc.property(fc.array(line, { maxLength: 12 }), sections, (text, wanted) => {
        const original = text.join(random() < 0.5 ? '\n' : '\r\n');
        const rules = wanted.map((section, at) => ({ rule: `Règle ${at}.`, section }));
        let content = original;
        const insertions = rules.map((suggestion) => {
          const added = insertRule(content, suggestion.rule, suggestion.section);
          content = added.content;
          return { suggestion, inserted: added.inserted };
        });
        const result = insertRules(original, rules);
        expect([result.content.toString(), result.insertions]).toEqual([content.toString(), insertions]);
      }),
      { seed: 1, numRuns: 1000 },
    );
  });
});

it('scores a message with more lines than a function can take as arguments', async () => {
  const log = startSession(`Fix these:\n${'0 error\n'.repeat(250_000)}`).say('Done.');
  expect((await firstTaskOf(log)).user_intent).toMatch(/^Fix these: 0 error/);
});
