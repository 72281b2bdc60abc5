import type { Invocation } from '../session/invocation.ts';
import { tookEffect } from '../session/session.ts';
import type { Task, TaskStep } from './task.ts';

/** A task's steps in order, with null at each prompt, context compaction or idle period. */
export function stepsWithNullAtBreaks(task: Task): (TaskStep | null)[] {
  const sequence: (TaskStep | null)[] = [];
  const steps = task.steps.values();
  for (const { kind } of task.events) {
    if (kind === 'step') sequence.push(steps.next().value ?? null);
    if (kind === 'prompt' || kind === 'compaction' || kind === 'idle') sequence.push(null);
  }
  return sequence;
}

const READ_ONLY_PROGRAM_REGEX =
  /^(?:cat|head|tail|less|grep|rg|ls|find|wc|pwd|cd|echo|which|sort|uniq|tree|stat|file|diff|jq|awk|sed|nl|cut|findstr|(?:test|resolve|join|split)-path|(?:select|where|sort|measure|foreach)-object|format-(?:table|list)|out-(?:string|null)|get-(?:item|command))$/;
const READ_ONLY_GIT_COMMAND_REGEX = /^(?:status|diff|log|show|blame|grep|rev-parse|ls-files)$/;

export function isReadOnly({ program, args }: Pick<Invocation, 'program' | 'args'>): boolean {
  return program === 'git' ? READ_ONLY_GIT_COMMAND_REGEX.test(args[0] ?? '') : READ_ONLY_PROGRAM_REGEX.test(program);
}

/** Whether repeating an earlier call could give a different result after this step. */
export function mayChangeState(step: TaskStep): boolean {
  if (step.changes.length > 0) return true;
  if (
    step.toolKind === 'read' ||
    step.toolKind === 'search' ||
    step.status === 'rejected' ||
    step.status === 'cancelled'
  )
    return false;
  if (step.toolKind !== 'shell') return step.status !== 'failed';
  if (step.status === 'failed' && step.invocations.length === 1) return false;
  return !step.invocations.every(
    (invocation) => invocation.writes.every((path) => path === '/dev/null') && isReadOnly(invocation),
  );
}

/** Steps that repeat a successful call in the same thread, with no change in between. */
export function repeatedSteps(task: Task): Set<TaskStep> {
  const repeats = new Set<TaskStep>();
  const seen = new Set<string>();
  for (const step of stepsWithNullAtBreaks(task)) {
    if (step === null) {
      seen.clear();
      continue;
    }
    const call = `${step.thread} ${step.signature}`;
    if (seen.has(call)) repeats.add(step);
    else if (mayChangeState(step)) seen.clear();
    if (tookEffect(step)) seen.add(call);
  }
  return repeats;
}
