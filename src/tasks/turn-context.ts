import { once } from '../base/once.ts';
import type { SignalVerdict } from '../signals/signal.ts';
import { findMessageCues, type MessageCue } from './message-cues.ts';
import { commitsOrPushes } from './messages.ts';
import { findReplyClaims, type ReplyClaim } from './reply-claims.ts';
import type { TaskStep, Turn } from './task.ts';
import { findTurnTopic, type TurnTopic, type WordRarity } from './topic.ts';
import { isAnswered } from './turns.ts';
import { findUndoneSteps, type UndoneSteps } from './undone-steps.ts';

/** A turn, with what it shows about the turns before it. */
export interface TurnInContext {
  turn: Turn;
  /** Null unless a person wrote the prompt. */
  verdict: SignalVerdict | null;
  /** The last few answered turns before this one, oldest first. */
  recent: TurnInContext[];
  /** Computed on demand, because a session with one turn never needs it. */
  topic(): TurnTopic;
  changesFiles: boolean;
  /** The agent committed, pushed or worked on a pull request. */
  ships: boolean;
  cues: MessageCue[];
  claims: ReplyClaim[];
  undone: UndoneSteps;
}

const MAX_RECENT_TURNS = 8;
const MAX_TURNS_WITH_SAME_ERROR = 3;

function shipsWork(step: TaskStep): boolean {
  return (
    commitsOrPushes(step) ||
    step.invocations.some(({ program, args }) => program === 'gh' && /^pr (?:create|merge|edit)/.test(args.join(' ')))
  );
}

/** `earlier` has the session's turns before these. */
export function addTurnContext(turns: Turn[], rarityOf: WordRarity, earlier: TurnInContext[] = []): TurnInContext[] {
  const answered = earlier.filter(({ turn }) => isAnswered(turn));
  return turns.map((turn) => {
    const recent = answered.slice(-MAX_RECENT_TURNS);
    const earlierMessages = recent.slice(-MAX_TURNS_WITH_SAME_ERROR).map((each) => each.turn.intent?.text ?? '');
    const lastChange = turn.message && recent.findLast(({ changesFiles }) => changesFiles);
    const context: TurnInContext = {
      turn,
      verdict: turn.message && (turn.message.verdict.fitted ?? turn.message.verdict),
      recent,
      topic: once(() => findTurnTopic(turn, rarityOf)),
      changesFiles: turn.steps.some(({ changes }) => changes.length > 0),
      ships: turn.steps.some(shipsWork),
      cues: turn.message ? findMessageCues(turn.message.message.text, earlierMessages) : [],
      claims: findReplyClaims(turn),
      undone: lastChange ? findUndoneSteps(turn, lastChange.turn) : { steps: [], isRevert: false },
    };
    if (isAnswered(turn)) answered.push(context);
    return context;
  });
}
