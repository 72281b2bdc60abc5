import { asObject, asObjects, asString, asText, type JsonObject } from '../../base/json.ts';
import type { Place, Response, Step } from '../../session/session.ts';
import { blocksOf, inputOf, resultTextOf } from '../fields.ts';
import type { SessionLog } from '../session-log.ts';
import { exitedWith } from '../steps.ts';
import { commandOf } from '../tool-calls.ts';
import { endingOf, endingOfItem, type Output, outputOf } from './output.ts';
import { callsInScript } from './script.ts';

const SCRIPT_HEADER = /^Script (completed|failed|terminated|running with cell ID (\w+))\n(?:.*\n){0,2}?Output:\n?/;

/** The files of a `FileChange` item, as a patch that only names them. */
export function patchOf(changes: unknown): JsonObject {
  const paths = Array.isArray(changes) ? asObjects(changes).map(({ path }) => path) : Object.keys(asObject(changes));
  return { input: paths.map((path) => `*** Update File: ${asText(path)}`).join('\n') };
}

/** Pairs Codex's calls with their results, which can come in an output, in an event, or in a later look at a process. */
export class Calls {
  private readonly log: SessionLog;
  /** The steps inside each script, by the id of the call that runs it or waits for it, and by its cell. */
  private readonly scripts: Map<unknown, Step[]> = new Map();
  /** Steps of scripts that no event has reported on, by command; '' stands for patches. */
  private readonly unreported: Map<string, Step[]> = new Map();
  private readonly reported: Set<Step> = new Set();
  private readonly processOfLook: Map<Step, string> = new Map();

  constructor(log: SessionLog) {
    this.log = log;
  }

  add(item: JsonObject, response: Response, place: Place): void {
    const callId = asString(item.call_id ?? item.id);
    const name = asString(item.name) ?? asText(item.type).replace(/_call$/, '');
    if (name === 'exec' && typeof item.input === 'string') {
      this.scripts.set(callId, this.stepsOfScript(item.input, response, place));
      return;
    }
    const input = inputOf(item.arguments ?? item.input ?? item.action);
    const step = this.open(place, response, callId, name, input);
    const awaited = name === 'wait' && this.scripts.get(`cell ${asText(input.cell_id)}`);
    if (awaited) this.scripts.set(callId, awaited);
    // The provider runs these itself, and no output follows.
    if (/^(?:web_search|image_generation)$/.test(name)) this.log.close(step, place, endingOfItem(item));
  }

  private open(place: Place, response: Response, callId: string | null, name: string, input: JsonObject): Step {
    const step = this.log.call(place, response, callId, name, input);
    if (name === 'write_stdin') this.processOfLook.set(step, `${Number(asText(input.session_id) || input.session_id)}`);
    return step;
  }

  private stepsOfScript(script: string, response: Response, place: Place): Step[] {
    const calls = callsInScript(script);
    if (calls.length === 0) calls.push({ name: 'script', input: { script } });
    const steps = calls.map(({ name, input }) => this.open(place, response, null, name, input));
    const keyOf = (step: Step): string | null => (step.toolKind === 'edit' ? '' : step.command);
    for (const step of steps) this.unreported.set(keyOf(step) ?? step.tool, []);
    for (const step of steps) this.unreported.get(keyOf(step) ?? step.tool)?.push(step);
    return steps;
  }

  addOutput(item: JsonObject, place: Place): void {
    const step = this.log.step(item.call_id);
    const inner = this.scripts.get(item.call_id);
    if (!inner) {
      const { output } = item;
      const text = resultTextOf(asObject(output).content ?? output);
      if (step) this.settle(step, place, outputOf(text), asObject(output).success === false ? 'failed' : 'ok');
      return;
    }
    this.log.close(step, place, { status: 'ok', text: '' });
    const [first = '', ...rest] = blocksOf(item.output).map((part) => asText(part.text));
    const [header = '', state, cell] = SCRIPT_HEADER.exec(first) ?? [];
    const printed = first === header ? rest : [first.slice(header.length), ...rest];
    if (cell) this.scripts.set(`cell ${cell}`, inner);
    for (const [at, each] of inner.entries()) {
      const isLast = at === inner.length - 1;
      const text = printed.length === inner.length ? printed[at] : isLast ? printed.join('\n') : '';
      // A script completes whatever its commands exit with. Only another tool's error ends it.
      const status = state === 'failed' && isLast ? 'failed' : each.toolKind === 'shell' ? 'unknown' : 'ok';
      this.settle(each, place, outputOf(text ?? ''), status);
    }
  }

  private settle(step: Step, place: Place, output: Output, otherwise: 'ok' | 'failed' | 'unknown'): void {
    const { text, code, processId } = output;
    const process = this.processOfLook.get(step);
    if (process) this.log.report(process, text, code === null ? null : (all) => exitedWith(code, all));
    const ending = endingOf(process && code !== null ? { ...output, code: 0 } : output, otherwise);
    if (this.reported.has(step) && ending.status !== 'rejected' && code === null) return;
    this.log.close(step, place, ending);
    if (processId !== null && !process) this.log.leaveRunning(step, processId);
  }

  /** An event that tells how a command or a patch ended. For one inside a script, it is the only sure word. */
  addEnd(item: JsonObject, isPatch: boolean, response: () => Response, place: Place): void {
    const id = asText(item.call_id ?? item.id);
    const isInner = id.startsWith('exec-');
    const step =
      this.log.step(id) ??
      (isInner ? this.unreported.get(isPatch ? '' : (commandOf(item) ?? '?'))?.shift() : undefined) ??
      // A script that builds its command leaves a step with none, which this one then is.
      (isInner ? this.unnamed(isPatch, item, response(), place) : undefined);
    if (!step || step.status === 'rejected') return;
    this.reported.add(step);
    // A command that was left running ends amid later steps, and the time up to then is theirs.
    const end = step.endLine === null ? place : { ...place, line: step.endLine, time: step.endTime };
    this.log.close(step, end, endingOfItem(item));
  }

  private unnamed(isPatch: boolean, item: JsonObject, response: Response, place: Place): Step {
    const input = isPatch ? patchOf(item.changes) : { command: item.command };
    const step = this.log.call(place, response, null, isPatch ? 'apply_patch' : 'exec_command', input);
    const placeholder = isPatch ? undefined : this.unreported.get('exec_command')?.shift();
    if (placeholder) this.log.events.splice(this.log.events.lastIndexOf(placeholder), 1);
    return step;
  }
}
