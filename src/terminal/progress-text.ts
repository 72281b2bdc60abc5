import { durationText } from '../analysis/value-text.ts';

/** The first moments go to starting threads and compiling, so an earlier estimate would be far too long. */
const MIN_MS_BEFORE_ESTIMATE = 2000;

function timeLeftText(elapsedMs: number, shareDone: number): string {
  if (elapsedMs < MIN_MS_BEFORE_ESTIMATE || shareDone <= 0 || shareDone >= 1) return '';
  const seconds = Math.ceil(((elapsedMs / 1000) * (1 - shareDone)) / shareDone);
  return `, about ${seconds < 10 ? `${seconds}s` : durationText(seconds)} left`;
}

/** Words the progress of one activity after another, and times each from its first report. */
export class ProgressText {
  private readonly startTimes: Map<string, number> = new Map();

  describe(nowMs: number, done: number, total: number, activity: string, shareDone: number = done / total): string {
    if (done === 0) this.startTimes.set(activity, nowMs);
    const elapsedMs = nowMs - (this.startTimes.get(activity) ?? nowMs);
    return `${activity}: ${done} of ${total}${timeLeftText(elapsedMs, shareDone)}`;
  }
}
