import { RE2JS } from 're2js';
import { errorMessageOf, UserError } from '../base/errors.ts';
import { MAX_DESCRIPTION_LENGTH, type SessionEvent } from '../session/session.ts';
import type { TaskStep } from '../tasks/task.ts';
import {
  type AssertionEvaluator,
  createJudgement,
  type Judgement,
  noDataIfLogIncomplete,
  noDataIfUnparsed,
  type SearchTarget,
} from './assertion.ts';

const TEXT_GETTERS_BY_TARGET: Record<SearchTarget, { noun: string; of(event: SessionEvent): string[] }> = {
  commands: { noun: 'call', of: (event) => (event.kind === 'step' ? [event.command ?? event.description] : []) },
  edits: { noun: 'edit', of: (event) => (event.kind === 'step' ? event.written : []) },
  replies: { noun: 'reply', of: (event) => (event.kind === 'response' ? [event.text] : []) },
  output: { noun: "call's output", of: (event) => (event.kind === 'step' ? [event.wholeOutput ?? ''] : []) },
};

/** RE2 runs in linear time, so a pattern in an untrusted settings file cannot hang the process. */
function compileSafeRegex(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern, RE2JS.MULTILINE);
  } catch (error) {
    throw new UserError(`settings: "assertions": "never" takes a regular expression: ${errorMessageOf(error)}`);
  }
}

/**
 * Shell commands are kept in full, but the text of other calls may be truncated, and a patch is only found if its
 * command was parsed.
 */
function noDataIfTextIncomplete(steps: TaskStep[], targets: SearchTarget[]): Judgement | null {
  const truncated = steps.find(
    ({ command, description }) => command === null && description.length >= MAX_DESCRIPTION_LENGTH - 1,
  );
  if (truncated && targets.includes('commands'))
    return createJudgement('no_data', "this call's text is too long to search", truncated);
  return targets.includes('edits')
    ? noDataIfUnparsed(steps.filter(({ command }) => command?.includes('apply_patch')))
    : null;
}

export function createNeverEvaluator(pattern: string, targets: SearchTarget[]): AssertionEvaluator {
  const expression = compileSafeRegex(pattern);
  return (session, steps) => {
    for (const event of session.events) {
      const target = targets.find((each) =>
        TEXT_GETTERS_BY_TARGET[each].of(event).some((text) => expression.test(text)),
      );
      if (target) return createJudgement('failed', `it appears in this ${TEXT_GETTERS_BY_TARGET[target].noun}`, event);
    }
    const recordsSteps = session.recordsSteps || targets.every((target) => target === 'replies');
    return (
      noDataIfTextIncomplete(steps, targets) ??
      noDataIfLogIncomplete({ ...session, recordsSteps }, steps, createJudgement('passed', 'it does not appear'))
    );
  };
}
