import { round, total } from '../../../base/numbers.ts';
import {
  RISK_FACTOR_NAMES,
  RISK_FACTORS,
  type RiskFactor,
  type RiskFactorName,
  riskFactorValues,
} from './risk-factors.ts';
import type { CurrentTurn } from './turn.ts';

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
  intercept: -2.701,
  weights: {
    stopped: 0.675,
    last_pushback: 0.674,
    earlier_pushback: 2.134,
    messages: 0.123,
    follows_edits: 0.336,
    edits: 0.115,
    unchecked: 0.341,
    shell_commands: 0.06,
    repeated_failures: 0.33,
    commits: 0.163,
    compacted: 0.442,
    hedges: 0.197,
    asks: -0.358,
  },
  means: {
    stopped: 0.057,
    last_pushback: 0.141,
    earlier_pushback: 0.197,
    messages: 1.793,
    follows_edits: 0.585,
    edits: 0.431,
    unchecked: 0.047,
    shell_commands: 1.088,
    repeated_failures: 0.026,
    commits: 0.165,
    compacted: 0.031,
    hedges: 0.072,
    asks: 0.329,
  },
  highThreshold: 0.39,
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

export function computeFittedRisk(turn: CurrentTurn): Risk {
  const values = riskFactorValues(turn);
  const reasons = RISK_FACTOR_NAMES.flatMap((name, at) => {
    const [{ notable }, value]: [RiskFactor, number] = [RISK_FACTORS[name], values[at] ?? 0];
    if (!notable || value < notable.from) return [];
    const weight = RISK_MODEL.weights[name] * (value - RISK_MODEL.means[name]);
    return { weight, reason: notable.reason(value, turn), action: notable.action };
  });
  return buildRisk(pushbackChance(values, RISK_MODEL), RISK_MODEL.highThreshold, reasons);
}
