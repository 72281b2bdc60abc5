import jStat from 'jstat';

export function twoSidedTTestPValue(t: number, degrees: number): number {
  return Number.isFinite(t) ? 2 * jStat.studentt.cdf(-Math.abs(t), degrees) : 0;
}

/** The value that Student's t exceeds with probability `tail`. */
export function criticalT(tail: number, degrees: number): number {
  return jStat.studentt.inv(1 - tail, degrees);
}

export function criticalZ(tail: number): number {
  return jStat.normal.inv(1 - tail, 0, 1);
}

export function betaQuantile(probability: number, alpha: number, beta: number): number {
  return jStat.beta.inv(probability, alpha, beta);
}
