import { firstChars } from '../base/excerpt.ts';
import { clamp } from '../base/numbers.ts';
import type { SignalVerdict } from '../signals/signal.ts';
import { type Features, type LinearModel, logOdds, predictProbability } from './linear-model.ts';
import { isInAny, overlapShare, totalWeight } from './topic.ts';
import type { TurnInContext } from './turn-context.ts';

/** A missed start is the worse error, because it charges good work with its neighbour's complaint. */
export const MIN_START_PROBABILITY = 0.25;

export type StartFeature =
  | 'ownGoal'
  | 'saysNewSubject'
  | 'afterUnfinishedTurn'
  | 'afterShipping'
  | 'beforeAnyWork'
  | 'pause'
  | 'steps'
  | 'hasNoSteps'
  | 'onlyShips'
  | 'changesFiles'
  | 'changesOtherFiles'
  | 'usesOtherFiles'
  | 'wordsLikeLastTurn'
  | 'stepsLikeRecentTurns'
  | 'newSubjectWords';

const NEW_SUBJECT_REGEX =
  /\b(?:next|another|unrelated|separate(?:ly)?|one more|mov(?:e|ing) on|something else|btw|by the way|(?:new|different) (?:branch|feature|task|issue|topic))\b|接下来|另外|次は|別件/i;
const OPENING_LENGTH = 150;
const MAX_PAUSE_MINUTES = 240;
const TYPICAL_PAUSE_MINUTES = 3;
const NEAR_TURN_COUNT = 3;
/**
 * The model compares what the agent said and did from turn to turn. If it never says more than a line or two, there is
 * nothing to compare, and the message decides alone.
 */
const REPLY_WEIGHT_RANGE = { tooLittle: 40, enough: 100 };

function pauseMinutes({ turn }: TurnInContext, last: TurnInContext): number {
  const [from, to] = [last.turn.responses.at(-1)?.time ?? null, turn.intent?.time ?? null];
  return from === null || to === null ? TYPICAL_PAUSE_MINUTES : Math.max(0, to - from) / 60_000;
}

function ownGoalProbability({ opensProbability, roleProbabilities }: SignalVerdict): number {
  return opensProbability * (1 - roleProbabilities['wrap-up'] - roleProbabilities.review);
}

function countNotIn(files: Set<string>, earlier: Set<string>[]): number {
  return files.size - [...files].filter(isInAny(earlier)).length;
}

/** What the agent went on to do counts too: a side question changes nothing, and a new task touches other files. */
export function extractStartFeatures(context: TurnInContext, verdict: SignalVerdict): Features<StartFeature> {
  const { turn, recent, changesFiles, ships } = context;
  const last = recent.at(-1) as TurnInContext;
  const { message, reply, words, steps, changedFiles, usedFiles } = context.topic();
  const earlier = recent.map((each) => each.topic());
  const lastWords = last.topic().words;
  const isOldWord = isInAny(earlier.slice(-NEAR_TURN_COUNT).map((each) => each.words));
  const otherChanged = countNotIn(
    changedFiles,
    earlier.map((each) => each.changedFiles),
  );
  return {
    ownGoal: logOdds(ownGoalProbability(verdict)),
    saysNewSubject: NEW_SUBJECT_REGEX.test(firstChars(turn.intent?.text ?? '', OPENING_LENGTH)),
    afterUnfinishedTurn: last.turn.reply === null,
    afterShipping: last.ships,
    beforeAnyWork: !recent.some((each) => each.changesFiles || each.ships),
    pause: Math.log1p(Math.min(pauseMinutes(context, last), MAX_PAUSE_MINUTES)),
    steps: Math.log1p(turn.steps.length),
    hasNoSteps: turn.recordsSteps && turn.steps.length === 0,
    onlyShips: ships && !changesFiles,
    changesFiles,
    changesOtherFiles: changesFiles && recent.some((each) => each.changesFiles) && otherChanged / changedFiles.size,
    usesOtherFiles:
      countNotIn(
        usedFiles,
        earlier.map((each) => each.usedFiles),
      ) /
      (usedFiles.size + 1),
    wordsLikeLastTurn: 3 * Math.sqrt(overlapShare(words, [lastWords]) * overlapShare(lastWords, [words])),
    stepsLikeRecentTurns:
      steps.size > 0 &&
      2 *
        overlapShare(
          steps,
          earlier.flatMap((each) => [each.words, each.steps]),
        ) -
        1,
    newSubjectWords: Math.log1p(totalWeight(message, (stem) => reply.has(stem) && !isOldWord(stem))),
  };
}

/** The probability that a turn starts a task. A typed prompt with no verdict always does. */
export function computeStartProbability(context: TurnInContext, model: LinearModel<StartFeature>): number {
  const {
    verdict,
    turn: { intent },
  } = context;
  if (intent?.origin === 'aside') return 0;
  if (!verdict) return 1;
  if (verdict.opensProbability === 0) return 0;
  if (context.recent.length === 0) return 1;
  if (verdict.signal === 'correction' || (verdict.role === 'wrap-up' && !context.changesFiles)) return 0;
  // A message that stops the agent in its work redirects it, unless it clearly asks for something else.
  if (!verdict.opens && context.recent.at(-1)?.turn.reply === null) return 0;
  const longestReply = Math.max(...[context, ...context.recent].map((each) => totalWeight(each.topic().reply)));
  const trust = clamp(
    (longestReply - REPLY_WEIGHT_RANGE.tooLittle) / (REPLY_WEIGHT_RANGE.enough - REPLY_WEIGHT_RANGE.tooLittle),
  );
  const hasOwnGoal = (verdict.opens || intent?.origin === 'command') && verdict.roleProbabilities.review < 0.5;
  const byMessage = Math.max(hasOwnGoal ? 0.5 : 0, ownGoalProbability(verdict));
  return trust * predictProbability(model, extractStartFeatures(context, verdict)) + (1 - trust) * byMessage;
}
