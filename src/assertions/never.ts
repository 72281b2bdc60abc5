import { RE2JS } from 're2js';
import { causeOf, UserError } from '../base/errors.ts';
import type { SessionEvent } from '../session/session.ts';
import { type Judge, judgement, type TextPlace, unlessHidden } from './assertion.ts';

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

export function neverJudge(pattern: string, places: TextPlace[]): Judge {
  const expression = compiled(pattern);
  return (session, steps) => {
    for (const event of session.events) {
      const place = places.find((each) => TEXTS[each].of(event).some((text) => expression.test(text)));
      if (place) return judgement('failed', `it appears in this ${TEXTS[place].noun}`, event);
    }
    const recordsSteps = session.recordsSteps || places.every((place) => place === 'replies');
    return unlessHidden({ ...session, recordsSteps }, steps, judgement('passed', 'it does not appear'));
  };
}
