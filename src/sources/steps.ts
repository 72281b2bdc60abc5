import { bothEnds, countLines, withoutEscapeSequences } from '../base/excerpt.ts';
import type { JsonObject } from '../base/json.ts';
import type { Place, Step, StepStatus, ToolCall } from '../session/session.ts';
import type { ReadOptions } from './format.ts';
import { toolCallOf } from './tool-calls.ts';

export type StepResult = Pick<
  Step,
  'status' | 'endTime' | 'endLine' | 'output' | 'wholeOutput' | 'outputLength' | 'outputLines'
>;

/** How a step ended, in a reader's terms. */
export interface Ending {
  status: StepStatus;
  text: string;
}

const KEPT_OUTPUT = 4000;
const SEARCH_PROGRAMS = new Set(['grep', 'egrep', 'fgrep', 'rg', 'ag', 'ack', 'pgrep', 'which', 'select-string']);

function callOf(tool: string, input: JsonObject, { knownCalls, keepsWholeText }: ReadOptions): ToolCall {
  const known = knownCalls?.get(input);
  if (known?.tool === tool) return known;
  const call = toolCallOf(tool, input, keepsWholeText === true);
  knownCalls?.set(input, call);
  return call;
}

export function openStep(
  place: Place,
  responseId: string,
  tool: string,
  input: JsonObject,
  options: ReadOptions,
): Step {
  const pending = {
    kind: 'step' as const,
    line: place.line,
    time: place.time,
    thread: place.thread,
    log: place.log,
    responseId,
    status: 'unknown' as const,
    endTime: null,
    endLine: null,
    output: '',
    wholeOutput: null,
    outputLength: 0,
    outputLines: 0,
    background: null,
    hidesWork: false,
    hidesStatus: false,
  };
  // Spreading into a literal is several times slower, and this runs for every step.
  return Object.assign(pending, callOf(tool, input, options));
}

/** A silent failure keeps its code, which is all that tells a search with no match from a crash. */
export function exitedWith(code: number, text: string): Ending {
  return code === 0 ? { status: 'ok', text } : { status: 'failed', text: text.trim() ? text : `Exit code ${code}` };
}

export function keptOutput(text: string): string {
  return withoutEscapeSequences(bothEnds(text, KEPT_OUTPUT));
}

export function stepResult(place: Place, { status, text }: Ending, options: ReadOptions): StepResult {
  return {
    status,
    endTime: place.time,
    endLine: place.line,
    output: keptOutput(text),
    wholeOutput: options.keepsWholeText ? text : null,
    outputLength: text.length,
    outputLines: countLines(text),
  };
}

/** grep and its kin exit with 1, and print nothing, when there is no match. */
function foundNothing(step: Step): boolean {
  const last = step.invocations.at(-1);
  const searches = last && (SEARCH_PROGRAMS.has(last.program) || (last.program === 'git' && last.args[0] === 'grep'));
  if (!searches && step.toolKind !== 'search') return false;
  return /^(?:Exit code 1|Error|No (?:matches|files) found\.?)?$/.test(step.output.trim());
}

export function closeStep(step: Step, result: StepResult): void {
  Object.assign(step, result);
  if (step.status === 'failed' && foundNothing(step)) step.status = 'ok';
}
