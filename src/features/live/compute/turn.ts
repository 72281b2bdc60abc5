import type { SignalVerdict } from '../../../signals/signal.ts';
import type { TaskStep, Turn } from '../../../tasks/task.ts';

/** What the agent did after one prompt, with context from the earlier turns. */
export interface CurrentTurn extends Pick<Turn, 'events' | 'steps'> {
  /** One for each user message so far, including the one that started this turn. */
  verdicts: SignalVerdict[];
  followsEdits: boolean;
}

/** Describes the last of these turns. */
export function describeCurrentTurn(turns: Turn[]): CurrentTurn {
  const { events = [], steps = [] } = turns.at(-1) ?? {};
  return {
    events,
    steps,
    verdicts: turns.map(({ message }) => message?.verdict).filter((verdict) => verdict !== undefined),
    followsEdits: turns.slice(0, -1).some((turn) => turn.steps.some(({ changes }) => changes.length > 0)),
  };
}

/** Counts the failed steps that repeat an earlier failed call exactly. */
export function countRepeatedFailures(failed: TaskStep[]): number {
  return failed.length - new Set(failed.map(({ thread, signature }) => `${thread} ${signature}`)).size;
}
