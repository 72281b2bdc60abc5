import { UserError } from '../base/errors.ts';
import { total } from '../base/numbers.ts';

export const COMPONENTS = [
  'intent_alignment',
  'token_efficiency',
  'time_efficiency',
  'user_satisfaction',
  'pattern_novelty',
] as const;
export type Component = (typeof COMPONENTS)[number];
export type Weights = Record<Component, number>;

export const DEFAULT_WEIGHTS: Weights = {
  intent_alignment: 0.35,
  token_efficiency: 0.25,
  time_efficiency: 0.15,
  user_satisfaction: 0.2,
  pattern_novelty: 0.05,
};

export const DEFAULT_TARGET_FITNESS = 0.75;

export function byComponent<Value>(valueFor: (component: Component) => Value): Record<Component, Value> {
  return Object.fromEntries(COMPONENTS.map((component) => [component, valueFor(component)])) as Record<
    Component,
    Value
  >;
}

/** The four parts of intent alignment, each from 0 to 1. */
export interface IntentAlignmentParts {
  similarity: number;
  /** One minus the share of signals that are pushback. */
  calm: number;
  /** The share of signals that are positive. */
  praise: number;
  /** Token economy: 0.5 at the baseline, and closer to 1 with fewer tokens. */
  thrift: number;
}

export const ALIGNMENT_WEIGHTS: IntentAlignmentParts = { similarity: 0.4, calm: 0.3, praise: 0.2, thrift: 0.1 };

export function tokenEconomyScore(tokens: number, baseline: number): number {
  return 1 / (1 + tokens / baseline);
}

export function intentAlignment(terms: IntentAlignmentParts): number {
  const names = Object.keys(ALIGNMENT_WEIGHTS) as (keyof IntentAlignmentParts)[];
  return total(names.map((name) => ALIGNMENT_WEIGHTS[name] * terms[name]));
}

export function efficiencyScore(used: number, baseline: number): number {
  return used <= baseline ? 1 : baseline / used;
}

export function userSatisfaction(positive: number, negative: number): number {
  return positive + negative === 0 ? 0.5 : ((positive - negative) / (positive + negative) + 1) / 2;
}

export function patternNovelty(distinctAntipatterns: number, steps: number): number {
  return Math.max(0, 1 - distinctAntipatterns / Math.max(steps, 1));
}

export function weightedComponentSum(components: Record<Component, number>, weights: Weights): number {
  return total(COMPONENTS.map((component) => weights[component] * components[component]));
}

export function normaliseWeights(weights: Weights): Weights {
  const sum = total(Object.values(weights));
  if (sum === 0) throw new UserError('settings: "weights": at least one weight must be above 0');
  return Math.abs(sum - 1) < 1e-9 ? weights : byComponent((component) => weights[component] / sum);
}
