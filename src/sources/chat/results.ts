import { head } from '../../base/excerpt.ts';
import { asNumber, asObject, asString, type JsonObject, parseJson } from '../../base/json.ts';
import type { Place } from '../../session/session.ts';
import { resultTextOf } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { type StepResult, stepResult } from '../steps.ts';

const STATED_EXIT_CODE = /^(?:Exit code:? |<returncode>|Process exited with code )(-?\d+)/i;
const STATED_ERROR = /^(?:Error:|<tool_use_error>|Traceback \(most recent call last\))/i;

function exitCodeOf(fields: JsonObject): number | null {
  return asNumber(fields.exit_code ?? fields.exitCode ?? fields.returncode ?? asObject(fields.metadata).exit_code);
}

/** A tool message or `tool_result` block. Its flags decide; with none, a result that opens with an error failed. */
export function chatResult(fields: JsonObject, place: Place, options: ReadOptions): StepResult {
  const raw = resultTextOf(fields.content);
  const inner = raw.startsWith('{') ? asObject(parseJson(raw)) : {};
  const streams = exitCodeOf(inner) === null ? null : [inner.output, inner.stdout, inner.stderr].filter(asString);
  const text = streams?.join('\n') ?? raw;
  const start = head(text, 100).trimStart();

  const flaggedCode = exitCodeOf(fields) ?? exitCodeOf(inner);
  const isFlagged = flaggedCode !== null || typeof fields.is_error === 'boolean';
  const failed = isFlagged
    ? fields.is_error === true || (flaggedCode ?? 0) !== 0
    : Number(STATED_EXIT_CODE.exec(start)?.[1] ?? 0) !== 0 || STATED_ERROR.test(start);
  // A silent failure keeps its code, which is all that tells a search with no match from a crash.
  return stepResult(place, failed ? 'failed' : 'ok', text || (failed ? `Exit code ${flaggedCode ?? 1}` : ''), options);
}
