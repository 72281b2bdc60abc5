import type { Gate } from '../analysis/gate.ts';
import { plural } from '../base/excerpt.ts';
import { componentName, fixedAgainst, shortId } from './figures.ts';
import { type Sheet, toned } from './page.ts';
import { type PointerList, taskPointers } from './sections.ts';

const MOST_FAILURES_SHOWN = 10;
const MOST_TASKS_SHOWN = 5;

export function renderGate(
  page: Sheet,
  { threshold, judges, judged, passed, failures }: Gate,
  list: PointerList = taskPointers,
): void {
  page.gap();
  const rule =
    judges === 'each_session'
      ? `each session's fitness (${plural(judged, 'session')})`
      : `the window's mean fitness (${plural(judged, 'task')})`;
  if (judged === 0) {
    page.paragraph([toned('bad', 'Gate not passed: '), `nothing to judge against --fail-under ${threshold}.`], '');
    return;
  }
  const verdict = passed ? toned('good', 'Gate passed: ') : toned('bad', 'Gate failed: ');
  page.paragraph([verdict, `--fail-under ${threshold} judges ${rule}.`], '');
  for (const { session_id, fitness, weakest_component, tasks } of failures.slice(0, MOST_FAILURES_SHOWN)) {
    const subject = session_id === null ? 'The mean' : `Session ${shortId(session_id)}`;
    page.gap();
    page.paragraph(
      `${subject} is ${fixedAgainst(fitness, threshold)}, pulled down most by ${componentName(weakest_component)}:`,
      '',
    );
    list(page, tasks.slice(0, MOST_TASKS_SHOWN), threshold, true);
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
