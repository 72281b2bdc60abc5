import type { Step } from '../session/session.ts';
import { type BackgroundCommandExit, parseBackgroundCommandId, parseBackgroundExit } from './step-results.ts';
import { truncateOutput } from './steps.ts';

/** One message can hold several notices. */
const NOTICE_START_REGEX = /(?=<task-notification>)/;

/** Joins commands that went to the background with the notices of how they ended, which can be in another log. */
export class BackgroundCommands {
  private readonly steps: Map<string, Step> = new Map();
  private readonly earlyExits: Map<string, BackgroundCommandExit> = new Map();

  /** Marks the step as still running if its result says so. */
  addResult(step: Step): void {
    const id = parseBackgroundCommandId(step.output);
    if (id === null) return;
    step.background = 'running';
    this.steps.set(id, step);
    const exit = this.earlyExits.get(id);
    if (exit && step.thread !== null) this.applyExit(exit);
  }

  /** `askedId` is the command that a polling call named. */
  addNotice(text: string, askedId: string | null = null): void {
    for (const notice of text.split(NOTICE_START_REGEX)) {
      const exit = parseBackgroundExit(notice, askedId);
      if (exit) this.applyExit(exit);
    }
  }

  private applyExit(exit: BackgroundCommandExit): void {
    const step = this.steps.get(exit.id);
    if (!step) {
      this.earlyExits.set(exit.id, exit);
      return;
    }
    step.background = exit.passed ? 'ok' : 'failed';
    if (exit.output !== null) step.output = truncateOutput(exit.output);
  }
}
