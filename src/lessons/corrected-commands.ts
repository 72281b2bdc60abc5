import { failedWithUsageError } from '../antipatterns/misuse.ts';
import { firstChars } from '../base/excerpt.ts';
import type { Invocation } from '../session/invocation.ts';
import type { TaskStep } from '../tasks/task.ts';

export const COMMAND_FAULTS = ['not_found', 'bad_usage', 'wrong_environment', 'unquoted_pattern'] as const;
type CommandFault = (typeof COMMAND_FAULTS)[number];

/** A command that could not run as written, and the version that then worked. Both leave out the operands. */
export interface CorrectedCommand {
  failed: string;
  /** Empty if the fix was only to drop a launcher. */
  worked: string;
  fault: CommandFault;
  line: number;
  log?: string;
}

type CommandFix = Pick<CorrectedCommand, 'failed' | 'worked'>;

const MAX_STEPS_UNTIL_RETRY = 5;
const MAX_ERROR_CHARACTERS = 600;
/** A pipe hides the exit code, so a short output that contains the error also counts as a failure. */
const MAX_ERROR_LINES = 12;
const MAX_WORDS_CHANGED = 3;
/** Limits the quadratic comparison with the retry. Later invocations rarely matter, because scripts fail early. */
const MAX_INVOCATIONS_COMPARED = 30;

const COMMAND_NOT_FOUND_REGEX =
  /command not found: ([\w.+-]+)|([\w.+-]+): (?:command )?not found$|'([\w.+-]+)' is not recognized as|Command '([\w.+-]+)' not found/m;
const MISSING_SCRIPT_ERROR_REGEX = /(?:Missing script|No rule to make target|Script not found).*/;
const ENVIRONMENT_ERROR_REGEX =
  /No module named|externally[- ]managed|configured to use|only-allow|EUNSUPPORTEDPROTOCOL|Permission denied|Could not find gem/i;
const BAD_ARGUMENT_ERROR_REGEX =
  /(?:unknown|unrecogni[sz]ed|invalid|illegal|no such) (?:shorthand )?(?:option|flag|argument|command|subcommand)\b.*/i;
const PLAIN_SHELL_WORD_REGEX = /^(?:&&|[\w@:./+-]{1,60})$/;
const SOURCE_BUILTIN_REGEX = /^(?:source|\.)$/;

function commandWords({ launchers, path, args }: Invocation): string[] {
  return [...launchers.split(' ').filter(Boolean), path, ...args];
}

function detectCommandFault(step: TaskStep): CommandFault | null {
  const isShort = step.status !== 'rejected' && step.outputLines <= MAX_ERROR_LINES;
  if (step.status !== 'failed' && !isShort) return null;
  const error = firstChars(step.output, MAX_ERROR_CHARACTERS);
  if (/not (?:found|recognized)/.test(error) && COMMAND_NOT_FOUND_REGEX.test(error)) return 'not_found';
  if (/:(?:\d+:)? no matches found: /.test(error)) return 'unquoted_pattern';
  if (failedWithUsageError(step) || (isShort && BAD_ARGUMENT_ERROR_REGEX.test(error))) return 'bad_usage';
  return ENVIRONMENT_ERROR_REGEX.test(error) || MISSING_SCRIPT_ERROR_REGEX.test(error) ? 'wrong_environment' : null;
}

function commonSuffixLength(a: string[], b: string[]): number {
  let count = 0;
  while (count < a.length && a.at(-1 - count) === b.at(-1 - count)) count++;
  return count;
}

/**
 * Detects a different program or launcher with the same operands:
 * `python x.py` to `python3 x.py`, or `pytest` to `uv run pytest`.
 */
function findProgramFix(before: string[], after: string[], missing: string | undefined): CommandFix | null {
  const kept = commonSuffixLength(before, after);
  const isVersioned = after[0] !== before[0] && after[0]?.replace(/[\d.]+$/, '') === before[0];
  if (isVersioned) return { failed: before[0] as string, worked: after[0] as string };
  const isLauncher = kept === before.length || kept === after.length;
  // Shared flags are not enough: running two programs with --version does not make one a replacement for the other.
  const hasOperand = before.slice(before.length - kept).some((word) => !word.startsWith('-'));
  if (!hasOperand || before[0] === after[0]) return null;
  if (missing && kept === after.length && before[0] === missing) return { failed: missing, worked: '' };
  // If only a launcher was added or removed, include the program name for context.
  const left = isLauncher ? kept - 1 : kept;
  const [failed, worked] = [before.slice(0, before.length - left), after.slice(0, after.length - left)];
  const isSmall = failed.length <= MAX_WORDS_CHANGED && worked.length <= MAX_WORDS_CHANGED + 1;
  return isSmall ? { failed: failed.join(' '), worked: worked.join(' ') } : null;
}

/**
 * Detects that the word at index `at` was dropped or replaced:
 * `cat -A` to `cat -v`, or `npm run check` to `npm run lint`.
 */
function findArgumentFix(before: string[], after: string[], at: number): CommandFix | null {
  const nameOf = (word: string): string => word.replace(/=.*/, '');
  const wrong = before[at];
  if (!wrong || after[0] !== before[0] || after.includes(wrong)) return null;
  const start = before.slice(0, Math.min(at, MAX_WORDS_CHANGED)).filter((word) => /^[a-z][a-z-]*\d?$/.test(word));
  const later = new Set(after);
  const keepsOperands = before.every((word) => word === wrong || word.startsWith('-') || later.has(word));
  if (!keepsOperands || start.length === 0) return null;
  const earlier = new Set(before);
  const isOption = wrong.startsWith('-');
  const replacement = after.filter((word) => !earlier.has(word) && word.startsWith('-') === isOption).slice(0, 1);
  if (replacement.length === 0 && !isOption) return null;
  return { failed: [...start, nameOf(wrong)].join(' '), worked: [...start, ...replacement.map(nameOf)].join(' ') };
}

/** Returns a function that finds the index of the argument named in the error, or -1. */
function createBadArgumentFinder(error: string): (words: string[]) => number {
  const errorLine = BAD_ARGUMENT_ERROR_REGEX.exec(error)?.[0] ?? MISSING_SCRIPT_ERROR_REGEX.exec(error)?.[0] ?? '';
  const named = new Set(errorLine.split(/[^\w:.-]+/).map((word) => word.replace(/^-+|[:.]+$/g, '')));
  named.delete('');
  return (words) => words.findIndex((word, at) => at > 0 && named.has(word.replace(/^-+|=.*/g, '')));
}

function findFixInRetry(step: TaskStep, fault: CommandFault, retry: TaskStep): CommandFix | null {
  const error = firstChars(step.output, MAX_ERROR_CHARACTERS);
  const missing = COMMAND_NOT_FOUND_REGEX.exec(error)?.slice(1).find(Boolean);
  const activation = retry.invocations.find(({ program }) => SOURCE_BUILTIN_REGEX.test(program));
  const isNewlyActive = activation && !step.invocations.some(({ program }) => SOURCE_BUILTIN_REGEX.test(program));
  const retried = retry.invocations.map(commandWords);
  const retriedLines = new Set(retried.map((after) => after.join(' ')));
  const pattern = /no matches found: (\S+)/.exec(error)?.[1] ?? '';
  const keepsPattern = retried.some((after) => after.includes(pattern));
  const findBadArgument = createBadArgumentFinder(error);
  let comparedCount = 0;
  for (const invocation of step.invocations) {
    const before = commandWords(invocation);
    const badIndex = findBadArgument(before);
    if (missing !== undefined && !before.slice(0, MAX_WORDS_CHANGED).includes(missing)) continue;
    if (fault === 'bad_usage' && badIndex < 0) continue;
    if (fault === 'unquoted_pattern') {
      if (keepsPattern && before.includes(pattern)) return { failed: '*', worked: "'*'" };
    } else if (retriedLines.has(before.join(' '))) {
      if (isNewlyActive && fault !== 'bad_usage' && invocation.program !== 'cd')
        return { failed: invocation.program, worked: `source ${activation.args[0]} && ${invocation.program}` };
    } else if (comparedCount++ < MAX_INVOCATIONS_COMPARED) {
      for (const after of retried) {
        const change = findProgramFix(before, after, missing) ?? findArgumentFix(before, after, badIndex);
        if (change) return change;
      }
    }
  }
  return null;
}

function hasOnlyPlainWords({ failed, worked }: CommandFix): boolean {
  return `${failed} ${worked}`
    .trim()
    .split(' ')
    .every((word) => PLAIN_SHELL_WORD_REGEX.test(word));
}

/**
 * The distinct corrections in a task. The search for a retry stops at an edit, because the edit may be what fixed the
 * command.
 */
export function findCorrectedCommands(steps: TaskStep[]): CorrectedCommand[] {
  const found = new Map<string, CorrectedCommand>();
  for (const [at, step] of steps.entries()) {
    const fault = step.toolKind === 'shell' ? detectCommandFault(step) : null;
    if (fault === null) continue;
    for (const retry of steps.slice(at + 1, at + 1 + MAX_STEPS_UNTIL_RETRY)) {
      if (retry.toolKind === 'edit') break;
      const isCandidate = retry.thread === step.thread && retry.status !== 'failed' && retry.status !== 'rejected';
      const change = isCandidate && detectCommandFault(retry) === null ? findFixInRetry(step, fault, retry) : null;
      if (!change || (fault !== 'unquoted_pattern' && !hasOnlyPlainWords(change))) continue;
      const key = `${change.failed}\n${change.worked}`;
      if (!found.has(key)) found.set(key, { ...change, fault, line: step.line, ...(step.log && { log: step.log }) });
      break;
    }
  }
  return [...found.values()];
}
