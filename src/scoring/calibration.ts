import type { Component } from './formulas.ts';
import type { Profile } from './profile.ts';

/** The expected cost of a task is `base · size ^ exponent`. */
export interface CostBaseline {
  base: number;
  exponent: number;
}

export interface Baselines {
  tokens: CostBaseline;
  seconds: CostBaseline;
}

/** Each turn counts like a step, because a reply is work too. A file without turns counts one for each task. */
export function taskSize({ useful_steps, turn_count = 1 }: { useful_steps: number; turn_count?: number }): number {
  return useful_steps + turn_count;
}

export function expectedCost({ base, exponent }: CostBaseline, size: number): number {
  return base * size ** exponent;
}

// The default baselines and the `calibrated` typical scores are the output of `npm run fit:scoring` on the corpus's history.

/** The 90th percentile of tasks that got no pushback. */
export const DEFAULT_BASELINES: Baselines = {
  tokens: { base: 2740, exponent: 0.9 },
  seconds: { base: 49.7, exponent: 0.85 },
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
    thrift: 0.65,
    intent_alignment: 0.68,
    token_efficiency: 0.97,
    time_efficiency: 0.96,
    user_satisfaction: 0.67,
    pattern_novelty: 0.99,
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

/** The most that a failed task gets. With more, one checked task beside it would lift a session over the pass mark. */
export const FAILED_TASK_EFFICIENCY = { token_efficiency: 0.75, time_efficiency: 0.75 };

/** The scores in files of scoring version 5 depend on these. */
export const VERSION_5_TYPICAL_SCORES: (typeof TYPICAL_SCORES)[Profile] = {
  ...TYPICAL_SCORES.calibrated,
  semantic_similarity: 0.7,
  thrift: 0.58,
  token_efficiency: 0.89,
  time_efficiency: 0.87,
};
