import { firstChars } from '../base/excerpt.ts';
import type { Invocation, UnparsedCause } from './invocation.ts';
import type { Step } from './session.ts';

const CAUSE_TEXTS: Record<UnparsedCause, string> = {
  too_long: 'is too long to parse',
  too_deep: 'is nested too deeply to parse',
  bad_syntax: 'has syntax that could not be parsed',
};
const SHELL_SYNTAX_ERROR_REGEX =
  /^\S{0,40}(?:sh|\(eval\)):.{0,80}(?:syntax error|parse error|unexpected EOF|unmatched)|^ParserError:|: ParserError: /im;

/** Completes a sentence that starts with "the command". */
export function describeUnparsedCause(cause: UnparsedCause): string {
  return CAUSE_TEXTS[cause];
}

/** Why part of the command may have run unparsed, or null. Invocations before `from` are ignored. */
export function findUnparsedCause(
  { invocations, status, output }: Step,
  from?: Invocation | null,
): UnparsedCause | null {
  const at = invocations.findLastIndex(({ unparsed }) => unparsed);
  const cause = invocations[at]?.unparsed;
  if (!cause || status === 'rejected' || status === 'cancelled' || (from && invocations.indexOf(from) > at))
    return null;
  // The shell also stopped at the syntax error, so the unparsed part never ran.
  return cause === 'bad_syntax' && status === 'failed' && SHELL_SYNTAX_ERROR_REGEX.test(firstChars(output, 400))
    ? null
    : cause;
}

export interface UnparsedStep {
  step: Step;
  cause: UnparsedCause;
}

/** The last step that may have run unparsed code. In the first step, invocations before `from` are ignored. */
export function findLastUnparsedStep(steps: Step[], from?: Invocation | null): UnparsedStep | null {
  for (let at = steps.length - 1; at >= 0; at--) {
    const step = steps[at] as Step;
    const cause = findUnparsedCause(step, at === 0 ? from : null);
    if (cause) return { step, cause };
  }
  return null;
}
