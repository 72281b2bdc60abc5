import type { Session } from '../session/session.ts';
import type { Task } from '../tasks/task.ts';
import { type Assertion, type AssertionResult, assertionId, type Judge, searchTargetsOf } from './assertion.ts';
import { commandJudge } from './command-passed.ts';
import { touchJudge } from './touches.ts';

/**
 * Assertions need the whole transcript, so they are evaluated during scoring and the results are stored in the metrics.
 */
export interface AssertionJudge {
  searchesText: boolean;
  judge(session: Session, tasks: Task[]): AssertionResult[];
}

async function createJudge(assertion: Assertion): Promise<Judge> {
  const { command_passed, after, touched, not_touched = '', never } = assertion;
  if (command_passed) return commandJudge(command_passed, after);
  // Imported lazily, because the regex engine is slow to load and would delay every command.
  if (never) return (await import('./never.ts')).neverJudge(never, searchTargetsOf(assertion));
  return touchJudge(touched ?? not_touched, touched !== undefined);
}

export async function createAssertionJudge(assertions: Assertion[]): Promise<AssertionJudge> {
  const judges = new Map<string, Judge>();
  for (const assertion of assertions) judges.set(assertionId(assertion), await createJudge(assertion));
  return {
    searchesText: assertions.some((assertion) => assertion.never),
    judge(session: Session, tasks: Task[]): AssertionResult[] {
      const steps = tasks.flatMap((task) => task.steps);
      return [...judges].map(([id, judge]) => ({ id, ...judge(session, steps) }));
    },
  };
}
