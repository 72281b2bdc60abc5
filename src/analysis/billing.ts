import { getOrCompute, once } from '../base/once.ts';
import { BilledTotal, billedAt } from '../metrics/billing.ts';
import type { BilledResponses, BilledTokens, SessionSummary, TaskSummary } from '../metrics/schema.ts';
import { endTimeOf, startTimeOf } from '../metrics/summary.ts';
import type { Selection } from './selection.ts';
import { createModelMatcher, isInWindow, sessionMatchesFilters, type Window } from './window.ts';

export interface Bill {
  total: BilledTokens;
  /** The tasks' tokens, under the model that gave each response. Overhead is only in `total`. */
  byModel(): Map<string | null, BilledTokens>;
  /** True if some log has the input tokens of only some of its runs. */
  lacksSomeInput: boolean;
}

type TaskVisitor = (task: TaskSummary, session: SessionSummary) => void;

const ALL_TIME: Window = { days: 0, start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };

/**
 * Adds the responses in the window to the total of their model, and returns whether there were any. They are read one
 * by one only if the index has no sum for them, or they cross the window's edge, or they must be split by model.
 */
function addResponses(
  responses: BilledResponses,
  began: () => number,
  window: Window,
  totalOf: (model: string | undefined) => BilledTotal,
  needsModels: boolean = false,
): boolean {
  const { sum, length } = responses;
  if (length === 0 || (sum && (sum.until < window.start || sum.from >= window.end))) return false;
  if (sum && sum.from >= window.start && sum.until < window.end && (sum.hasOneModel || !needsModels)) {
    totalOf(undefined).addSum(sum.tokens);
    return true;
  }
  const start = began();
  const inWindow = [...responses].filter((response) => isInWindow(billedAt(response, start), window));
  for (const response of inWindow) totalOf(response.model).add(response);
  return inWindow.length > 0;
}

function computeBill(forEachTask: (visit: TaskVisitor) => void, withOverhead: SessionSummary[], window: Window): Bill {
  const all = new BilledTotal();
  const totalOf = (): BilledTotal => all;
  let lacksSomeInput = false;
  forEachTask((task, session) => {
    const hasAny = addResponses(task.responses, () => startTimeOf(task), window, totalOf);
    lacksSomeInput ||= hasAny && session.totals.input_is_lower_bound === true;
  });
  for (const session of withOverhead)
    addResponses(session.overhead_responses, () => Date.parse(session.started_at), window, totalOf);
  const total = all.result();
  const byModel = once(() => {
    const totals = new Map<string | null, BilledTotal>();
    forEachTask((task) => {
      const ofModel = (model: string | undefined): BilledTotal =>
        getOrCompute(totals, model ?? task.model, () => new BilledTotal());
      addResponses(task.responses, () => startTimeOf(task), window, ofModel, true);
    });
    return new Map(Array.from(totals, ([model, each]) => [model, each.result()]));
  });
  return { total, byModel, lacksSomeInput: lacksSomeInput && total.input !== null };
}

export function billOfTasks(entries: { task: TaskSummary; session: SessionSummary }[]): Bill {
  const forEachTask = (visit: TaskVisitor): void => {
    for (const { task, session } of entries) visit(task, session);
  };
  return computeBill(forEachTask, [], ALL_TIME);
}

/**
 * What was billed in the window. A response counts on its own day, whenever its task began. Every copy of a task is
 * read, because a shorter one may have a response's final count.
 */
export function billIn({ sessions, window, onlyModel, knownModels, scope: { filters } }: Selection): Bill {
  const active = sessions.filter(
    (session) =>
      (endTimeOf(session) >= window.start || session.overhead_responses.length > 0) &&
      sessionMatchesFilters(session, filters),
  );
  const matchesModel = createModelMatcher([filters.model, onlyModel], knownModels);
  const forEachTask = (visit: TaskVisitor): void => {
    for (const session of active)
      for (const task of session.task_metrics) if (matchesModel(task.model)) visit(task, session);
  };
  return computeBill(forEachTask, filters.model || onlyModel ? [] : active, window);
}
