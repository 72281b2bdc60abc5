import { UserError } from '../../base/errors.ts';
import { plural } from '../../base/excerpt.ts';
import { totalBilledTokens } from '../../metrics/billing.ts';
import type { BilledTokens, SessionMetrics, TaskMetrics } from '../../metrics/schema.ts';
import { byComponent, type Component, type IntentAlignmentParts } from '../../scoring/formulas.ts';
import type { PassOrStop } from '../../scoring/pass-mark.ts';
import { computeScoreBreakdown } from '../../scoring/score-task.ts';

export interface ReceiptTask extends Omit<TaskMetrics, 'responses'> {
  number: number;
  billed_tokens: BilledTokens;
  arithmetic: {
    alignment_terms: IntentAlignmentParts;
    /** Signals that count against the task: all pushback, or frustration alone under `reference`. */
    negative_signals: number;
    satisfaction_from: 'signals' | 'outcome';
    /** If `recorded` is false, `value` is the typical value. The contributions add up to `weighted_sum`. */
    components: Record<Component, { weight: number; value: number; recorded: boolean; contribution: number }>;
    weighted_sum: number;
    /** The side of the pass mark to which the outcome moved the sum. Null if the fitness is simply the sum. */
    side: PassOrStop | null;
  };
}

export interface Receipt extends Omit<SessionMetrics, 'task_metrics' | 'overhead_responses'> {
  total_tasks: number;
  tasks: ReceiptTask[];
}

/** A session step by step, with the arithmetic of each score. `task` picks one task, counting from 1. */
export function toReceipt(metrics: SessionMetrics, task?: number): Receipt {
  const { task_metrics, overhead_responses: _overhead, ...session } = metrics;
  if (task !== undefined && task_metrics[task - 1] === undefined) {
    throw new UserError(`--task ${task}: this session has ${plural(task_metrics.length, 'task')}`);
  }
  const tasks = task_metrics.map(({ responses, ...each }, at): ReceiptTask => {
    const { terms, summed, negative, judgedByOutcome, weightedSum, side } = computeScoreBreakdown(each, metrics.scorer);
    const components = byComponent((component) => {
      const weight = metrics.scorer.weights[component];
      return {
        weight,
        value: summed[component],
        recorded: each[component] !== null,
        contribution: weight * summed[component],
      };
    });
    return {
      number: at + 1,
      ...each,
      billed_tokens: totalBilledTokens([responses]),
      arithmetic: {
        alignment_terms: terms,
        negative_signals: negative,
        satisfaction_from: judgedByOutcome ? 'outcome' : 'signals',
        components,
        weighted_sum: weightedSum,
        side,
      },
    };
  });
  return {
    ...session,
    total_tasks: tasks.length,
    tasks: tasks.filter(({ number }) => task === undefined || number === task),
  };
}
