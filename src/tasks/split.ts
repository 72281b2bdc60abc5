import { round } from '../base/numbers.ts';
import type { Session } from '../session/session.ts';
import type { Classifier } from '../signals/signal.ts';
import { type BlameFeature, computeBlame, findCause } from './blame.ts';
import { groupTurns } from './grouping.ts';
import type { LinearModel } from './linear-model.ts';
import { classifyMessages } from './messages.ts';
import type { TaskWithTurns, Turn } from './task.ts';
import { computeStartProbability, MIN_START_PROBABILITY, type StartFeature } from './task-start.ts';
import type { WordRarity } from './topic.ts';
import { addTurnContext, type TurnInContext } from './turn-context.ts';
import { isAnswered, joinTurns, splitIntoTurns } from './turns.ts';

export interface TaskModels {
  start: LinearModel<StartFeature>;
  blame: LinearModel<BlameFeature>;
}

export interface SplitModels extends TaskModels {
  classifier: Classifier;
  rarityOf: WordRarity;
}

export interface JudgedTurn extends TurnInContext {
  startProbability: number;
  /** Null unless the turn's prompt is a person's message that follows some work. */
  blame: { probability: number; cause: Turn } | null;
}

export interface SplitSession {
  session: Session;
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

/** Decides which of these turns start a task or complain. `earlier` has the session's turns before them. */
export function judgeTurns(turns: Turn[], models: SplitModels, earlier: JudgedTurn[] = []): JudgedTurn[] {
  return addTurnContext(turns, models.rarityOf, earlier).map((each) => judgeTurn(each, models));
}

/** Groups a session's turns into tasks. An earlier task that has the same turns is returned as the same object. */
export function groupIntoTasks(
  session: Session,
  judged: JudgedTurn[],
  earlierTasks: TaskWithTurns[] = [],
): SplitSession {
  const groups = groupTurns(judged, ({ turn, startProbability }) => ({
    origin: turn.intent?.origin ?? null,
    startsTask: startProbability >= MIN_START_PROBABILITY,
    isAnswered: isAnswered(turn),
    hasSignal: turn.message?.verdict.counts === true,
    isHandOff: turn.steps.some((step) => step.isHandOff),
  }));
  // Results are cached by turn, so a turn that changes must become a new object.
  const replaced = new Map<JudgedTurn, JudgedTurn>();
  const tasks = groups.map(({ turns, isAttended }, at) => {
    for (const each of turns)
      if (each.turn.isAttended !== isAttended) replaced.set(each, { ...each, turn: { ...each.turn, isAttended } });
    const own = turns.map((each) => (replaced.get(each) ?? each).turn);
    const earlier = earlierTasks[at];
    const isSame = earlier?.turns.length === own.length && own.every((turn, index) => turn === earlier.turns[index]);
    return isSame ? earlier : { ...joinTurns(own), turns: own };
  });
  return { session, turns: judged.map((each) => replaced.get(each) ?? each), tasks };
}

/** Splits a session into turns and tasks. */
export async function splitSession(session: Session, models: SplitModels): Promise<SplitSession> {
  const signals = await classifyMessages(session, models.classifier);
  return groupIntoTasks(session, judgeTurns(splitIntoTurns(session, signals), models));
}
