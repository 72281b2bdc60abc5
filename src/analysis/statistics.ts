import jStat from 'jstat';
import { linearRegression, mean, sampleCorrelation } from 'simple-statistics';
import { total } from '../base/numbers.ts';

export interface Line {
  slope: number;
  rSquared: number;
  /** Two-sided, for a slope of zero. */
  pValue: number;
}

/** The least-squares line through three or more values, one step apart. */
export function fitLine(values: number[]): Line {
  if (values.every((value) => Math.abs(value - (values[0] as number)) < 1e-9))
    return { slope: 0, rSquared: 0, pValue: 1 };
  const rSquared = Math.min(1, sampleCorrelation([...values.keys()], values) ** 2);
  const degrees = values.length - 2;
  const t = Math.sqrt((rSquared * degrees) / (1 - rSquared));
  const { m: slope } = linearRegression([...values.entries()]);
  return { slope, rSquared, pValue: Number.isFinite(t) ? 2 * jStat.studentt.cdf(-t, degrees) : 0 };
}

/** The variance of a mean over tasks, with each session as one draw, since its tasks rise and fall together. */
function clusteredVariance(sessions: number[][]): number {
  const values = sessions.flat();
  const overall = mean(values);
  const squares = total(sessions.map((tasks) => total(tasks.map((value) => value - overall)) ** 2));
  return ((sessions.length / (sessions.length - 1)) * squares) / values.length ** 2;
}

/** The 95% Welch interval of the change in the mean over tasks. Each side is its sessions' lists of task values. */
export function intervalOfChange(before: number[][], after: number[][]): [low: number, high: number] | null {
  if (before.length < 2 || after.length < 2) return null;
  const change = mean(after.flat()) - mean(before.flat());
  const [a, b] = [clusteredVariance(before), clusteredVariance(after)];
  if (a + b < 1e-18) return [change, change];
  const degrees = (a + b) ** 2 / (a ** 2 / (before.length - 1) + b ** 2 / (after.length - 1));
  const margin = jStat.studentt.inv(0.975, degrees) * Math.sqrt(a + b);
  return [change - margin, change + margin];
}
