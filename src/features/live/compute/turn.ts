import type { Prompt, SessionEvent } from '../../../session/session.ts';
import type { Verdict } from '../../../signals/signal.ts';
import type { SignalsByPrompt } from '../../../tasks/messages.ts';
import type { Task, TaskStep } from '../../../tasks/task.ts';

/** What the agent did after one prompt, and what had gone before. */
export interface Turn {
  prompt: Prompt | null;
  events: SessionEvent[];
  steps: TaskStep[];
  /** On each of the person's messages so far, the one that began this turn included. */
  verdicts: Verdict[];
  followsEdits: boolean;
}

/** The last is the running one. */
export function turnsOf(events: SessionEvent[], signalsByPrompt: SignalsByPrompt, tasks: Task[]): Turn[] {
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

/** How many of the failed steps ask for just what had already failed. */
export function countRepeatedFailures(failed: TaskStep[]): number {
  return failed.length - new Set(failed.map(({ thread, signature }) => `${thread} ${signature}`)).size;
}
