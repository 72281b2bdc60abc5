import { round } from '../base/numbers.ts';
import type { Session } from '../session/session.ts';
import { type BlameFeature, computeBlame, findCause } from './blame.ts';
import { groupTurns } from './grouping.ts';
import type { LinearModel } from './linear-model.ts';
import type { SignalsByPrompt } from './messages.ts';
import type { TaskWithTurns, Turn } from './task.ts';
import { computeStartProbability, MIN_START_PROBABILITY, type StartFeature } from './task-start.ts';
import type { WordRarity } from './topic.ts';
import { addTurnContext, type TurnInContext } from './turn-context.ts';
import { isAnswered, joinTurns, splitIntoTurns } from './turns.ts';

export interface TaskModels {
  start: LinearModel<StartFeature>;
  blame: LinearModel<BlameFeature>;
}

export interface JudgedTurn extends TurnInContext {
  startProbability: number;
  /** Null unless the turn's prompt is a person's message that follows some work. */
  blame: { probability: number; cause: Turn } | null;
}

export interface SplitSession {
  turns: JudgedTurn[];
  /** The tasks before any label moves a boundary. */
  tasks: TaskWithTurns[];
}

function judgeTurn(context: TurnInContext, models: TaskModels): JudgedTurn {
  const startProbability = round(computeStartProbability(context, models.start));
  const { verdict } = context;
  if (!verdict || context.recent.length === 0) return { ...context, startProbability, blame: null };
  const cause = findCause(context);
  const probability = round(computeBlame(context, verdict, cause, startProbability, models.blame));
  // A clear complaint belongs to the task that it is about, even if its repair looks like new work.
  return {
    ...context,
    startProbability: round(startProbability * (1 - probability ** 2)),
    blame: { probability, cause: cause.turn },
  };
}

/** Splits a session into turns and tasks. */
export function splitSession(
  session: Session,
  signalsByPrompt: SignalsByPrompt,
  models: TaskModels,
  rarityOf: WordRarity,
): SplitSession {
  const turns = addTurnContext(splitIntoTurns(session, signalsByPrompt), rarityOf).map((each) =>
    judgeTurn(each, models),
  );
  const groups = groupTurns(turns, ({ turn, startProbability }) => ({
    origin: turn.intent?.origin ?? null,
    startsTask: startProbability >= MIN_START_PROBABILITY,
    isAnswered: isAnswered(turn),
    hasSignal: turn.message?.verdict.counts === true,
    isHandOff: turn.steps.some((step) => step.isHandOff),
  }));
  const tasks = groups.map((group) => {
    const own = group.turns.map(({ turn }) => Object.assign(turn, { isAttended: group.isAttended }));
    return { ...joinTurns(own), turns: own };
  });
  return { turns, tasks };
}
