import { lastChars, plural } from '../../../base/excerpt.ts';
import { total } from '../../../base/numbers.ts';
import { REPLY_FEATURE_REGEXES } from '../../../signals/context-features.ts';
import { pushbackProbability } from '../../../signals/signal.ts';
import { changesCode } from '../../../tasks/changes.ts';
import { stepOrCheckFailed } from '../../../tasks/checks.ts';
import { commitsOrPushes } from '../../../tasks/messages.ts';
import { findFinalResponse } from '../../../tasks/turns.ts';
import { type CurrentTurn, countRepeatedFailures } from './turn.ts';

/** A feature of a turn that helps predict whether the user will push back. */
export interface RiskFactor {
  measure(turn: CurrentTurn): number | boolean;
  /**
   * The factor is shown as a reason once its value reaches `from`. Omitted for factors that are too common to be worth
   * showing.
   */
  notable?: { from: number; reason(value: number, turn: CurrentTurn): string; action: string };
}

const REPLY_TAIL_LENGTH = 300;
/** The prior for a session's pushback rate: the usual share, weighted as this many messages. */
const PUSHBACK_PRIOR = { share: 0.25, messages: 3 };
const HEDGING_WORDS_REGEX = /\bshould\b(?! i\b)|\btry\b/i;
const FRESH_START_ADVICE = 'Start a fresh session that states the goal and what was already tried.';

function replyTailText({ events }: CurrentTurn): string {
  return lastChars(findFinalResponse(events)?.text ?? '', REPLY_TAIL_LENGTH);
}

function earlierPushbackRate({ verdicts }: CurrentTurn): number {
  const earlier = verdicts.slice(0, -1).map(({ probabilities }) => pushbackProbability(probabilities));
  const { share, messages } = PUSHBACK_PRIOR;
  return (total(earlier) + share * messages) / (earlier.length + messages);
}

/** False until the agent replies, because it may still run a check. */
function hasUncheckedEdit({ steps, events }: CurrentTurn): boolean {
  const lastEdit = steps.findLastIndex(changesCode);
  const isChecked = steps.slice(lastEdit).some(({ checks }) => checks.some(({ passed }) => passed !== null));
  return lastEdit >= 0 && !isChecked && findFinalResponse(events) !== null;
}

function countShellCommands({ steps }: CurrentTurn): number {
  return steps.filter(({ toolKind }) => toolKind === 'shell').length;
}

export const RISK_FACTORS = {
  stopped: {
    measure: ({ events }) => events.some(({ kind }) => kind === 'interruption' || kind === 'rejection'),
    notable: {
      from: 1,
      reason: () => 'you stopped the agent',
      action: 'Say what to do instead, and have the agent repeat the plan before it goes on.',
    },
  },
  last_pushback: {
    measure: ({ verdicts }) => total(verdicts.slice(-1).map(({ probabilities }) => pushbackProbability(probabilities))),
    notable: {
      from: 0.5,
      reason: () => 'you just pushed back',
      action: 'Give the agent the command that shows the problem, and have it run that before it reports back.',
    },
  },
  earlier_pushback: {
    measure: earlierPushbackRate,
    notable: { from: 0.33, reason: () => 'you often pushed back earlier', action: FRESH_START_ADVICE },
  },
  messages: {
    measure: ({ verdicts }) => Math.log1p(verdicts.length),
    notable: {
      from: Math.log1p(15),
      reason: (_, { verdicts }) => `${verdicts.length} messages into the session`,
      action: 'Start a fresh session for the next piece of work.',
    },
  },
  follows_edits: { measure: ({ followsEdits }) => followsEdits },
  edits: { measure: ({ steps }) => steps.some(({ changes }) => changes.length > 0) },
  unchecked: {
    measure: hasUncheckedEdit,
    notable: {
      from: 1,
      reason: () => 'the last code edit is unchecked',
      action: 'Ask the agent to run the checks before you try its work.',
    },
  },
  shell_commands: {
    measure: (turn) => Math.log1p(countShellCommands(turn)),
    notable: {
      from: Math.log1p(10),
      reason: (_, turn) => `${countShellCommands(turn)} commands since your last message`,
      action: 'Ask the agent where it stands and what it means to do next.',
    },
  },
  repeated_failures: {
    measure: ({ steps }) => Math.log1p(countRepeatedFailures(steps.filter(stepOrCheckFailed))),
    notable: {
      from: Math.log1p(1),
      reason: (value) => plural(Math.round(Math.expm1(value)), 'repeated failure'),
      action: 'Stop the agent, and ask for the cause of the failure before another try.',
    },
  },
  commits: {
    measure: ({ steps }) => steps.some(commitsOrPushes),
    notable: {
      from: 1,
      reason: () => 'the agent committed or pushed',
      action: 'Read the diff before you build on it.',
    },
  },
  compacted: {
    measure: ({ events }) => events.some(({ kind, thread }) => kind === 'compaction' && thread === null),
    notable: {
      from: 1,
      reason: () => 'earlier messages were cut to a summary',
      action: 'State the goal and your constraints again; the summary may have lost them.',
    },
  },
  hedges: {
    measure: (turn) => HEDGING_WORDS_REGEX.test(replyTailText(turn)),
    notable: {
      from: 1,
      reason: () => 'the reply leaves the testing to you',
      action: 'Ask the agent to show that it works.',
    },
  },
  asks: {
    measure: (turn) =>
      [REPLY_FEATURE_REGEXES.offers, REPLY_FEATURE_REGEXES.endsInQuestion].some((pattern) =>
        pattern.test(replyTailText(turn)),
      ),
  },
} satisfies Record<string, RiskFactor>;

export type RiskFactorName = keyof typeof RISK_FACTORS;
export const RISK_FACTOR_NAMES = Object.keys(RISK_FACTORS) as RiskFactorName[];

/** In the order of `RISK_FACTOR_NAMES`. */
export function riskFactorValues(turn: CurrentTurn): number[] {
  return RISK_FACTOR_NAMES.map((name) => Number(RISK_FACTORS[name].measure(turn)));
}
