import { firstChars, lastChars } from '../../base/excerpt.ts';
import { asNonEmptyString, asNumber, asObject, type JsonObject, parseJson } from '../../base/json.ts';
import { toolResultToText } from '../fields.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';

const LEADING_EXIT_CODE_REGEX = /^(?:Exit code:? |<returncode>|Process exited with code )(-?\d+)/i;
const TRAILING_EXIT_CODE_REGEX =
  /^(?:\[(?:The command completed|Command finished) with exit code|\(?Command exited with code) (-?\d+)/m;
const ERROR_PREFIX_REGEX = /^(?:Error:|<tool_use_error>|Traceback \(most recent call last\))/i;
const OUTPUT_TAGS_REGEX = /^<returncode>-?\d+<\/returncode>\s*(?:<output>\n?)?|<\/output>$/g;

function exitCodeOf(fields: JsonObject): number | null {
  return asNumber(fields.exit_code ?? fields.exitCode ?? fields.returncode ?? asObject(fields.metadata).exit_code);
}

/** Parses a tool message or `tool_result` block. `is_error` and exit code fields take priority over the text. */
export function parseChatToolResult(fields: JsonObject): ToolResult {
  const raw = toolResultToText(fields.content);
  const inner = raw.startsWith('{') ? asObject(parseJson(raw)) : {};
  const streams =
    exitCodeOf(inner) === null
      ? null
      : [inner.output, inner.output_head, inner.output_tail, inner.stdout, inner.stderr].filter(asNonEmptyString);
  const text = streams?.join('\n') ?? raw;
  const fieldCode = exitCodeOf(fields) ?? exitCodeOf(inner);
  if (fields.is_error === true) return resultFromExitCode(fieldCode || 1, text);
  if (fieldCode !== null || fields.is_error === false) return resultFromExitCode(fieldCode ?? 0, text);

  const start = firstChars(text, 100).trimStart();
  const textCode = LEADING_EXIT_CODE_REGEX.exec(start)?.[1] ?? TRAILING_EXIT_CODE_REGEX.exec(lastChars(text, 100))?.[1];
  const output = text.startsWith('<returncode>') ? text.replace(OUTPUT_TAGS_REGEX, '') : text;
  return resultFromExitCode(Number(textCode ?? ERROR_PREFIX_REGEX.test(start)), output);
}
