import { firstChars } from '../base/excerpt.ts';
import type { Step } from '../session/session.ts';
import { findTagContent } from './tags.ts';

const SEARCH_PROGRAMS = new Set(['grep', 'egrep', 'fgrep', 'rg', 'ag', 'ack', 'pgrep', 'which']);

/** What harnesses answer when a rule or a hook stops a call. No program that ran would print these. */
const DENIAL_REGEX =
  /^(?:<tool_use_error>|Error: )?(?:Permission (?:to use \S+ [^\n]{0,2000}?(?:has been|was) denied|for this (?:action|tool use|command) (?:has been|was) denied|denied by hook)|Tool permission request failed|This command requires approval|\S+ operation blocked by hook|Tool execution (?:for \S+ )?denied by policy|The user has specified a rule which prevents)/;

const BACKGROUND_NOTE_REGEX = /^Command [^\n]{0,80}\bbackground\w*(?: by user)? (?:with |\()ID: ([\w-]+)/;

export interface BackgroundCommandExit {
  id: string;
  passed: boolean;
  output: string | null;
}

/** grep and similar programs exit with 1 and print nothing when there is no match. */
function isSearchWithNoMatches(step: Step): boolean {
  const last = step.invocations.at(-1);
  const searches = last && (SEARCH_PROGRAMS.has(last.program) || (last.program === 'git' && last.args[0] === 'grep'));
  if (!searches && step.toolKind !== 'search') return false;
  return /^(?:Exit code 1|Error|No (?:matches|files) found\.?)?$/.test(step.output.trim());
}

/** Logs flag as errors some results that are no failure of the call. */
export function correctedStatus(step: Step): Step['status'] {
  if (step.status !== 'failed' && !(step.toolKind === 'shell' && step.status === 'ok')) return step.status;
  if (DENIAL_REGEX.test(firstChars(step.output, 2200))) return 'cancelled';
  return step.status === 'failed' && isSearchWithNoMatches(step) ? 'ok' : step.status;
}

/** The id of a command that was started in the background or moved there, and so has no result yet. */
export function parseBackgroundCommandId(text: string): string | null {
  return BACKGROUND_NOTE_REGEX.exec(text)?.[1] ?? null;
}

/** Reads how a background command ended, from a notification or from the result of polling it. */
export function parseBackgroundExit(text: string, askedId: string | null): BackgroundCommandExit | null {
  const id = findTagContent(text, 'task-id') ?? findTagContent(text, 'task_id') ?? askedId;
  const code = findTagContent(text, 'exit_code') ?? /exit code (\d+)/.exec(findTagContent(text, 'summary') ?? '')?.[1];
  if (id === null || (code === undefined && findTagContent(text, 'status') !== 'failed')) return null;
  return { id, passed: code === '0', output: findTagContent(text, 'output') ?? findTagContent(text, 'stdout') };
}
