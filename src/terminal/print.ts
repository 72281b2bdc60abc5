import { homedir } from 'node:os';
import { type Gate, hasFailed } from '../analysis/gate.ts';
import type { ReportScope } from '../analysis/selection.ts';
import type { FileProblem } from '../base/errors.ts';
import { clamp } from '../base/numbers.ts';
import type { CwdAndHome } from '../render/figures.ts';
import { renderGate } from '../render/gate.ts';
import { formatGateAnnotations } from '../render/github.ts';
import { TerminalPage } from '../render/page.ts';
import { EXIT_CODES, escapeCiCommands, printError, printJson } from './messages.ts';

const PIPED_COLUMNS = 80;
const MIN_COLUMNS = 72;
const MAX_COLUMNS = 140;

function wantsColour(stream: NodeJS.WriteStream): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env;
  if (NO_COLOR) return false;
  return FORCE_COLOR ? FORCE_COLOR !== '0' && FORCE_COLOR !== 'false' : stream.isTTY && TERM !== 'dumb';
}

export function cwdAndHome(): CwdAndHome {
  return { cwd: process.cwd(), home: homedir() };
}

export function renderPageToText(
  draw: (page: TerminalPage) => void,
  stream: NodeJS.WriteStream = process.stdout,
): string {
  const columns = stream.isTTY ? clamp(stream.columns || PIPED_COLUMNS, MIN_COLUMNS, MAX_COLUMNS) : PIPED_COLUMNS;
  const page = new TerminalPage({ columns, colour: wantsColour(stream), ...cwdAndHome() });
  draw(page);
  return page.toString();
}

export function printPage(draw: (page: TerminalPage) => void, stream: NodeJS.WriteStream = process.stdout): void {
  const text = renderPageToText(draw, stream);
  if (text.trim() !== '') stream.write(escapeCiCommands(text));
}

interface CommandResult {
  errors: FileProblem[];
  complete: boolean;
  gate?: Gate | null;
}

/** Prints the errors and sets the exit code. */
export function finishCommand(
  { errors, complete, gate }: CommandResult,
  stdoutIsData: boolean,
  isUsable: boolean,
): void {
  // When stdout holds data, explain the failure on stderr so that it shows in the CI log.
  if (gate && !gate.passed && stdoutIsData) printPage((page) => renderGate(page, gate), process.stderr);
  if (gate && process.env.GITHUB_ACTIONS === 'true')
    (stdoutIsData ? process.stderr : process.stdout).write(formatGateAnnotations(gate, cwdAndHome()));
  for (const { path, message } of errors) printError(`${path}: ${message}`);

  if (gate && hasFailed(gate)) process.exitCode = EXIT_CODES.gateFailed;
  else if (!isUsable || !complete || gate?.passed === false) process.exitCode = EXIT_CODES.error;
}

/** False if there were errors and no input could be read. Only the errors are printed in that case. */
export function hasReportToPrint({ known, errors }: ReportScope & CommandResult): boolean {
  return known.agents.length > 0 || errors.length === 0;
}

/** Prints a report over many sessions and its errors, and sets the exit code. */
export function printReport<Report extends ReportScope & CommandResult>(
  report: Report,
  { json = false }: { json?: boolean },
  draw: (page: TerminalPage, report: Report) => void,
): void {
  if (json) printJson(report);
  else if (hasReportToPrint(report)) printPage((page) => draw(page, report));
  finishCommand(report, json, hasReportToPrint(report));
}

export function printResult<Result>(
  result: Result,
  { json = false }: { json?: boolean },
  draw: (page: TerminalPage, result: Result) => void,
): void {
  if (json) printJson(result);
  else printPage((page) => draw(page, result));
}
