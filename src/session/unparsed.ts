import { head } from '../base/excerpt.ts';
import type { Invocation, UnparsedCause } from './invocation.ts';
import type { Step } from './session.ts';

const CAUSE_TEXTS: Record<UnparsedCause, string> = {
  too_long: 'is too long to parse',
  too_deep: 'is nested too deeply to parse',
  bad_syntax: 'has syntax that could not be parsed',
};
const SHELL_SYNTAX_ERROR = /^\S{0,40}(?:sh|\(eval\)):.{0,80}(?:syntax error|parse error|unexpected EOF|unmatched)/im;

/** What follows "the command" in a sentence. */
export function unparsedText(cause: UnparsedCause): string {
  return CAUSE_TEXTS[cause];
}

/** Why a part of the step's command that may have run was not parsed. With `from`, only that program and later ones count. */
export function unparsedCause({ invocations, status, output }: Step, from?: Invocation | null): UnparsedCause | null {
  const at = invocations.findLastIndex(({ unparsed }) => unparsed);
  const cause = invocations[at]?.unparsed;
  if (!cause || status === 'rejected' || status === 'cancelled' || (from && invocations.indexOf(from) > at))
    return null;
  // A shell stops at a syntax error too, so what the parser missed there never ran.
  return cause === 'bad_syntax' && status === 'failed' && SHELL_SYNTAX_ERROR.test(head(output, 400)) ? null : cause;
}

export interface UnparsedStep {
  step: Step;
  cause: UnparsedCause;
}

/** The last step that may have run something unknown. `from` is a program of the first step, before which nothing counts. */
export function lastUnparsed(steps: Step[], from?: Invocation | null): UnparsedStep | null {
  for (let at = steps.length - 1; at >= 0; at--) {
    const step = steps[at] as Step;
    const cause = unparsedCause(step, at === 0 ? from : null);
    if (cause) return { step, cause };
  }
  return null;
}
