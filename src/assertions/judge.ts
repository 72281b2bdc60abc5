import type { Session } from '../session/session.ts';
import type { Task } from '../tasks/task.ts';
import {
  type Assertion,
  type AssertionEvaluator,
  type AssertionResult,
  assertionId,
  searchTargetsOf,
} from './assertion.ts';
import { createCommandPassedEvaluator } from './command-passed.ts';
import { createTouchEvaluator } from './touches.ts';

/**
 * Assertions need the whole transcript, so they are evaluated during scoring and the results are stored in the metrics.
 */
export interface AssertionJudge {
  searchesText: boolean;
  judge(session: Session, tasks: Task[]): AssertionResult[];
}

async function createEvaluator(assertion: Assertion): Promise<AssertionEvaluator> {
  const { command_passed, after, touched, not_touched = '', never } = assertion;
  if (command_passed) return createCommandPassedEvaluator(command_passed, after);
  // Imported lazily, because the regex engine is slow to load and would delay every command.
  if (never) return (await import('./never.ts')).createNeverEvaluator(never, searchTargetsOf(assertion));
  return createTouchEvaluator(touched ?? not_touched, touched !== undefined);
}

export async function createAssertionJudge(assertions: Assertion[]): Promise<AssertionJudge> {
  const judges = new Map<string, AssertionEvaluator>();
  for (const assertion of assertions) judges.set(assertionId(assertion), await createEvaluator(assertion));
  return {
    searchesText: assertions.some((assertion) => assertion.never),
    judge(session: Session, tasks: Task[]): AssertionResult[] {
      const steps = tasks.flatMap((task) => task.steps);
      return [...judges].map(([id, judge]) => ({ id, ...judge(session, steps) }));
    },
  };
}
