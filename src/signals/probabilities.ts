import type { BlameSigns } from './blame-signs.ts';
import {
  buildRoleTable,
  buildSignalTable,
  isPushback,
  pushbackProbability,
  type Signal,
  type SignalVerdict,
} from './signal.ts';

/**
 * The factor on the odds of pushback for a message that blames nobody. It is set and not fitted: such messages are not
 * pushback by definition, and too few real ones are labelled to outweigh their "no", "wrong" and "fails".
 */
const BLAMELESS_ODDS_FACTOR = 0.08;
/** From this probability of being a review, a message gets the whole factor. */
const SURE_REVIEW_PROBABILITY = 0.5;

function scalePushbackOdds(probabilities: Record<Signal, number>, factor: number): Record<Signal, number> {
  const sum = 1 - (1 - factor) * pushbackProbability(probabilities);
  return buildSignalTable((signal) => (probabilities[signal] * (isPushback(signal) ? factor : 1)) / sum);
}

/**
 * The model scores signals and roles apart, and this makes them agree: a review's findings are not the user's pushback,
 * and a complaint about a commit is not a wrap-up. The lists are in the order of `SIGNALS` and `ROLES`.
 */
export function reconcileProbabilities(
  signalList: number[],
  roleList: number[],
  { isBlameless, hasOwnComplaint }: BlameSigns,
): Pick<SignalVerdict, 'probabilities' | 'roleProbabilities'> {
  const roles = buildRoleTable((_, at) => roleList[at] as number);
  const onlyReview = hasOwnComplaint ? 0 : roles.review;
  const probabilities = scalePushbackOdds(
    buildSignalTable((_, at) => signalList[at] as number),
    BLAMELESS_ODDS_FACTOR ** (isBlameless ? 1 : Math.min(1, onlyReview / SURE_REVIEW_PROBABILITY)),
  );
  const pushback = pushbackProbability(probabilities);
  const roleProbabilities = {
    review: roles.review - onlyReview * pushback,
    standing: roles.standing,
    'wrap-up': roles['wrap-up'] * (1 - pushback),
    none: roles.none + (onlyReview + roles['wrap-up']) * pushback,
  };
  return { probabilities, roleProbabilities };
}
