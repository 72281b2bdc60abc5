import { round, total } from '../../../base/numbers.ts';
import {
  RISK_FACTOR_NAMES,
  RISK_FACTORS,
  type RiskFactor,
  type RiskFactorName,
  riskFactorValues,
} from './risk-factors.ts';
import type { Turn } from './turn.ts';

export interface Risk {
  /** The probability that the user's next message is pushback. Under the `reference` profile it is only a score. */
  value: number;
  high: boolean;
  /** Most important first. */
  reasons: string[];
  action: string | null;
}

export interface RiskReason {
  weight: number;
  reason: string;
  action: string;
}

export interface RiskModel {
  intercept: number;
  weights: Record<RiskFactorName, number>;
  /** Each factor's mean. Reasons are ranked by their weighted distance above it. */
  means: Record<RiskFactorName, number>;
  /** A risk at or above this counts as high. */
  highThreshold: number;
}

/** Logistic regression coefficients, as printed by `npm run fit:risk`. */
const RISK_MODEL: RiskModel = {
  intercept: -2.702,
  weights: {
    stopped: 0.889,
    last_pushback: 0.453,
    earlier_pushback: 1.941,
    messages: 0.156,
    follows_edits: 0.409,
    edits: 0.177,
    unchecked: 0.37,
    shell_commands: 0.071,
    repeated_failures: 0.294,
    commits: 0.185,
    compacted: 0.515,
    hedges: 0.177,
    asks: -0.349,
  },
  means: {
    stopped: 0.053,
    last_pushback: 0.154,
    earlier_pushback: 0.2,
    messages: 1.798,
    follows_edits: 0.599,
    edits: 0.432,
    unchecked: 0.046,
    shell_commands: 1.086,
    repeated_failures: 0.026,
    commits: 0.165,
    compacted: 0.031,
    hedges: 0.072,
    asks: 0.328,
  },
  highThreshold: 0.42,
};

const MAX_REASONS = 3;
const DEFAULT_HIGH_RISK_ADVICE = 'Look over the work so far before you ask for more.';

export function buildRisk(value: number, threshold: number, reasons: RiskReason[]): Risk {
  const topReasons = reasons.toSorted((a, b) => b.weight - a.weight).slice(0, MAX_REASONS);
  const high = round(value) >= threshold;
  return {
    value: round(value),
    high,
    reasons: topReasons.map(({ reason }) => reason),
    action: topReasons[0]?.action ?? (high ? DEFAULT_HIGH_RISK_ADVICE : null),
  };
}

export function pushbackChance(
  values: number[],
  { intercept, weights }: Pick<RiskModel, 'intercept' | 'weights'>,
): number {
  return 1 / (1 + Math.exp(-intercept - total(RISK_FACTOR_NAMES.map((name, at) => weights[name] * (values[at] ?? 0)))));
}

export function computeFittedRisk(turn: Turn): Risk {
  const values = riskFactorValues(turn);
  const reasons = RISK_FACTOR_NAMES.flatMap((name, at) => {
    const [{ notable }, value]: [RiskFactor, number] = [RISK_FACTORS[name], values[at] ?? 0];
    if (!notable || value < notable.from) return [];
    const weight = RISK_MODEL.weights[name] * (value - RISK_MODEL.means[name]);
    return { weight, reason: notable.reason(value, turn), action: notable.action };
  });
  return buildRisk(pushbackChance(values, RISK_MODEL), RISK_MODEL.highThreshold, reasons);
}
