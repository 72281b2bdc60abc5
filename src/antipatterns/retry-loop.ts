import { stepOrCheckFailed } from '../tasks/checks.ts';
import { mayChangeState, stepsWithNullAtBreaks } from '../tasks/repeats.ts';
import type { Task, TaskStep } from '../tasks/task.ts';
import { type Antipattern, type Hit, hitOverLimit } from './antipattern.ts';

const WAIT_PROGRAM_REGEX = /^(?:sleep|wait|start-sleep|watch|pg_isready|nc|ping)$/;

/** Repeating a call is expected when the agent is waiting for something. */
function isPolling(step: TaskStep): boolean {
  if (/wait|poll|monitor|output/i.test(step.tool)) return true;
  return step.invocations.some(
    ({ program, args }) =>
      WAIT_PROGRAM_REGEX.test(program) ||
      (program === 'gh' && /^(?:pr checks|run (?:view|watch))/.test(args.join(' '))) ||
      (program === 'curl' && args.some((arg) => /\/(?:health|ready|status|ping)\w*\b/.test(arg))),
  );
}

export function findRetryLoops(task: Task, { limit }: { limit: number }): Hit[] {
  const loops: TaskStep[][] = [];
  const openLoops = new Map<string, TaskStep[]>();
  for (const step of stepsWithNullAtBreaks(task)) {
    const call = `${step?.thread} ${step?.signature}`;
    const tries = openLoops.get(call) ?? [];
    if (step === null || (tries.length === 0 && mayChangeState(step))) openLoops.clear();
    if (step === null || !stepOrCheckFailed(step) || isPolling(step)) {
      openLoops.delete(call);
      continue;
    }
    if (tries.length === 0) loops.push(tries);
    tries.push(step);
    openLoops.set(call, tries);
  }
  return loops.flatMap((tries) => {
    const message = `the same call failed ${tries.length} times with nothing changed in between`;
    return hitOverLimit(tries, limit, tries[0]?.description || (tries[0]?.tool ?? ''), message);
  });
}

export const retryLoop: Antipattern<{ limit: number }> = {
  id: 'retry_loop',
  title: 'kept retrying a failing call',
  advice: 'Tell the agent that after the same failure twice it must change something, or stop and ask.',
  rule: 'When a call fails twice in the same way, do not repeat it: change something, or stop and ask.',
  defaults: { limit: 2 },
  detect: findRetryLoops,
};
