import type { Explanation } from '../analysis/explanation.ts';
import { type Gate, type GateFailure, hasFailed, NO_ANSWER_SENTENCE } from '../analysis/gate.ts';
import { plural } from '../base/excerpt.ts';
import { componentName, fixedAgainst, location, shortId } from './figures.ts';
import { type Sheet, toned } from './page.ts';
import { type PointerList, taskPointers } from './sections.ts';

const MOST_FAILURES_SHOWN = 10;
const MOST_TASKS_SHOWN = 5;

function reasonOf({ tasks }: GateFailure, threshold: number): Explanation[] {
  const [lowest] = tasks;
  const fault = tasks.find((task) => task.fault)?.fault;
  if (fault || !lowest) return fault ? [fault] : [];
  const problems = lowest.problems.join(', ') || `low ${componentName(lowest.weakest_component)}`;
  const why = `Task ${lowest.task} scores ${fixedAgainst(lowest.overall_fitness, threshold)}: ${problems}.`;
  return [{ source: lowest.source, line: lowest.line, why }];
}

/** One sentence for each run that stops the gate. */
export function gateReasons({ failures, unanswered, unjudged, threshold }: Gate): Explanation[] {
  return [
    ...unanswered.slice(0, MOST_FAILURES_SHOWN).map((run) => ({ ...run, why: NO_ANSWER_SENTENCE })),
    ...failures.slice(0, MOST_FAILURES_SHOWN).flatMap((failure) => reasonOf(failure, threshold)),
    ...unjudged.slice(0, MOST_FAILURES_SHOWN),
  ];
}

export function renderGate(page: Sheet, gate: Gate, list: PointerList = taskPointers): void {
  const { threshold, judges, judged, passed, failures } = gate;
  page.gap();
  const rule =
    judges === 'each_session'
      ? `each session's fitness (${plural(judged, 'session')})`
      : `the window's mean fitness (${plural(judged, 'task')})`;
  if (judged === 0) {
    page.paragraph([toned('bad', 'Gate not passed: '), `nothing to judge against --fail-under ${threshold}.`], '');
    return;
  }
  const verdict = passed
    ? toned('good', 'Gate passed: ')
    : toned('bad', hasFailed(gate) ? 'Gate failed: ' : 'Gate not passed: ');
  page.paragraph([verdict, `--fail-under ${threshold} judges ${rule}.`], '');
  for (const { why, source, line } of gateReasons(gate)) {
    page.paragraph(toned('strong', why));
    page.paragraph(toned('faint', location(source, line, page.terminal, 4)), '    ');
  }
  for (const { session_id, fitness, weakest_component, tasks } of failures.slice(0, MOST_FAILURES_SHOWN)) {
    const subject = session_id === null ? 'The mean' : `Session ${shortId(session_id)}`;
    page.gap();
    const byOutcome = session_id !== null && tasks.every(({ fault }) => fault);
    const cause = byOutcome ? '' : `, pulled down most by ${componentName(weakest_component)}`;
    page.paragraph(`${subject} is ${fixedAgainst(fitness, threshold)}${cause}:`, '');
    list(page, tasks.slice(0, MOST_TASKS_SHOWN), threshold, !byOutcome);
    if (tasks.length > MOST_TASKS_SHOWN)
      page.paragraph(`and ${plural(tasks.length - MOST_TASKS_SHOWN, 'more task')} below ${threshold}`);
  }
  if (failures.length > MOST_FAILURES_SHOWN) {
    page.gap();
    page.paragraph(
      `And ${plural(failures.length - MOST_FAILURES_SHOWN, 'more session')} below ${threshold}; --json lists them all.`,
      '',
    );
  }
}
