import type { EventLocation } from '../session/session.ts';
import type { Task } from '../tasks/task.ts';

export interface Hit {
  /** What happened, in the project's own words and with no text from the transcript. */
  message: string;
  /** The command, path or sentence concerned. */
  subject: string;
  evidence: EventLocation[];
  actual: number;
  limit: number;
}

export type RuleOptions = Record<string, number | string>;

export interface Antipattern<Options extends RuleOptions = RuleOptions> {
  id: string;
  /** A few words for a table cell. */
  title: string;
  advice: string;
  /** The advice as a line of a rules file. */
  rule?: string;
  /** The first scoring version that had the rule, where that was not the first release's. */
  sinceVersion?: number;
  /** What settings can tune. A `limit` is the most that is still fine. */
  defaults: Options;
  precise(task: Task, options: Options): Hit[];
  /** The rule as first published, for the `reference` profile. Without one the rule is off there. */
  literal?(task: Task): Hit[];
}

/** A hit if there are more steps than the limit allows, with those steps as its evidence. */
export function hitOverLimit(steps: EventLocation[], limit: number, subject: string, message: string): Hit[] {
  return steps.length > limit ? [{ message, subject, evidence: steps, actual: steps.length, limit }] : [];
}
