import { once } from '../base/once.ts';
import { buildCodeHistory, type CodeHistory } from './code-state.ts';
import type { Task, Weakening } from './task.ts';
import { type CheckRunsByState, groupCheckRunsByState } from './verification.ts';
import { findWeakenings } from './weakening.ts';

/** What a task's steps show about the code and its checks. */
export interface Evidence {
  history: CodeHistory;
  checks: CheckRunsByState;
  weakenings(): Weakening[];
}

/** Cached because the outcome and two antipatterns all need the same task's evidence. */
const evidenceCache = new WeakMap<Task, Evidence>();

export function gatherEvidence(task: Task): Evidence {
  const cached = evidenceCache.get(task);
  if (cached) return cached;
  const history = buildCodeHistory(task.steps);
  const evidence = {
    history,
    checks: groupCheckRunsByState(history),
    weakenings: once(() => findWeakenings(task, history)),
  };
  evidenceCache.set(task, evidence);
  return evidence;
}
