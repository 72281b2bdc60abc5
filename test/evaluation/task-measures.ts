import { argMax, round } from '../../src/base/numbers.ts';
import type { SessionMetrics, TaskMetrics } from '../../src/metrics/schema.ts';
import { DEFAULT_TARGET_FITNESS } from '../../src/scoring/formulas.ts';
import { auc, rankCorrelation } from './measures.ts';
import type { LabelledTask } from './task-labels.ts';

const LOWEST_COUNT = 25;
const FAULTS_NAMED_BY_RULE: Record<string, string[]> = {
  unverified_success_claim: ['false_claim', 'untested_break'],
  retry_loop: ['thrashing'],
  edit_churn: ['thrashing'],
};

const isIn = ({ start, end }: LabelledTask, line: number) => line >= start && line <= end;
const share = <Item>(items: Item[], test: (item: Item) => boolean) =>
  `${round(items.filter(test).length / items.length, 2)} (${items.filter(test).length}/${items.length})`;

function namesFault(id: string, { faults }: LabelledTask): boolean {
  return faults.some(({ kind }) => (FAULTS_NAMED_BY_RULE[id] ?? [id]).includes(kind));
}

/** The scored task that covers most lines of the label's span. */
function matchingTask({ start, end }: LabelledTask, tasks: TaskMetrics[]): TaskMetrics {
  return argMax(tasks, (task) => {
    const next = tasks[tasks.indexOf(task) + 1]?.line ?? Number.POSITIVE_INFINITY;
    return Math.min(end + 1, next) - Math.max(start, task.line);
  });
}

/** Each finding with a line in a labelled task. It is fair if that task is poor or has the fault that it names. */
export function judgeFindings(labels: LabelledTask[], sessions: Map<string, SessionMetrics>) {
  return [...new Set(labels.map(({ file }) => file))].flatMap((file) =>
    sessions
      .get(file)
      .task_metrics.flatMap(({ findings }) => findings)
      .flatMap((finding) => {
        const own = labels.filter(
          (label) => label.file === file && !finding.log && finding.lines.some((line) => isIn(label, line)),
        );
        return own.length === 0
          ? []
          : { file, finding, labels: own, isFair: own.some((label) => label.isPoor || namesFault(finding.id, label)) };
      }),
  );
}

export function measureTasks(labels: LabelledTask[], sessions: Map<string, SessionMetrics>) {
  const tasksOf = ({ file }: LabelledTask) => sessions.get(file).task_metrics;
  const fitnessOf = (label: LabelledTask) => matchingTask(label, tasksOf(label)).overall_fitness;
  const [good, poor] = [false, true].map((isPoor) => labels.filter((label) => label.isPoor === isPoor));
  const startsIn = (label: LabelledTask) => tasksOf(label).filter(({ line }) => isIn(label, line));
  const isSplitRight = (label: LabelledTask) =>
    startsIn(label)
      .map(({ line }) => line)
      .join() === String(label.start);
  const endsInTime = (label: LabelledTask) => {
    const next = labels.find(({ file, start }) => file === label.file && start > label.start);
    return !next || tasksOf(label).some(({ line }) => line > label.start && line <= next.start);
  };
  const scored = labels.flatMap((label) => startsIn(label).map((task) => ({ task, label })));
  const lowest = scored.toSorted((a, b) => a.task.overall_fitness - b.task.overall_fitness).slice(0, LOWEST_COUNT);
  const findings = judgeFindings(labels, sessions);
  return {
    'split as a reader would': share(labels, isSplitRight),
    'and ends before the next': share(labels, (label) => isSplitRight(label) && endsInTime(label)),
    'AUC, good above poor': round(auc(poor.map(fitnessOf), good.map(fitnessOf)), 2),
    'poor among the 25 lowest': share(lowest, ({ label }) => label.isPoor),
    'good that reach the target': share(good, (label) => fitnessOf(label) >= DEFAULT_TARGET_FITNESS),
    'poor with a fault named': share(poor, (label) =>
      findings.some(({ finding, labels: own }) => own.includes(label) && namesFault(finding.id, label)),
    ),
    'fair findings': share(findings, ({ isFair }) => isFair),
    'fitness against steps': round(
      rankCorrelation(
        scored.map(({ task }) => task.overall_fitness),
        scored.map(({ task }) => task.tool_calls),
      ),
      2,
    ),
  };
}
