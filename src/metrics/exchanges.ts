import { groupStoredTurns } from './derive-tasks.ts';
import type { SessionMetrics, StepMetrics, TaskMetrics, TurnMetrics } from './schema.ts';

export type Reply = NonNullable<TurnMetrics['replies']>[number];

/** What was said and done from one prompt to the next, whichever schema and `keep_text` it was stored with. */
export interface Exchange {
  /** Null for the request of a task that was stored without turns. */
  id: string | null;
  line: number;
  origin: TurnMetrics['origin'];
  text: string;
  steps: StepMetrics[];
  replies: Reply[];
  /** Null in schema 1. */
  turn: TurnMetrics | null;
}

/** Without `replies`, the end of a reply is still stored with the message that answered it. */
function replyBefore(text: string | undefined, line: number | undefined, steps: StepMetrics[]): Reply[] {
  if (!text || line === undefined) return [];
  return [{ line, steps_before: steps.filter((step) => !step.sub_agent).length, text }];
}

function exchangesWithoutTurns(task: TaskMetrics, next: TaskMetrics | undefined): Exchange[] {
  const messages = [{ id: null, line: task.line, text: task.user_intent, previous_reply: '' }, ...task.user_signals];
  const lacksRequest = task.user_intent === '' && task.execution_trace.some(({ description }) => description !== '');
  const exchanges = messages.map(
    ({ id, line, text }): Exchange => ({
      id,
      line,
      origin: id === null && lacksRequest ? null : 'typed',
      text,
      steps: [],
      replies: [],
      turn: null,
    }),
  );
  let current = 0;
  for (const step of task.execution_trace) {
    while (step.log === undefined && (exchanges[current + 1]?.line ?? step.line) < step.line) current++;
    exchanges[current]?.steps.push(step);
  }
  for (const [at, exchange] of exchanges.entries()) {
    const { steps, line } = exchange;
    const lastLine = steps.findLast(({ log }) => log === undefined)?.line ?? line;
    exchange.replies = replyBefore(messages[at + 1]?.previous_reply, lastLine, steps);
  }
  return exchanges.filter(({ line, text }, at) => at === 0 || line !== next?.line || text !== next.user_intent);
}

/** The exchanges of each task. A prompt that was never answered is in no task, and goes with the one before it. */
export function listExchangesByTask({ turns, task_metrics: tasks }: SessionMetrics): Exchange[][] {
  if (!turns) return tasks.map((task, at) => exchangesWithoutTurns(task, tasks[at + 1]));
  const taskStartedBy = new Map(groupStoredTurns(turns).map((group, at) => [group.turns[0], at]));
  const allSteps = tasks.flatMap((task) => task.execution_trace);
  const byTask = tasks.map((): Exchange[] => []);
  let [task, stepCount] = [0, 0];
  for (const [at, turn] of turns.entries()) {
    task = taskStartedBy.get(turn) ?? task;
    const steps = allSteps.slice(stepCount, stepCount + turn.tool_calls);
    stepCount += turn.tool_calls;
    const replies = turn.replies ?? replyBefore(turns[at + 1]?.message?.previous_reply, turn.reply?.line, steps);
    const { id, line, origin } = turn;
    byTask[task]?.push({ id, line, origin, text: turn.full_text ?? turn.text, steps, replies, turn });
  }
  return byTask;
}
