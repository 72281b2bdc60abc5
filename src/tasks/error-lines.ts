import { firstChars } from '../base/excerpt.ts';

const MAX_LINES = 8;
/** Runners print the causes first and their summary last. */
const MAX_CAUSE_LINES = 4;
const SUMMARY_LINES = 2;
const SEARCHED_LINE_LENGTH = 300;

const ERROR_LINE_REGEX =
  /error\b|exception\b|\bfail(?:s|ed|ing|ures?)?\b|\b(?:fatal|panic(?:ked)?|denied|refused|cannot|can't|could ?n[o']t|unable to|invalid|undefined|unknown|unexpected|missing|conflict|rejected|not (?:found|ok|allowed|defined)|no such|does not exist|timed out|(?:expected|received|actual|want|got):)|^E {2}|[✗✘✖×●❌]|^\S+\.\w{1,6}[:(]\d+[:,)]/i;
/** Passing tests are often named after the errors that they test for. */
const HARMLESS_LINE_REGEX =
  /^\s*(?:[✓✔√]|ok\b|PASS|--- PASS|=== (?:RUN|CONT|PAUSE)|at\s|npm (?:warn|notice)|\? )|\bPASSED\b|\(pass\)|\.\.\. ok$|(?<![1-9] (?:error|fail).*)\b0 (?:error|fail)/;

function isErrorLine(line: string): boolean {
  const start = firstChars(line, SEARCHED_LINE_LENGTH);
  return ERROR_LINE_REGEX.test(start) && !HARMLESS_LINE_REGEX.test(start);
}

export function hasErrorLine(output: string): boolean {
  return output.split('\n').some(isErrorLine);
}

/** The few lines of a failed step's output that say what went wrong. If none stands out, these are the last ones. */
export function pickErrorLines(output: string): string[] {
  const all = output.replace(/<\/?tool_use_error>/g, '').split(/[\r\n]+/);
  const lines = [...new Set(all.map((line) => line.trim()))].filter((line) => /[\p{L}\p{N}]/u.test(line));
  if (lines.length <= MAX_LINES) return lines;
  const errors = [...lines.keys()].filter((at) => isErrorLine(lines[at] as string));
  if (errors.length === 0) return [lines[0] as string, ...lines.slice(1 - MAX_LINES)];
  const causes = errors.slice(0, MAX_CAUSE_LINES);
  // A line that names a failed test is usually followed by the reason.
  const reasons = causes.map((at) => at + 1).filter((at) => !HARMLESS_LINE_REGEX.test(lines[at] ?? 'ok'));
  const picked = [...new Set([...causes, ...errors.slice(-SUMMARY_LINES), ...reasons])].slice(0, MAX_LINES);
  return picked.sort((a, b) => a - b).map((at) => lines[at] as string);
}
