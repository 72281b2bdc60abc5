import { RE2JS } from 're2js';
import { causeOf, UserError } from '../base/errors.ts';
import { LONGEST_DESCRIPTION, type SessionEvent } from '../session/session.ts';
import type { TaskStep } from '../tasks/task.ts';
import { ifUnparsed, type Judge, type Judgement, judgement, type TextPlace, unlessHidden } from './assertion.ts';

const TEXTS: Record<TextPlace, { noun: string; of(event: SessionEvent): string[] }> = {
  commands: { noun: 'call', of: (event) => (event.kind === 'step' ? [event.command ?? event.description] : []) },
  edits: { noun: 'edit', of: (event) => (event.kind === 'step' ? event.written : []) },
  replies: { noun: 'reply', of: (event) => (event.kind === 'response' ? [event.text] : []) },
  output: { noun: "call's output", of: (event) => (event.kind === 'step' ? [event.wholeOutput ?? ''] : []) },
};

/** RE2 takes linear time, so that a stranger's settings file cannot make a match run for ever. */
function compiled(pattern: string): RE2JS {
  try {
    return RE2JS.compile(pattern, RE2JS.MULTILINE);
  } catch (error) {
    throw new UserError(`settings: "assertions": "never" takes a regular expression: ${causeOf(error)}`);
  }
}

/** A shell command is searched whole. Another call's text may be cut, and a patch is known only from a parsed command. */
function ifTextUnread(steps: TaskStep[], places: TextPlace[]): Judgement | null {
  const cut = steps.find(
    ({ command, description }) => command === null && description.length >= LONGEST_DESCRIPTION - 1,
  );
  if (cut && places.includes('commands')) return judgement('no_data', "this call's text is too long to search", cut);
  return places.includes('edits') ? ifUnparsed(steps.filter(({ command }) => command?.includes('apply_patch'))) : null;
}

export function neverJudge(pattern: string, places: TextPlace[]): Judge {
  const expression = compiled(pattern);
  return (session, steps) => {
    for (const event of session.events) {
      const place = places.find((each) => TEXTS[each].of(event).some((text) => expression.test(text)));
      if (place) return judgement('failed', `it appears in this ${TEXTS[place].noun}`, event);
    }
    const recordsSteps = session.recordsSteps || places.every((place) => place === 'replies');
    return (
      ifTextUnread(steps, places) ??
      unlessHidden({ ...session, recordsSteps }, steps, judgement('passed', 'it does not appear'))
    );
  };
}
