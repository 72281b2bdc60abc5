import { explainBadTask, outcomeReasonText } from '../../../analysis/diagnosis.ts';
import { capitalise, formatCountOutOf } from '../../../base/excerpt.ts';
import { argMax, countOf } from '../../../base/numbers.ts';
import type { SessionMetrics, TaskMetrics } from '../../../metrics/schema.ts';
import { PASS_MARK } from '../../../scoring/pass-mark.ts';
import { isSuccess } from '../../../tasks/task.ts';

/** From best to worst. */
export const WORK_STATUSES = ['good', 'unconfirmed', 'fault', 'bad'] as const;

/** How a task or a session went, and why. The text never quotes the transcript. */
export interface WorkVerdict {
  status: (typeof WORK_STATUSES)[number];
  text: string;
}

const STATUS_TEXTS: Record<WorkVerdict['status'], string> = {
  good: 'Went well',
  unconfirmed: 'Not confirmed',
  fault: 'Had a fault',
  bad: 'Went badly',
};

function judgeTask(task: TaskMetrics, session: SessionMetrics): { status: WorkVerdict['status']; reason: string } {
  const why = explainBadTask(task, session);
  const reason = why ?? `${capitalise(outcomeReasonText(task))}.`;
  if (task.outcome === 'failed' || task.overall_fitness < PASS_MARK) return { status: 'bad', reason };
  return { status: why ? 'fault' : isSuccess(task.outcome) ? 'good' : 'unconfirmed', reason };
}

export function buildTaskVerdict(task: TaskMetrics, session: SessionMetrics): WorkVerdict {
  const { status, reason } = judgeTask(task, session);
  return { status, text: `${STATUS_TEXTS[status]}: fitness ${task.overall_fitness.toFixed(2)}. ${reason}` };
}

/** Goes by the worst task, because a mean would hide it among good ones. */
export function buildSessionVerdict(session: SessionMetrics): WorkVerdict {
  const { task_metrics: tasks, session_average_fitness: fitness } = session;
  if (!tasks[0]) return { status: 'unconfirmed', text: `${STATUS_TEXTS.unconfirmed}: the session has no task.` };
  if (tasks.length === 1) return buildTaskVerdict(tasks[0], session);
  const judged = tasks.map((task, at) => ({ ...judgeTask(task, session), number: at + 1, task }));
  const worst = argMax(judged, ({ status, task }) => 2 * WORK_STATUSES.indexOf(status) - task.overall_fitness);
  const { status, number, reason } = worst;
  const count = countOf(judged, (each) => each.status === status);
  const share = count === tasks.length ? `all ${count}` : formatCountOutOf(count, tasks.length);
  const opening = `${STATUS_TEXTS[status]} in ${share} tasks: fitness ${fitness?.toFixed(2)} on average.`;
  return { status, text: status === 'good' ? opening : `${opening} Task ${number}: ${reason}` };
}
