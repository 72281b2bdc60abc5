import { firstChars } from '../base/excerpt.ts';
import type { Invocation } from '../session/invocation.ts';
import type { TaskStep } from '../tasks/task.ts';

const USAGE_ERROR_REGEX =
  /\b(?:unknown|unrecogni[sz]ed|invalid|illegal|unexpected|no such|bad) (?:shorthand |json )?(?:option|flag|argument|switch|command|subcommand|field|primary)s?\b|flag provided but not defined|requires (?:an argument|a value|at least \d+ arg)|\baccepts (?:at most )?\d+ arg|arguments are required|is not a \w+ command|^usage: /im;
const COMMAND_SYNTAX_ERROR_REGEX =
  /^(?:\/?\w+\/)*(?:\(eval\)|bash|zsh|sh)\b.{0,80}(?:syntax error|parse error|unexpected EOF|bad substitution|unmatched|no matches found|bad pattern)|^jq: error: syntax|^jq: \d+ compile error|^(?:g?sed|awk): .{0,120}(?:unterminated|unknown|invalid|syntax|extra char|bad flag|expected)|regex parse error|ParserError|File "<(?:string|stdin)>", line \d+\n[^\n]*\n[^\n]*\n\s*(?:Syntax|Indentation)Error/m;
const INVALID_TOOL_CALL_ERROR_REGEX =
  /InputValidationError|Input validation error|String to replace not found|matches of the string to replace|has not been read yet|No changes to make|No such tool available|ripgrep rejected|old_?str\w* (?:was )?not found|did not appear verbatim|Invalid (?:patch|arguments|tool)|failed: SyntaxError|Failed to find (?:expected lines|context)|invalid hunk|unsupported call|Failed to edit|could not find (?:the (?:exact text|string to replace)|oldString)|oldString not found|Found (?:multiple matches|\d+ occurrences)|^(?:No match|Multiple matches) found|original chunk|must read (?:the )?file|with invalid arguments|Validation failed for tool|params must|Tool \S+ not found/i;

export function failedWithUsageError(step: TaskStep): boolean {
  // Tests of a program's own flags also print usage errors.
  const ranTests = step.checks.some(({ kind }) => kind === 'test') && step.outputLines > 40;
  return (
    step.toolKind === 'shell' &&
    step.status === 'failed' &&
    !ranTests &&
    USAGE_ERROR_REGEX.test(firstChars(step.output, 400))
  );
}

/**
 * True if the step failed because the agent called the tool wrongly, not because of a failing test, a missing file or
 * an outage.
 */
export function failedFromToolMisuse(step: TaskStep): boolean {
  if (step.status !== 'failed') return false;
  const start = firstChars(step.output, 600);
  if (start.startsWith('failed to parse function arguments')) return true;
  if (step.toolKind !== 'shell') return INVALID_TOOL_CALL_ERROR_REGEX.test(start);
  return (
    failedWithUsageError(step) ||
    COMMAND_SYNTAX_ERROR_REGEX.test(start) ||
    /^(?:Syntax|Indentation)Error\b|syntax error near/m.test(start)
  );
}

const BASIC_SHELL_PROGRAM_REGEX = /^(?:cd|echo|head|tail|cat|true|export|set|source|\.|wc|sleep|tee|mkdir|printf)$/;

/** The program that caused a usage error: the one named in the error, or else the only candidate. */
export function findMisusedInvocation(step: TaskStep): Invocation | null {
  const candidates = step.invocations.filter(
    ({ program, unparsed }) => !unparsed && !BASIC_SHELL_PROGRAM_REGEX.test(program),
  );
  const words = new Set(
    firstChars(step.output, 400)
      .toLowerCase()
      .split(/[^\w.-]+/),
  );
  const named = candidates.find(({ program }) => words.has(program));
  const unpiped = candidates.filter(({ program }) => !/^(?:grep|jq|sort)$/.test(program));
  return named ?? (new Set(unpiped.map(({ program }) => program)).size === 1 ? (unpiped[0] ?? null) : null);
}
