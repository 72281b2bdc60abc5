import { firstChars } from '../../base/excerpt.ts';
import { asNumber, asObject, asText, type JsonObject, parseJson } from '../../base/json.ts';
import type { StepStatus } from '../../session/session.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';

/** What a tool returned, without Codex's header. */
export interface ToolOutput {
  text: string;
  code: number | null;
  /** Set while the command is still running. */
  processId: string | null;
}

const OUTPUT_HEADER_REGEX = /^(?:Chunk ID: |Exit code: |Wall time:|Command: |Process (?:exited|running) with)/;

/** Outputs have no error flag, so the status comes from Codex's own error messages. */
const ERROR_STATUS_REGEXES: [StepStatus, RegExp][] = [
  ['rejected', /^(?:.{0,300}Rejected\(\\?")?(?:exec command |patch )?rejected by user/],
  ['cancelled', /^(?:Wall time: .{0,30}\n)?aborted(?: by user|$)|^(?:exec command|patch) rejected|^approval policy is/],
  [
    'failed',
    /^(?:failed (?:in sandbox|to parse function arguments)|execution error|error: |unsupported (?:custom tool )?call|command timed out|tool call (?:error|failed)|err: |(?:apply_patch verification|exec_command|write_stdin|collab spawn) failed)/,
  ],
];

function parseJsonOutput(value: JsonObject): ToolOutput | null {
  const code = asNumber(value.exit_code ?? asObject(value.metadata).exit_code);
  const processId = asNumber(value.session_id);
  if (typeof value.output !== 'string' || (code ?? processId) === null) return null;
  return { text: asText(value.output), code, processId: code === null ? String(processId) : null };
}

export function parseToolOutput(raw: string): ToolOutput {
  const plain = { text: raw, code: null, processId: null };
  if (raw.startsWith('{')) return parseJsonOutput(asObject(parseJson(raw))) ?? plain;
  if (!OUTPUT_HEADER_REGEX.test(raw)) return plain;
  // A command can print lines that look like the header, so search only the text above its output.
  const end = /\nOutput:(?:\n|$)/.exec(raw);
  const header = raw.slice(0, end?.index);
  const code = asNumber(/^(?:Exit code:|Process exited with code) (-?\d+)$/m.exec(header)?.[1]);
  const processId = /^Process running with session ID (\d+)$/m.exec(header)?.[1] ?? null;
  return { text: end ? raw.slice(end.index + end[0].length) : raw, code, processId };
}

/** `defaultStatus` applies if the output has no exit code and matches no known error message. */
export function outputToToolResult({ text, code, processId }: ToolOutput, defaultStatus: StepStatus): ToolResult {
  if (code !== null || processId !== null) return resultFromExitCode(code ?? 0, text);
  const start = firstChars(text, 400);
  return { status: ERROR_STATUS_REGEXES.find(([, pattern]) => pattern.test(start))?.[0] ?? defaultStatus, text };
}

/** Reads the item that Codex logs, in a rollout or a stream, when a command, a patch or an MCP call ends. */
export function endItemToToolResult(item: JsonObject): ToolResult {
  const text = asText(item.aggregated_output) || asText(item.stdout) + asText(item.stderr);
  // A sandbox rule also gives `declined`, so it does not count as a rejection by the user.
  if (item.status === 'declined') return { status: 'cancelled', text };
  const failed = item.status === 'failed' || item.success === false || asObject(item.result).isError === true;
  return resultFromExitCode(asNumber(item.exit_code) ?? Number(failed), text);
}
