import { type CodeHistory, codeHistoryOf } from './code-state.ts';
import type { Task, Weakening } from './task.ts';
import { type CheckStates, checkStatesOf } from './verification.ts';
import { weakeningsIn } from './weakening.ts';

/** What a task's steps show about the code and its checks. */
export interface Evidence {
  history: CodeHistory;
  checks: CheckStates;
  weakenings: Weakening[];
}

/** Cached because the outcome and two antipatterns all need the same task's evidence. */
const cache = new WeakMap<Task, Evidence>();

export function evidenceOf(task: Task): Evidence {
  const cached = cache.get(task);
  if (cached) return cached;
  const history = codeHistoryOf(task.steps);
  const evidence = { history, checks: checkStatesOf(history), weakenings: weakeningsIn(task, history) };
  cache.set(task, evidence);
  return evidence;
}
