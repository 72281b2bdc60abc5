import type { Component } from './formulas.ts';

/** What each part of fitness measures, as reports name it. */
export const COMPONENT_NAMES: Record<Component, string> = {
  intent_alignment: 'fit to the request',
  token_efficiency: 'tokens, against the usual',
  time_efficiency: 'time, against the usual',
  user_satisfaction: 'your reactions',
  pattern_novelty: 'free of bad habits',
};
