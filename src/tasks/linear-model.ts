import { clamp } from '../base/numbers.ts';

export type Features<Name extends string> = Record<Name, number | boolean>;

/** The weights of a logistic regression on named features. */
export type LinearModel<Name extends string> = Record<Name | 'intercept', number>;

/** The classifier is never this sure, so a more extreme value should not outweigh every other feature. */
const MAX_CERTAINTY = 0.98;

export function logOdds(probability: number): number {
  const bounded = clamp(probability, 1 - MAX_CERTAINTY, MAX_CERTAINTY);
  return Math.log(bounded / (1 - bounded));
}

export function predictProbability<Name extends string>(model: LinearModel<Name>, features: Features<Name>): number {
  let score = model.intercept;
  for (const name in features) score += model[name] * Number(features[name]);
  return 1 / (1 + Math.exp(-score));
}
