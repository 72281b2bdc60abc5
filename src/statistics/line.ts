import { mean, sampleCorrelation, sampleCovariance, sampleVariance } from 'simple-statistics';
import { twoSidedTTestPValue } from './distributions.ts';
import { isConstant } from './sample-stats.ts';

export interface LineFit {
  slope: number;
  intercept: number;
  rSquared: number;
  /** Two-sided, against the null hypothesis that the slope is zero. */
  pValue: number;
}

/** Fits a least-squares line to three or more values. By default they are evenly spaced. */
export function fitLine(values: number[], positions: number[] = values.map((_, at) => at)): LineFit {
  if (isConstant(values) || isConstant(positions))
    return { slope: 0, intercept: values[0] ?? 0, rSquared: 0, pValue: 1 };
  const rSquared = Math.min(1, sampleCorrelation(positions, values) ** 2);
  const degrees = values.length - 2;
  const slope = sampleCovariance(positions, values) / sampleVariance(positions);
  return {
    slope,
    intercept: mean(values) - slope * mean(positions),
    rSquared,
    pValue: twoSidedTTestPValue(Math.sqrt((rSquared * degrees) / (1 - rSquared)), degrees),
  };
}
