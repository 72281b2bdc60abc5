import type { LocatedExplanation } from '../analysis/explanation.ts';
import { type Gate, type GateFailure, hasFailed, NO_ANSWER_SENTENCE } from '../analysis/gate.ts';
import { plural } from '../base/excerpt.ts';
import { clippedFileAndLine, componentName, formatBelowLimit, shortId } from './figures.ts';
import { type PageWriter, withTone } from './page.ts';
import { renderTaskList, type TaskListRenderer } from './sections.ts';

const MAX_FAILURES_SHOWN = 10;
const MAX_TASKS_SHOWN = 5;

function explainGateFailure({ tasks }: GateFailure, threshold: number): LocatedExplanation[] {
  const [lowest] = tasks;
  const fault = tasks.find((task) => task.fault)?.fault;
  if (fault || !lowest) return fault ? [fault] : [];
  const problems = lowest.problems.join(', ') || `weakest on "${componentName(lowest.weakest_component)}"`;
  const why = `Task ${lowest.task} scores ${formatBelowLimit(lowest.overall_fitness, threshold)}: ${problems}.`;
  return [{ source: lowest.source, line: lowest.line, why }];
}

/** One explanation for each run that kept the gate from passing. */
export function listGateFailureReasons({ failures, unanswered, unjudged, threshold }: Gate): LocatedExplanation[] {
  return [
    ...unanswered.slice(0, MAX_FAILURES_SHOWN).map((run) => ({ ...run, why: NO_ANSWER_SENTENCE })),
    ...failures.slice(0, MAX_FAILURES_SHOWN).flatMap((failure) => explainGateFailure(failure, threshold)),
    ...unjudged.slice(0, MAX_FAILURES_SHOWN),
  ];
}

export function renderGate(page: PageWriter, gate: Gate, list: TaskListRenderer = renderTaskList): void {
  const { threshold, judges, judged, passed, failures } = gate;
  page.gap();
  const rule =
    judges === 'each_session'
      ? `each session's fitness (${plural(judged, 'session')})`
      : `the window's mean fitness (${plural(judged, 'task')})`;
  if (judged === 0) {
    page.paragraph([withTone('bad', 'Gate not passed: '), `nothing to judge against --fail-under ${threshold}.`], '');
    return;
  }
  const verdict = passed
    ? withTone('good', 'Gate passed: ')
    : withTone('bad', hasFailed(gate) ? 'Gate failed: ' : 'Gate not passed: ');
  page.paragraph([verdict, `--fail-under ${threshold} judges ${rule}.`], '');
  for (const { why, source, line } of listGateFailureReasons(gate)) {
    page.paragraph(withTone('strong', why));
    page.paragraph(withTone('faint', clippedFileAndLine(source, line, page.terminal, 4)), '    ');
  }
  for (const { session_id, fitness, weakest_component, tasks } of failures.slice(0, MAX_FAILURES_SHOWN)) {
    const subject = session_id === null ? 'The mean' : `Session ${shortId(session_id)}`;
    page.gap();
    const byOutcome = session_id !== null && tasks.every(({ fault }) => fault);
    const cause = byOutcome ? '' : `, pulled down most by "${componentName(weakest_component)}"`;
    page.paragraph(`${subject} is ${formatBelowLimit(fitness, threshold)}${cause}:`, '');
    list(page, tasks.slice(0, MAX_TASKS_SHOWN), threshold, !byOutcome);
    if (tasks.length > MAX_TASKS_SHOWN)
      page.paragraph(`and ${plural(tasks.length - MAX_TASKS_SHOWN, 'more task')} below ${threshold}`);
  }
  if (failures.length > MAX_FAILURES_SHOWN) {
    page.gap();
    page.paragraph(
      `And ${plural(failures.length - MAX_FAILURES_SHOWN, 'more session')} below ${threshold}; --json lists them all.`,
      '',
    );
  }
}
