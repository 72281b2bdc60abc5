import { addToGroup } from '../base/group.ts';
import { billedAt, totalBilledTokens } from '../metrics/billing.ts';
import type { BilledResponse, BilledResponses, BilledTokens } from '../metrics/schema.ts';
import { type TaskInSession, tasksInSession } from './distinct-tasks.ts';
import type { Selection } from './selection.ts';
import { filterByModel, filterTasks, isInWindow, sessionMatchesFilters, type Window } from './window.ts';

export interface Bill {
  total: BilledTokens;
  /** The tasks' tokens, under the model that gave each response. Overhead is only in `total`. */
  byModel: Map<string | null, BilledTokens>;
  /** True if some log has the input tokens of only some of its runs. */
  lacksSomeInput: boolean;
}

const ALL_TIME: Window = { days: 0, start: Number.NEGATIVE_INFINITY, end: Number.POSITIVE_INFINITY };

function responsesIn(window: Window, responses: BilledResponses, began: number): BilledResponse[] {
  return [...responses].filter((response) => isInWindow(billedAt(response, began), window));
}

function computeBill(copies: TaskInSession[], overhead: BilledResponse[][], window: Window): Bill {
  const byModel = new Map<string | null, BilledResponse[]>();
  let lacksSomeInput = false;
  for (const { task, session, time } of copies) {
    for (const response of responsesIn(window, task.responses, time)) {
      addToGroup(byModel, response.model ?? task.model, response);
      lacksSomeInput ||= session.totals.input_is_lower_bound === true;
    }
  }
  const total = totalBilledTokens([...byModel.values(), ...overhead]);
  return {
    total,
    byModel: new Map([...byModel].map(([model, responses]) => [model, totalBilledTokens([responses])])),
    lacksSomeInput: lacksSomeInput && total.input !== null,
  };
}

export function billOfTasks(entries: TaskInSession[]): Bill {
  return computeBill(entries, [], ALL_TIME);
}

/**
 * What was billed in the window. A response counts on its own day, whenever its task began. Every copy of a task is
 * read, because a shorter one may have a response's final count.
 */
export function billIn({ sessions, window, onlyModel, scope: { filters } }: Selection): Bill {
  const copies = filterTasks(filterByModel(sessions.flatMap(tasksInSession), { model: onlyModel }), filters);
  const active = new Set(
    sessions.filter(
      ({ ended_at, overhead_responses }) => Date.parse(ended_at) >= window.start || overhead_responses.length > 0,
    ),
  );
  const overhead = [...active]
    .filter((session) => !(filters.model || onlyModel) && sessionMatchesFilters(session, filters))
    .map((session) => responsesIn(window, session.overhead_responses, Date.parse(session.started_at)));
  return computeBill(
    copies.filter(({ session }) => active.has(session)),
    overhead,
    window,
  );
}
