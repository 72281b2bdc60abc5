import type { Session } from '../session/session.ts';
import type { Task } from '../tasks/task.ts';
import { type Assertion, type AssertionResult, idOf, type Judge, placesOf } from './assertion.ts';
import { commandJudge } from './command-passed.ts';
import { neverJudge } from './never.ts';
import { touchJudge } from './touches.ts';

/** Assertions need the whole transcript, so they are judged while it is scored, and the metrics keep the results. */
export interface AssertionJudge {
  searchesOutput: boolean;
  judge(session: Session, tasks: Task[]): AssertionResult[];
}

function judgeOf(assertion: Assertion): Judge {
  const { command_passed, after, touched, not_touched = '', never } = assertion;
  if (command_passed) return commandJudge(command_passed, after);
  if (never) return neverJudge(never, placesOf(assertion));
  return touchJudge(touched ?? not_touched, touched !== undefined);
}

export function judgeFor(assertions: Assertion[]): AssertionJudge {
  const judges = new Map(assertions.map((assertion) => [idOf(assertion), judgeOf(assertion)]));
  return {
    searchesOutput: assertions.some((assertion) => assertion.never && placesOf(assertion).includes('output')),
    judge(session: Session, tasks: Task[]): AssertionResult[] {
      const steps = tasks.flatMap((task) => task.steps);
      return [...judges].map(([id, judge]) => ({ id, ...judge(session, steps) }));
    },
  };
}
