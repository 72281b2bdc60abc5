import { countLines, truncateMiddle } from '../base/excerpt.ts';
import type { JsonObject } from '../base/json.ts';
import { withoutEscapeSequences } from '../base/one-line.ts';
import type { EventLocation, Step, StepStatus, ToolCall } from '../session/session.ts';
import type { ReadOptions } from './format.ts';
import { correctedStatus } from './step-results.ts';
import { parseToolCall } from './tool-calls.ts';

export type StepResult = Pick<
  Step,
  'status' | 'endTime' | 'endLine' | 'output' | 'wholeOutput' | 'outputLength' | 'outputLines'
>;

/** How a tool call ended, as parsed from the log. */
export interface ToolResult {
  status: StepStatus;
  text: string;
}

const MAX_OUTPUT_LENGTH = 4000;

function parseToolCallCached(tool: string, input: JsonObject, { callCache, keepsWholeText }: ReadOptions): ToolCall {
  const cached = callCache?.get(input);
  if (cached?.tool === tool) return cached;
  const call = parseToolCall(tool, input, keepsWholeText === true);
  callCache?.set(input, call);
  return call;
}

export function createPendingStep(
  location: EventLocation,
  responseId: string,
  tool: string,
  input: JsonObject,
  options: ReadOptions,
): Step {
  const pending = {
    kind: 'step' as const,
    line: location.line,
    time: location.time,
    thread: location.thread,
    log: location.log,
    responseId,
    status: 'unknown' as const,
    endTime: null,
    endLine: null,
    output: '',
    wholeOutput: null,
    outputLength: 0,
    outputLines: 0,
    background: null,
    lacksSubAgentLog: false,
    lacksStatus: false,
  };
  // Spreading into a literal is several times slower, and this runs for every step.
  return Object.assign(pending, parseToolCallCached(tool, input, options));
}

/** A failure with no output keeps its exit code as text. Only the code distinguishes "no match" from a crash. */
export function resultFromExitCode(code: number, text: string): ToolResult {
  return code === 0 ? { status: 'ok', text } : { status: 'failed', text: text.trim() ? text : `Exit code ${code}` };
}

export function truncateOutput(text: string): string {
  return withoutEscapeSequences(truncateMiddle(text, MAX_OUTPUT_LENGTH));
}

export function buildStepResult(
  location: EventLocation,
  { status, text }: ToolResult,
  options: ReadOptions,
): StepResult {
  return {
    status,
    endTime: location.time,
    endLine: location.line,
    output: truncateOutput(text),
    wholeOutput: options.keepsWholeText ? text : null,
    outputLength: text.length,
    outputLines: countLines(text),
  };
}

export function closeStep(step: Step, result: StepResult): void {
  Object.assign(step, result);
  step.status = correctedStatus(step);
}
