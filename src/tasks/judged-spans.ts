import { passClaimsIn } from './reply.ts';
import type { Task, TaskWithTurns, Turn } from './task.ts';
import { isAnswered, joinTurns } from './turns.ts';

interface JudgedSpans {
  deciding: Turn;
  /** For each of the task's turns, the work that its outcome is judged on. */
  spans: Task[];
  /** The deciding turn's span, which holds all the task's edits and checks. */
  work: Task;
}

/** Cached because the outcome and two antipatterns all need the same task's spans. */
const spansCache = new WeakMap<TaskWithTurns, JudgedSpans>();

function decidesOutcome({ steps, reply }: Turn): boolean {
  return (
    steps.some(({ actions }) => actions.some(({ type }) => !/^(?:stage|commit|publish|unchanged)$/.test(type))) ||
    passClaimsIn(reply?.text ?? '').length > 0
  );
}

/**
 * The last turn that changed the code, checked it or said that it passes. The chores and questions after it leave the
 * outcome as it was. If it has no reply, the agent finished the work in the turns that follow.
 */
function findDecidingTurn({ turns }: TaskWithTurns): Turn {
  const answered = turns.filter(isAnswered);
  const lastWork = answered.findLastIndex(decidesOutcome);
  return ((lastWork >= 0 && answered.slice(lastWork).find(({ reply }) => reply !== null)) || answered.at(-1)) as Turn;
}

/**
 * The deciding turn is judged with all the turns before it. Any other is judged alone, which keeps the time in step
 * with the task's length.
 */
export function judgedSpansOf(task: TaskWithTurns): JudgedSpans {
  const cached = spansCache.get(task);
  if (cached) return cached;
  const deciding = findDecidingTurn(task);
  const work = joinTurns(task.turns.slice(0, task.turns.indexOf(deciding) + 1));
  const judged = { deciding, work, spans: task.turns.map((turn) => (turn === deciding ? work : turn)) };
  spansCache.set(task, judged);
  return judged;
}
