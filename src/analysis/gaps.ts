import { withFields } from '../base/with-fields.ts';
import type { SessionSummary, TaskSummary } from '../metrics/schema.ts';
import { scoreTask } from '../scoring/score-task.ts';
import type { TaskInSession } from './distinct-tasks.ts';
import type { LocatedExplanation } from './explanation.ts';
import { resolveLogPath } from './waste.ts';

/** A part of a task that is missing from its log. */
export interface LogGap extends LocatedExplanation {
  kind: 'damaged_line' | 'sub_agent_log';
}

/**
 * A missing sub-agent log is ignored if a user answered, because the user saw the result. A benchmark's grade does not
 * depend on the log at all.
 */
function findLogGap({ session, number }: Pick<TaskInSession, 'session' | 'number'>): LogGap | null {
  const { damaged_lines = [], missing_log_lines = [], task_metrics: tasks, source } = session;
  if (damaged_lines.length + missing_log_lines.length === 0 || session.test_results?.from === 'harness') return null;
  const isInTask = (line: number): boolean =>
    (number === 1 || line >= (tasks[number - 1]?.line ?? 0)) &&
    line < (tasks[number]?.line ?? Number.POSITIVE_INFINITY);
  const damaged = damaged_lines.find(({ line, log }) => log !== undefined || isInTask(line));
  if (damaged)
    return {
      kind: 'damaged_line',
      source: resolveLogPath(source, damaged.log),
      line: damaged.line,
      why: 'A line that is not JSON in UTF-8 could change the verdict.',
    };
  const line = tasks.some(({ attended }) => attended) ? undefined : missing_log_lines.find(isInTask);
  return line === undefined
    ? null
    : { kind: 'sub_agent_log', source, line, why: "A sub-agent's log is missing, and could change the verdict." };
}

export function explainLogGaps(entries: TaskInSession[]): LocatedExplanation[] {
  const gaps = entries.flatMap((entry) => findLogGap(entry) ?? []);
  return [...new Map(gaps.map(({ source, line, why }) => [`${source}:${line}`, { source, line, why }])).values()];
}

const WORST_CASE_REASONS = { failed: 'check_failed', unverified: 'unchecked' } as const;

/** Rescores a task as if it ended badly. A damaged line could also hide pushback, so it gives zero fitness. */
function rescoreTaskAsWorstCase(
  task: TaskSummary,
  { scorer }: SessionSummary,
  gap: LogGap,
  outcome: keyof typeof WORST_CASE_REASONS,
): TaskSummary {
  const ended = withFields(task, { outcome, outcome_reason: WORST_CASE_REASONS[outcome] });
  const scored = withFields(ended, scoreTask(ended, scorer));
  return gap.kind === 'damaged_line'
    ? withFields(scored, { overall_fitness: 0, pushback_count: task.pushback_count + 1 })
    : scored;
}

/** Rescores the tasks as if the missing parts of their logs had gone badly. A gate must pass on these too. */
export function rescoreAsWorstCase(
  entries: TaskInSession[],
  outcome: keyof typeof WORST_CASE_REASONS = 'failed',
): TaskInSession[] {
  return entries.map((entry) => {
    const gap = findLogGap(entry);
    return gap ? { ...entry, task: rescoreTaskAsWorstCase(entry.task, entry.session, gap, outcome) } : entry;
  });
}
