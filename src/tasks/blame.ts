import { firstChars } from '../base/excerpt.ts';
import { argMax } from '../base/numbers.ts';
import { isPushback, pushbackProbability, type SignalVerdict } from '../signals/signal.ts';
import { changesBehaviour } from './changes.ts';
import { type Features, type LinearModel, logOdds, predictProbability } from './linear-model.ts';
import type { MessageCue } from './message-cues.ts';
import { isInAny, overlapShare } from './topic.ts';
import type { TurnInContext } from './turn-context.ts';

export type BlameFeature =
  | 'pushback'
  | 'startsTask'
  | 'isAside'
  | 'restatesRequest'
  | 'saysChecksFail'
  | 'objects'
  | 'agrees'
  | 'afterUnfinishedTurn'
  | 'afterQuestion'
  | 'afterTurnWithoutSteps'
  | 'causeChangedFiles'
  | 'causeWasPushback'
  | 'changesFiles'
  | 'hasNoSteps'
  | 'undoesSteps'
  | 'findsBug'
  | 'admitsMistake';

const SHIPPING_WORD_REGEX = /\b(?:commit\w*|push\w*|PR|pull request|merg\w+|branch|description)\b/i;
const FILE_NAME_REGEX = /[\w-]{1,100}(?:\.[\w-]{1,40})?\.[a-z]{1,6}\b/g;
/** These tools judge each file by itself, so an edit elsewhere cannot make them fail on it. */
const FORMATTER_REGEX = /\b(?:format\w*|prettier|gofmt|gofumpt|rustfmt|fmt)\b/i;
const OBJECTION_CUES: MessageCue[] = ['missing', 'unasked', 'reminds', 'lost', 'disputes'];
const MAX_QUESTION_LENGTH = 200;
const OPENING_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 3000;
/** What each of the other clues to a complaint's cause is worth, as a share of its words. */
const CLUE_WEIGHT = 0.2;
/** The share of the blame that is left when a message answers a question, or the fault is not the agent's. */
const EXCUSED_SHARE = 0.1;

/** A polite question can expose a mistake, and then only the agent's admission shows it. */
const MIN_ADMITTED_BLAME = 0.5;
/** A clear complaint counts a little even if the agent does nothing about it. */
const MIN_SHARE_OF_PUSHBACK = 0.15;

function isChore({ verdict, changesFiles, ships }: TurnInContext): boolean {
  return !changesFiles && (ships || verdict?.role === 'wrap-up');
}

/**
 * The earlier turn that a message is about, if it is a complaint. That is the last turn that was no chore, unless the
 * message's words and the files that the agent then changed point to earlier work.
 */
export function findCause(context: TurnInContext): TurnInContext {
  const { turn, recent, cues } = context;
  const last = recent.at(-1) as TurnInContext;
  const isAboutChore =
    SHIPPING_WORD_REGEX.test(firstChars(turn.intent?.text ?? '', OPENING_LENGTH)) && !cues.includes('checks_fail');
  if (isAboutChore && isChore(last)) return last;
  const latest = recent.findLast((each) => !isChore(each)) ?? last;
  const lastChange = recent.findLast(({ turn }) => turn.steps.some(changesBehaviour));
  const isBroken = context.verdict?.signal === 'failure' || cues.includes('broken') || cues.includes('persists');
  const { message, changedFiles } = context.topic();
  const match = (each: TurnInContext): number => {
    const { words, steps, changedFiles: earlierFiles } = each.topic();
    const isChangedAgain = [...changedFiles].some(isInAny([earlierFiles]));
    const clues = Number(each === latest) + Number(isChangedAgain) + 1.5 * Number(isBroken && each === lastChange);
    return overlapShare(message, [words, steps]) + CLUE_WEIGHT * clues;
  };
  return argMax([latest, ...recent.filter((each) => each.changesFiles && each !== latest).reverse()], match);
}

function reportsOldFormatError({ turn, recent }: TurnInContext): boolean {
  const text = firstChars(turn.intent?.text ?? '', MAX_MESSAGE_LENGTH);
  const names = (FORMATTER_REGEX.test(text) && text.match(FILE_NAME_REGEX)) || [];
  return names.length > 0 && !names.some(isInAny(recent.map((each) => each.topic().changedFiles)));
}

/** True if the agent's last turn only asked something, so there was no work yet to complain about. */
function answersQuestion({ recent, cues }: TurnInContext): boolean {
  const { turn, claims, changesFiles } = recent.at(-1) as TurnInContext;
  const onlyAsked = claims.includes('asks') && !changesFiles && (turn.reply?.text.length ?? 0) <= MAX_QUESTION_LENGTH;
  return onlyAsked && !cues.some((cue) => cue === 'broken' || cue === 'persists' || cue === 'reminds');
}

/** After a real mistake the agent tends to find the bug, admit it or undo its work. After a doubt it only explains. */
export function extractBlameFeatures(
  context: TurnInContext,
  verdict: SignalVerdict,
  cause: TurnInContext,
  startProbability: number,
): Features<BlameFeature> {
  const { turn, recent, cues, claims, undone, changesFiles } = context;
  const last = recent.at(-1) as TurnInContext;

  return {
    pushback: logOdds(pushbackProbability(verdict.probabilities)),
    startsTask: startProbability,
    isAside: turn.intent?.origin === 'aside',
    restatesRequest: cues.includes('restates'),
    saysChecksFail: cues.includes('checks_fail'),
    objects: cues.some((cue) => OBJECTION_CUES.includes(cue)),
    agrees: claims.includes('agrees'),
    afterUnfinishedTurn: last.turn.reply === null,
    afterQuestion: last.claims.includes('asks'),
    afterTurnWithoutSteps: last.turn.steps.length === 0,
    causeChangedFiles: cause.changesFiles,
    causeWasPushback: cause.verdict ? pushbackProbability(cause.verdict.probabilities) : 0,
    changesFiles,
    hasNoSteps: turn.recordsSteps && turn.steps.length === 0 && turn.responses.length > 0,
    undoesSteps: undone.steps.length > 0,
    findsBug: claims.includes('finds_bug'),
    admitsMistake: claims.includes('admits') || claims.includes('omitted') || claims.includes('retracts'),
  };
}

/** The probability that a message reports a mistake of the agent's. */
export function computeBlame(
  context: TurnInContext,
  verdict: SignalVerdict,
  cause: TurnInContext,
  startProbability: number,
  model: LinearModel<BlameFeature>,
): number {
  const isRoutine = verdict.role === 'review' || verdict.role === 'wrap-up' || verdict.opensProbability === 0;
  if (isRoutine && !isPushback(verdict.signal)) return 0;
  const isExcused = context.cues.includes('excuses') || reportsOldFormatError(context) || answersQuestion(context);
  const blame = predictProbability(model, extractBlameFeatures(context, verdict, cause, startProbability));
  if (isExcused) return EXCUSED_SHARE * blame;
  const { claims } = context;
  const admitsMistake = claims.includes('agrees') && (claims.includes('retracts') || claims.includes('omitted'));
  return Math.max(
    blame,
    admitsMistake ? MIN_ADMITTED_BLAME : 0,
    MIN_SHARE_OF_PUSHBACK * pushbackProbability(verdict.probabilities),
  );
}
