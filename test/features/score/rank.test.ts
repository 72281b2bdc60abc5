import { expect, it } from 'vitest';
import { describeRank, rankFitness } from '../../../src/analysis/fitness-rank.ts';
import { targetComparisonText } from '../../../src/render/scorecard.ts';

const SPREAD = Array.from({ length: 20 }, (_, at) => at / 20);

it.each([
  [0.02, SPREAD, 'among your worst'],
  [0.22, SPREAD, 'below your usual'],
  [0.62, SPREAD, 'about usual for you'],
  [0.92, SPREAD, 'among your best'],
  [0.8, Array(20).fill(0.8), 'about usual for you'],
  [0.8, [0.1, 0.2], null],
])('describes the rank of %s', (fitness, others, words) => {
  expect(describeRank(fitness, rankFitness(fitness, others))).toBe(words);
});

it('names a target only if it is not the default', () => {
  expect([targetComparisonText(0.5, 0.75), targetComparisonText(0.5, 0.6)]).toEqual(['', 'below the target of 0.60']);
});
