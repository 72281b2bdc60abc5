import { mean } from 'simple-statistics';
import { clamp, total } from '../base/numbers.ts';

/** A change has lasted once this many values in a row show it. */
export const MIN_LASTING_VALUES = 5;
const MAX_SHARE_WINSORISED = 1 / 8;
const MIN_SHARE_WITHOUT_SHORT_RUN = 1 / 2;
/** The latest few values are noisy, so a stricter share would often end a change that is still there. */
const MIN_SHARE_IN_LATEST = 1 / 3;

/** Moves the few lowest and highest values in to the next one. They are too few to have lasted, however extreme. */
export function winsorise(values: number[]): number[] {
  const count = Math.min(MIN_LASTING_VALUES - 1, Math.floor(MAX_SHARE_WINSORISED * values.length));
  const sorted = values.toSorted((a, b) => a - b);
  return values.map((value) => clamp(value, sorted[count], sorted.at(-1 - count)));
}

/**
 * Whether most of the difference between the two sides goes away when a short run of values is left out of either.
 * Each side needs `MIN_LASTING_VALUES` values, in order of time.
 */
export function dependsOnShortRun(before: number[], after: number[]): boolean {
  const length = MIN_LASTING_VALUES - 1;
  const meansWithoutEachRun = (values: number[]): number[] => {
    const sum = total(values);
    return values
      .slice(length - 1)
      .map((_, at) => (sum - total(values.slice(at, at + length))) / (values.length - length));
  };
  const [earlier, later] = [mean(before), mean(after)];
  return [
    ...meansWithoutEachRun(before).map((rest) => later - rest),
    ...meansWithoutEachRun(after).map((rest) => rest - earlier),
  ].some((difference) => !(difference / (later - earlier) >= MIN_SHARE_WITHOUT_SHORT_RUN));
}

/** Whether the latest values are back at about the level of `before`. */
export function hasReturnedToEarlierLevel(before: number[], after: number[]): boolean {
  const earlier = mean(before);
  return (mean(after.slice(-MIN_LASTING_VALUES)) - earlier) / (mean(after) - earlier) < MIN_SHARE_IN_LATEST;
}
