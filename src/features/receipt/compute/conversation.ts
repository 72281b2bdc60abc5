import { addToGroup } from '../../../base/group.ts';
import { startsTask } from '../../../metrics/derive-tasks.ts';
import { type Exchange, listExchangesByTask } from '../../../metrics/exchanges.ts';
import type { Finding, SessionMetrics, SignalMetrics, TaskMetrics } from '../../../metrics/schema.ts';
import type { PromptOrigin } from '../../../session/session.ts';
import type { BoundaryLabel } from '../../../signals/signal.ts';

/** How a message was read, and the task that it counts for or against. */
export interface Reaction
  extends Pick<SignalMetrics, 'signal' | 'confidence' | 'labelled_by' | 'pushback_weight' | 'praise_weight'> {
  task: number;
}

export interface MessageEntry {
  type: 'message';
  id: string | null;
  line: number;
  origin: PromptOrigin | null;
  text: string;
  /** Null unless a person wrote the message after an answer. */
  reaction: Reaction | null;
  /** Null in a session that was stored without turns. */
  boundary: BoundaryLabel | null;
  boundary_is_labelled: boolean;
  /** Set if the message belongs to a later task, and is listed here only as a reaction to this one. */
  in_task?: number;
}

/**
 * `step` and `finding` are positions in the task's `execution_trace` and `findings`. `line` is always a line of the main
 * transcript: for a sub-agent's step, that of the step that started the sub-agent.
 */
export type ConversationEntry =
  | MessageEntry
  | { type: 'step'; line: number; step: number }
  | { type: 'reply'; line: number; text: string; is_last: boolean }
  | { type: 'interruption'; line: number }
  | { type: 'finding'; line: number; finding: number };

function listWork({ line: start, steps, replies, turn }: Exchange, firstStep: number): ConversationEntry[] {
  const entries: ConversationEntry[] = [];
  let [line, ownSteps, replyCount] = [start, 0, 0];
  const addRepliesUpTo = (stepsBefore: number): void => {
    for (let reply = replies[replyCount]; reply && reply.steps_before <= stepsBefore; reply = replies[replyCount]) {
      replyCount++;
      entries.push({ type: 'reply', line: reply.line, text: reply.text, is_last: replyCount === replies.length });
    }
  };
  for (const [at, step] of steps.entries()) {
    if (!step.sub_agent) addRepliesUpTo(ownSteps++);
    if (step.log === undefined) line = step.line;
    entries.push({ type: 'step', line, step: firstStep + at });
  }
  addRepliesUpTo(Number.POSITIVE_INFINITY);
  if (turn?.interruptions) entries.push({ type: 'interruption', line: entries.at(-1)?.line ?? start });
  return entries;
}

/** The position of the entry that holds a finding's last piece of evidence, or else of the last one before it. */
function locateFinding({ lines, log }: Finding, entries: ConversationEntry[], task: TaskMetrics): number {
  const last = lines.at(-1) ?? task.line;
  const at = entries.findLastIndex((entry) => {
    const step = entry.type === 'step' ? task.execution_trace[entry.step] : undefined;
    return step?.log === log && (step ?? entry).line <= last;
  });
  return at < 0 ? entries.length - 1 : at;
}

function withFindings(entries: ConversationEntry[], task: TaskMetrics): ConversationEntry[] {
  const byPosition = new Map<number, number[]>();
  for (const [at, finding] of task.findings.entries())
    addToGroup(byPosition, locateFinding(finding, entries, task), at);
  return entries.flatMap((entry, at) => [
    entry,
    ...(byPosition.get(at) ?? []).map((finding) => ({ type: 'finding' as const, line: entry.line, finding })),
  ]);
}

/** For each task, what happened in order: messages, steps, replies and findings. */
export function buildConversations(metrics: SessionMetrics): ConversationEntry[][] {
  const { task_metrics: tasks } = metrics;
  const exchanges = listExchangesByTask(metrics);
  const reactions = new Map<string | null, Reaction>();
  for (const [at, { user_signals }] of tasks.entries())
    for (const { id, signal, confidence, labelled_by, pushback_weight, praise_weight } of user_signals)
      reactions.set(id, { signal, confidence, labelled_by, pushback_weight, praise_weight, task: at + 1 });
  const taskOfMessage = new Map(exchanges.flatMap((own, at) => own.map(({ id }) => [id, at + 1] as const)));
  const turns = new Map(metrics.turns?.map((turn) => [turn.id, turn]));
  const toMessage = ({ id, line, origin, text }: Pick<Exchange, 'id' | 'line' | 'origin' | 'text'>): MessageEntry => {
    const turn = turns.get(id ?? '');
    return {
      ...{ type: 'message', id, line, origin, text },
      reaction: reactions.get(id) ?? null,
      boundary: turn ? (startsTask(turn) ? 'opens' : 'continues') : null,
      boundary_is_labelled: turn?.boundary_label !== undefined,
    };
  };
  return tasks.map((task, at) => {
    let stepCount = 0;
    const own = (exchanges[at] ?? []).flatMap((exchange) => {
      stepCount += exchange.steps.length;
      return [toMessage(exchange), ...listWork(exchange, stepCount - exchange.steps.length)];
    });
    const later = task.user_signals.flatMap(({ id, line, text }) => {
      const in_task = taskOfMessage.get(id) ?? at + 2;
      return in_task === at + 1 ? [] : { ...toMessage({ id, line, origin: 'typed', text }), in_task };
    });
    return withFindings([...own, ...later], task);
  });
}
