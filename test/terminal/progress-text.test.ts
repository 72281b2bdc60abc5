import { expect, it } from 'vitest';
import { ProgressText } from '../../src/terminal/progress-text.ts';

it.each([
  [10_000, 0.25, 'Scoring: 9 of 10, about 30s left'],
  [10_000, 0.1, 'Scoring: 9 of 10, about 1m30s left'],
  [10_000, 0.999, 'Scoring: 9 of 10, about 1s left'],
  [10_000, 1, 'Scoring: 9 of 10'],
  [10_000, 0, 'Scoring: 9 of 10'],
  [9000, undefined, 'Scoring: 9 of 10, about 1s left'],
  [500, 0.25, 'Scoring: 9 of 10'],
])('after %i ms with %s of the work done, shows "%s"', (elapsedMs, shareDone, text) => {
  const progress = new ProgressText();
  progress.describe(60_000, 0, 10, 'Scoring', 0);
  expect(progress.describe(60_000 + elapsedMs, 9, 10, 'Scoring', shareDone)).toBe(text);
});

it('keeps timing an activity while another runs, and times it anew when it starts again', () => {
  const progress = new ProgressText();
  progress.describe(0, 0, 2, 'Scoring', 0);
  progress.describe(15_000, 0, 5, 'Embedding');
  expect(progress.describe(20_000, 1, 2, 'Scoring', 0.5)).toBe('Scoring: 1 of 2, about 20s left');
  progress.describe(50_000, 0, 2, 'Scoring', 0);
  expect(progress.describe(53_000, 1, 2, 'Scoring', 0.5)).toBe('Scoring: 1 of 2, about 3s left');
});
