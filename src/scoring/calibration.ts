import type { Component } from './formulas.ts';
import type { Profile } from './profile.ts';

/** The expected cost of a task with `useful` steps is `base · (1 + useful) ^ exponent`. */
export interface CostBaseline {
  base: number;
  exponent: number;
}

export interface Baselines {
  tokens: CostBaseline;
  seconds: CostBaseline;
}

export function expectedCost({ base, exponent }: CostBaseline, usefulSteps: number): number {
  return base * (1 + usefulSteps) ** exponent;
}

// The `calibrated` values in this file are the output of `npm run fit:scoring` on the corpus's history.

/** The 75th percentile of tasks that got no pushback. */
export const DEFAULT_BASELINES: Baselines = {
  tokens: { base: 1020, exponent: 1.11 },
  seconds: { base: 18.7, exponent: 1.01 },
};

export const REFERENCE_BASELINES: Baselines = {
  tokens: { base: 1000, exponent: 0 },
  seconds: { base: 60, exponent: 0 },
};

/**
 * Means over real tasks. They are the fallback for values missing from a log, and the reference for calling a component
 * low.
 */
export const TYPICAL_SCORES: Record<Profile, Record<Component | 'semantic_similarity' | 'thrift', number>> = {
  calibrated: {
    semantic_similarity: 0.7,
    thrift: 0.58,
    intent_alignment: 0.6,
    token_efficiency: 0.89,
    time_efficiency: 0.87,
    user_satisfaction: 0.47,
    pattern_novelty: 1,
  },
  reference: {
    semantic_similarity: 0.13,
    thrift: 0.08,
    intent_alignment: 0.35,
    token_efficiency: 0.1,
    time_efficiency: 0.45,
    user_satisfaction: 0.47,
    pattern_novelty: 0.93,
  },
};
