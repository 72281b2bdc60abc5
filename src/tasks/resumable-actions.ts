import { deepCopy } from '../base/deep-copy.ts';
import type { Step } from '../session/session.ts';
import type { ActionReader } from './actions.ts';
import { toPendingCheck } from './late-result.ts';
import type { Check, TaskStep } from './task.ts';

/** How far before the end the reader's state is saved. After a change before that, every step is read again. */
const CHECKPOINT_DISTANCE_STEPS = 200;

interface ReaderState {
  /** The number of steps read. */
  position: number;
  reader: ActionReader;
  /** The last check that a command ran. */
  lastCheck: Check | null;
}

/** An `ActionReader` that can go back to an earlier step of a growing session. */
export class ResumableActionReader {
  private readonly initial: ReaderState;
  private checkpoint: ReaderState;
  private state: ReaderState;
  private nextCheckpoint: number = 0;
  /** For each step, whether a check's result could still come after it. */
  private readonly awaitsResult: boolean[] = [];

  constructor(reader: ActionReader) {
    this.initial = { position: 0, reader, lastCheck: null };
    this.checkpoint = this.initial;
    this.state = deepCopy(this.initial);
  }

  /** False if a step from this position on could give an earlier check its result, and so change an earlier step. */
  canResumeAt(position: number): boolean {
    return !this.awaitsResult[position - 1];
  }

  /** Prepares to read from `steps[position]` on. The steps before it must equal those that were read before. */
  resumeAt(position: number, steps: Step[]): void {
    if (this.checkpoint.position > position) this.checkpoint = this.initial;
    this.state = deepCopy(this.checkpoint);
    // The next change is likely to be near this one, as when a sub-agent works in the background.
    this.nextCheckpoint = (position || steps.length) - CHECKPOINT_DISTANCE_STEPS;
    for (const step of steps.slice(this.state.position, position)) this.read({ ...step });
  }

  read(step: Step): TaskStep {
    const { state } = this;
    if (state.position === this.nextCheckpoint) this.checkpoint = deepCopy(state);
    const read = state.reader.read(step);
    for (const action of read.actions) if (action.type === 'check' && action.invocation) state.lastCheck = action;
    this.awaitsResult[state.position++] = state.lastCheck !== null && toPendingCheck(state.lastCheck, '') !== null;
    return read;
  }
}
