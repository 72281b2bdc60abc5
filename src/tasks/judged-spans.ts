import { passClaimsIn } from './reply.ts';
import type { Task, TaskWithTurns, Turn } from './task.ts';
import { isAnswered, joinTurns } from './turns.ts';

const spansCache = new WeakMap<TaskWithTurns, Task[]>();

function decidesOutcome({ steps, reply }: Turn): boolean {
  return (
    steps.some(({ actions }) => actions.some(({ type }) => !/^(?:stage|commit|publish|unchanged)$/.test(type))) ||
    passClaimsIn(reply?.text ?? '').length > 0
  );
}

/**
 * The last turn that changed the code, checked it or said that it passes. The chores and questions after it leave the
 * outcome as it was. If it broke off, the agent finished the work in the turns that follow.
 */
export function findDecidingTurn({ turns }: TaskWithTurns): Turn {
  const answered = turns.filter(isAnswered);
  const lastWork = answered.findLastIndex(decidesOutcome);
  return ((lastWork >= 0 && answered.slice(lastWork).find(({ reply }) => reply !== null)) || answered.at(-1)) as Turn;
}

/**
 * For each of the task's turns, the work that its outcome is judged on. The deciding turn takes in all the turns before
 * it. Any other is judged alone, which keeps the time in step with the task's length.
 */
export function judgedSpansOf(task: TaskWithTurns): Task[] {
  const deciding = task.turns.length > 1 && findDecidingTurn(task);
  const spans =
    spansCache.get(task) ??
    task.turns.map((turn, at) => (turn === deciding ? joinTurns(task.turns.slice(0, at + 1)) : turn));
  spansCache.set(task, spans);
  return spans;
}

/** The part of a task that holds all its edits and checks. */
export function workSpanOf(task: TaskWithTurns): Task {
  return judgedSpansOf(task)[task.turns.length > 1 ? task.turns.indexOf(findDecidingTurn(task)) : 0] as Task;
}
