import { asNonEmptyString, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { createFileEdit } from '../../session/file-edit.ts';
import type { EventLocation, FileEdit, ModelResponse, Step } from '../../session/session.ts';
import { parseToolInput, toContentBlocks, toolResultToText } from '../fields.ts';
import type { SessionLog } from '../session-log.ts';
import { resultFromExitCode } from '../steps.ts';
import { extractShellCommand, parseToolCall } from '../tool-calls.ts';
import { endItemToToolResult, outputToToolResult, parseToolOutput, type ToolOutput } from './output.ts';
import { parseCallsInScript } from './script.ts';

const MAX_UNREPORTED_STEPS = 200;
const SCRIPT_OUTPUT_HEADER_REGEX =
  /^Script (completed|failed|terminated|running with cell ID (\w+))\n(?:.*\n){0,2}?Output:\n?/;

/** Converts the files of a `FileChange` item to a patch that has only file headers. */
export function changesToPatchInput(changes: unknown): JsonObject {
  const paths = Array.isArray(changes) ? asObjects(changes).map(({ path }) => path) : Object.keys(asObject(changes));
  return { input: paths.map((path) => `*** Update File: ${asText(path)}`).join('\n') };
}

/** The stream lists the files that a patch added, changed or deleted, but not their text. */
export function changesToFileEdits(changes: unknown): FileEdit[] {
  return asObjects(changes).map(({ path, kind }) =>
    createFileEdit(asText(path), kind === 'add' ? 'create' : kind === 'delete' ? 'delete' : 'update'),
  );
}

/** Matches Codex's calls to their results, which can arrive in an output, an event or a later poll of the process. */
export class CallTracker {
  private readonly log: SessionLog;
  /** The steps inside each script, keyed by its cell id and by the id of each call that runs it or waits for it. */
  private readonly scripts: Map<unknown, Step[]> = new Map();
  /** Script steps whose end event has not arrived yet. A command can end long after its script. */
  private unreported: Step[] = [];
  private readonly reported: Set<Step> = new Set();
  private readonly polledProcesses: Map<Step, string> = new Map();

  constructor(log: SessionLog) {
    this.log = log;
  }

  addCall(item: JsonObject, response: ModelResponse, location: EventLocation): void {
    const callId = asNonEmptyString(item.call_id ?? item.id);
    const name = asNonEmptyString(item.name) ?? asText(item.type).replace(/_call$/, '');
    if (name === 'exec' && typeof item.input === 'string') {
      this.scripts.set(callId, this.openScriptSteps(item.input, response, location));
      return;
    }
    const input = parseToolInput(item.arguments ?? item.input ?? item.action);
    const step = this.openCallStep(location, response, callId, name, input);
    const awaited = name === 'wait' && this.scripts.get(`cell ${asText(input.cell_id)}`);
    if (awaited) this.scripts.set(callId, awaited);
    // The provider runs these itself, and no output follows.
    if (/^(?:web_search|image_generation)$/.test(name)) this.log.close(step, location, endItemToToolResult(item));
  }

  private openCallStep(
    location: EventLocation,
    response: ModelResponse,
    callId: string | null,
    name: string,
    input: JsonObject,
  ): Step {
    const step = this.log.call(location, response, callId, name, input);
    if (name === 'write_stdin')
      this.polledProcesses.set(step, `${Number(asText(input.session_id) || input.session_id)}`);
    return step;
  }

  private openScriptSteps(script: string, response: ModelResponse, location: EventLocation): Step[] {
    const calls = parseCallsInScript(script);
    if (calls.length === 0) calls.push({ name: 'script', input: { script } });
    const steps = calls.map(({ name, input }) => this.openCallStep(location, response, null, name, input));
    this.unreported = [...this.unreported, ...steps].slice(-MAX_UNREPORTED_STEPS);
    return steps;
  }

  addOutput(item: JsonObject, location: EventLocation): void {
    const step = this.log.step(item.call_id);
    const inner = this.scripts.get(item.call_id);
    if (!inner) {
      const { output } = item;
      const text = toolResultToText(asObject(output).content ?? output);
      if (step)
        this.applyOutput(step, location, parseToolOutput(text), asObject(output).success === false ? 'failed' : 'ok');
      return;
    }
    this.log.close(step, location, { status: 'ok', text: '' });
    const [first = '', ...rest] = toContentBlocks(item.output).map((part) => asText(part.text));
    const [header = '', state, cell] = SCRIPT_OUTPUT_HEADER_REGEX.exec(first) ?? [];
    const printed = first === header ? rest : [first.slice(header.length), ...rest];
    if (cell) this.scripts.set(`cell ${cell}`, inner);
    for (const [at, each] of inner.entries()) {
      const isLast = at === inner.length - 1;
      const text = printed.length === inner.length ? printed[at] : isLast ? printed.join('\n') : '';
      // A script completes whatever its commands' exit codes are. It fails only on an error from another tool.
      const status = state === 'failed' && isLast ? 'failed' : each.toolKind === 'shell' ? 'unknown' : 'ok';
      this.applyOutput(each, location, parseToolOutput(text ?? ''), status);
    }
  }

  private applyOutput(
    step: Step,
    location: EventLocation,
    output: ToolOutput,
    defaultStatus: 'ok' | 'failed' | 'unknown',
  ): void {
    const { text, code, processId } = output;
    const process = this.polledProcesses.get(step);
    if (process) this.log.updateRunning(process, text, code === null ? null : (all) => resultFromExitCode(code, all));
    const result = outputToToolResult(process && code !== null ? { ...output, code: 0 } : output, defaultStatus);
    if (this.reported.has(step) && result.status !== 'rejected' && code === null) return;
    this.log.close(step, location, result);
    if (processId !== null && !process) this.log.leaveRunning(step, processId);
  }

  /** Handles the end event of a command or a patch. Inside a script, this is the only reliable source of the status. */
  addEndEvent(item: JsonObject, isPatch: boolean, response: () => ModelResponse, location: EventLocation): void {
    const id = asText(item.call_id ?? item.id);
    const step =
      this.log.step(id) ?? (id.startsWith('exec-') ? this.claimScriptStep(item, isPatch, response, location) : null);
    if (!step || step.status === 'rejected') return;
    this.reported.add(step);
    // A background command ends during later steps. Keep its first end time, so that it does not take their time.
    const end = step.endLine === null ? location : { ...location, line: step.endLine, time: step.endTime };
    this.log.close(step, end, endItemToToolResult(item));
  }

  private claimScriptStep(
    item: JsonObject,
    isPatch: boolean,
    response: () => ModelResponse,
    location: EventLocation,
  ): Step {
    const [tool, input] = isPatch
      ? ['apply_patch', changesToPatchInput(item.changes)]
      : ['exec_command', { command: item.command }];
    const command = isPatch ? null : extractShellCommand(item);
    const candidates = this.unreported.filter((step) => step.toolKind === (isPatch ? 'edit' : 'shell'));
    const running = candidates.filter((step) => step.endLine === null);
    const step =
      [...running, ...candidates.reverse()].find((each) => each.command === command) ??
      running[0] ??
      this.log.call(location, response(), null, tool, input);
    // The script built the argument dynamically, so only the event has its value.
    if (isPatch ? step.paths.length === 0 : step.command !== command)
      Object.assign(step, parseToolCall(tool, input, false));
    this.unreported = this.unreported.filter((each) => each !== step);
    return step;
  }
}
