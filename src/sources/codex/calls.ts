import { asObject, asObjects, asString, asText, type JsonObject } from '../../base/json.ts';
import { fileEdit } from '../../session/file-edit.ts';
import type { EventLocation, FileEdit, Response, Step } from '../../session/session.ts';
import { contentBlocksOf, inputOf, resultTextOf } from '../fields.ts';
import type { SessionLog } from '../session-log.ts';
import { resultFromExitCode } from '../steps.ts';
import { commandOf, toolCallOf } from '../tool-calls.ts';
import { parseOutput, resultOfItem, resultOfOutput, type ToolOutput } from './output.ts';
import { callsInScript } from './script.ts';

const MAX_UNREPORTED_STEPS = 200;
const SCRIPT_HEADER = /^Script (completed|failed|terminated|running with cell ID (\w+))\n(?:.*\n){0,2}?Output:\n?/;

/** Converts the files of a `FileChange` item to a patch that has only file headers. */
export function patchOf(changes: unknown): JsonObject {
  const paths = Array.isArray(changes) ? asObjects(changes).map(({ path }) => path) : Object.keys(asObject(changes));
  return { input: paths.map((path) => `*** Update File: ${asText(path)}`).join('\n') };
}

/** The stream lists the files that a patch added, changed or deleted, but not their text. */
export function editsOf(changes: unknown): FileEdit[] {
  return asObjects(changes).map(({ path, kind }) =>
    fileEdit(asText(path), kind === 'add' ? 'create' : kind === 'delete' ? 'delete' : 'update'),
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

  add(item: JsonObject, response: Response, location: EventLocation): void {
    const callId = asString(item.call_id ?? item.id);
    const name = asString(item.name) ?? asText(item.type).replace(/_call$/, '');
    if (name === 'exec' && typeof item.input === 'string') {
      this.scripts.set(callId, this.stepsOfScript(item.input, response, location));
      return;
    }
    const input = inputOf(item.arguments ?? item.input ?? item.action);
    const step = this.open(location, response, callId, name, input);
    const awaited = name === 'wait' && this.scripts.get(`cell ${asText(input.cell_id)}`);
    if (awaited) this.scripts.set(callId, awaited);
    // The provider runs these itself, and no output follows.
    if (/^(?:web_search|image_generation)$/.test(name)) this.log.close(step, location, resultOfItem(item));
  }

  private open(
    location: EventLocation,
    response: Response,
    callId: string | null,
    name: string,
    input: JsonObject,
  ): Step {
    const step = this.log.call(location, response, callId, name, input);
    if (name === 'write_stdin')
      this.polledProcesses.set(step, `${Number(asText(input.session_id) || input.session_id)}`);
    return step;
  }

  private stepsOfScript(script: string, response: Response, location: EventLocation): Step[] {
    const calls = callsInScript(script);
    if (calls.length === 0) calls.push({ name: 'script', input: { script } });
    const steps = calls.map(({ name, input }) => this.open(location, response, null, name, input));
    this.unreported = [...this.unreported, ...steps].slice(-MAX_UNREPORTED_STEPS);
    return steps;
  }

  addOutput(item: JsonObject, location: EventLocation): void {
    const step = this.log.step(item.call_id);
    const inner = this.scripts.get(item.call_id);
    if (!inner) {
      const { output } = item;
      const text = resultTextOf(asObject(output).content ?? output);
      if (step)
        this.applyOutput(step, location, parseOutput(text), asObject(output).success === false ? 'failed' : 'ok');
      return;
    }
    this.log.close(step, location, { status: 'ok', text: '' });
    const [first = '', ...rest] = contentBlocksOf(item.output).map((part) => asText(part.text));
    const [header = '', state, cell] = SCRIPT_HEADER.exec(first) ?? [];
    const printed = first === header ? rest : [first.slice(header.length), ...rest];
    if (cell) this.scripts.set(`cell ${cell}`, inner);
    for (const [at, each] of inner.entries()) {
      const isLast = at === inner.length - 1;
      const text = printed.length === inner.length ? printed[at] : isLast ? printed.join('\n') : '';
      // A script completes whatever its commands' exit codes are. It fails only on an error from another tool.
      const status = state === 'failed' && isLast ? 'failed' : each.toolKind === 'shell' ? 'unknown' : 'ok';
      this.applyOutput(each, location, parseOutput(text ?? ''), status);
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
    const result = resultOfOutput(process && code !== null ? { ...output, code: 0 } : output, defaultStatus);
    if (this.reported.has(step) && result.status !== 'rejected' && code === null) return;
    this.log.close(step, location, result);
    if (processId !== null && !process) this.log.leaveRunning(step, processId);
  }

  /** Handles the end event of a command or a patch. Inside a script, this is the only reliable source of the status. */
  addEnd(item: JsonObject, isPatch: boolean, response: () => Response, location: EventLocation): void {
    const id = asText(item.call_id ?? item.id);
    const step =
      this.log.step(id) ?? (id.startsWith('exec-') ? this.stepInScript(item, isPatch, response, location) : null);
    if (!step || step.status === 'rejected') return;
    this.reported.add(step);
    // A background command ends during later steps. Keep its first end time, so that it does not take their time.
    const end = step.endLine === null ? location : { ...location, line: step.endLine, time: step.endTime };
    this.log.close(step, end, resultOfItem(item));
  }

  private stepInScript(item: JsonObject, isPatch: boolean, response: () => Response, location: EventLocation): Step {
    const [tool, input] = isPatch
      ? ['apply_patch', patchOf(item.changes)]
      : ['exec_command', { command: item.command }];
    const command = isPatch ? null : commandOf(item);
    const candidates = this.unreported.filter((step) => step.toolKind === (isPatch ? 'edit' : 'shell'));
    const running = candidates.filter((step) => step.endLine === null);
    const step =
      [...running, ...candidates.reverse()].find((each) => each.command === command) ??
      running[0] ??
      this.log.call(location, response(), null, tool, input);
    // The script built the argument dynamically, so only the event has its value.
    if (isPatch ? step.paths.length === 0 : step.command !== command)
      Object.assign(step, toolCallOf(tool, input, false));
    this.unreported = this.unreported.filter((each) => each !== step);
    return step;
  }
}
