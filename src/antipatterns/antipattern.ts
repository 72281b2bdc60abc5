import type { EventLocation } from '../session/session.ts';
import type { Task, TaskWithTurns } from '../tasks/task.ts';

export interface Hit {
  /** What happened. It never quotes the transcript. */
  message: string;
  /** The command, path or sentence that the hit is about. */
  subject: string;
  evidence: EventLocation[];
  actual: number;
  limit: number;
}

export type RuleOptions = Record<string, number | string>;

export interface Antipattern<Options extends RuleOptions = RuleOptions> {
  id: string;
  /** A short title that fits in a table cell. */
  title: string;
  advice: string;
  /** The advice, worded as a line for a rules file. */
  rule?: string;
  /** True if a finding means that the task went badly. The other rules find only wasted effort. */
  isFault?: true;
  /** The scoring version that added this rule. Unset for rules in the first release. */
  sinceVersion?: number;
  /** Options that the settings can override. `limit` is the highest value that is still allowed. */
  defaults: Options;
  /** The rule as the `calibrated` profile applies it to a task's steps. Unset if only a complaint can show the fault. */
  detect?(task: TaskWithTurns, options: Options): Hit[];
  /** The rule as first published, used by the `reference` profile. If unset, that profile skips the rule. */
  detectAsPublished?(task: Task): Hit[];
}

export function hitOverLimit(steps: EventLocation[], limit: number, subject: string, message: string): Hit[] {
  return steps.length > limit ? [{ message, subject, evidence: steps, actual: steps.length, limit }] : [];
}
