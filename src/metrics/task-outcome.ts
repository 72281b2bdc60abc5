import { OUTCOME_REASONS, type OutcomeReason } from '../tasks/outcome-reasons.ts';
import { isSuccess, type Outcome } from '../tasks/task.ts';
import type { LogOutcome, TurnSummary } from './schema.ts';

type AnsweredTurn = TurnSummary & { log_outcome: LogOutcome };

/** These say how the agent left off, and nothing about the code. */
const ENDING_REASONS: string[] = ['limit', 'gave_up'] satisfies OutcomeReason[];
/** These are about a change to the code. */
const CODE_REASONS: string[] = [
  'check_passed',
  'check_failed',
  'check_unrecorded',
  'unchecked',
  'not_rerun',
  'old_failure',
  'weakened_test',
] satisfies OutcomeReason[];
/** These are found only where no person answered. */
const UNATTENDED_REASONS: string[] = ['not_done', 'undone', 'unanswered_question'] satisfies OutcomeReason[];

export function outcomeOfReason(reason: string): Outcome {
  return Object.hasOwn(OUTCOME_REASONS, reason) ? OUTCOME_REASONS[reason as OutcomeReason].outcome : 'completed';
}

function changesCode({ changes, log_outcome }: AnsweredTurn): boolean {
  return changes.some(({ kind }) => kind === 'code' || (kind === 'config' && log_outcome.reason !== 'no_code_changed'));
}

/** The outcome after a turn that changed no code, given the outcome before it. */
function afterTurnWithoutChange(before: LogOutcome, { log_outcome, last_check }: AnsweredTurn): LogOutcome {
  if (log_outcome.reason === 'false_pass' || log_outcome.reason === 'false_change') return log_outcome;
  if (!last_check || last_check.kind === 'run' || before.reason === 'weakened_test') return before;
  const { line, log, result } = last_check;
  const place = { line, ...(log !== undefined && { log }) };
  if (result === 'failed') return { reason: 'check_failed', why: `The check at line ${line} failed.`, ...place };
  // A passing linter says nothing about tests that failed.
  if (last_check.kind !== 'test' && outcomeOfReason(before.reason) === 'failed') return before;
  return { reason: 'check_passed', why: `The check at line ${line} passed on the final code.`, ...place };
}

/** The outcome of turns that a label has joined or cut, and that were therefore never judged together. */
function combineTurnOutcomes(turns: AnsweredTurn[]): LogOutcome {
  const last = turns.at(-1) as AnsweredTurn;
  let outcome: LogOutcome | undefined;
  for (const turn of turns) {
    if (outcome?.reason === 'weakened_test') break;
    if (changesCode(turn)) outcome = turn.log_outcome;
    else if (outcome) outcome = afterTurnWithoutChange(outcome, turn);
  }
  if (outcome) return outcome;
  // The last turn may have been judged with earlier edits that are now in another task, or as if nobody had answered.
  const { reason } = last.log_outcome;
  return CODE_REASONS.includes(reason) || (turns.length > 1 && UNATTENDED_REASONS.includes(reason))
    ? { reason: 'no_code_changed', why: 'No code was changed.', line: last.reply?.line ?? last.line }
    : last.log_outcome;
}

/** How a task ended. `isAsScanned` is false if a label has moved one of its boundaries. */
export function concludeFromTurns(turns: TurnSummary[], isAsScanned: boolean): LogOutcome {
  const answered = turns.filter((turn): turn is AnsweredTurn => turn.log_outcome !== undefined);
  const deciding = isAsScanned && answered.find((turn) => turn.decides_outcome);
  const outcome = deciding ? deciding.log_outcome : combineTurnOutcomes(answered);
  const last = (answered.at(-1) as AnsweredTurn).log_outcome;
  return ENDING_REASONS.includes(last.reason) && isSuccess(outcomeOfReason(outcome.reason)) ? last : outcome;
}
