import type { Prompt, SessionEvent } from '../../../session/session.ts';
import type { SignalVerdict } from '../../../signals/signal.ts';
import type { SignalsByPrompt } from '../../../tasks/messages.ts';
import type { Task, TaskStep } from '../../../tasks/task.ts';

/** What the agent did after one prompt, with context from the earlier turns. */
export interface Turn {
  prompt: Prompt | null;
  events: SessionEvent[];
  steps: TaskStep[];
  /** One for each user message so far, including the one that started this turn. */
  verdicts: SignalVerdict[];
  followsEdits: boolean;
}

/** Splits a session's events at each prompt. The last turn is the one in progress. */
export function splitIntoTurns(events: SessionEvent[], signalsByPrompt: SignalsByPrompt, tasks: Task[]): Turn[] {
  const taskSteps = new Map<SessionEvent, TaskStep>(tasks.flatMap(({ steps }) => steps.map((step) => [step, step])));
  let turn: Turn = { prompt: null, events: [], steps: [], verdicts: [], followsEdits: false };
  const turns = [turn];
  for (const event of events) {
    const step = taskSteps.get(event);
    if (step) turn.steps.push(step);
    if (event.kind !== 'prompt') {
      turn.events.push(event);
      continue;
    }
    const verdicts = turn.verdicts.concat(signalsByPrompt.get(event)?.verdict ?? []);
    const followsEdits = turn.followsEdits || turn.steps.some(({ changes }) => changes.length > 0);
    turn = { prompt: event, events: [], steps: [], verdicts, followsEdits };
    turns.push(turn);
  }
  return turns;
}

/** Counts the failed steps that repeat an earlier failed call exactly. */
export function countRepeatedFailures(failed: TaskStep[]): number {
  return failed.length - new Set(failed.map(({ thread, signature }) => `${thread} ${signature}`)).size;
}
