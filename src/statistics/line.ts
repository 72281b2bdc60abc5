import { linearRegression, sampleCorrelation } from 'simple-statistics';
import { twoSidedP } from './distributions.ts';
import { isConstant } from './sample-stats.ts';

export interface LineFit {
  slope: number;
  intercept: number;
  rSquared: number;
  /** Two-sided, for a slope of zero. */
  pValue: number;
}

/** The least-squares line through three or more values, which stand one apart unless their places are given. */
export function fitLine(values: number[], positions: number[] = [...values.keys()]): LineFit {
  if (isConstant(values) || isConstant(positions))
    return { slope: 0, intercept: values[0] ?? 0, rSquared: 0, pValue: 1 };
  const rSquared = Math.min(1, sampleCorrelation(positions, values) ** 2);
  const degrees = values.length - 2;
  const { m: slope, b: intercept } = linearRegression(values.map((value, at) => [positions[at] as number, value]));
  return { slope, intercept, rSquared, pValue: twoSidedP(Math.sqrt((rSquared * degrees) / (1 - rSquared)), degrees) };
}
