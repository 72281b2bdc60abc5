import { asNumber, asObject, asObjects, asString, asText, type JsonObject, parseJson } from '../../base/json.ts';
import type { Place, Step } from '../../session/session.ts';
import { callsInText } from '../chat/calls-in-text.ts';
import { type Call, Conversation } from '../chat/conversation.ts';
import { terminusTask, wrappedRequest } from '../chat/harness-text.ts';
import { backgroundEndOf, backgroundIdOf } from '../claude-code/tool-results.ts';
import { isInterruption } from '../claude-code/user-text.ts';
import { Calls } from '../codex/calls.ts';
import { inputOf, textOf, usageWithin, wordsOrImage } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { toJson } from '../input/limits.ts';
import type { Entry } from '../input/records.ts';
import { placeAt, type ResponseDetails } from '../session-log.ts';
import { exitedWith } from '../steps.ts';
import { timeOf } from '../times.ts';
import { subAgentReferences } from './references.ts';
import { codexOutput, isScreen, resultEnding } from './results.ts';
import { promptIn } from './user-text.ts';

const HEADLESS_AGENT = /^(?:terminus|(?:mini-)?swe-agent)/;
const CLOSING_TOOL = /^(?:finish|submit|mark_task_complete)$/;

function detailsOf(record: JsonObject, model: unknown, closing: Call | undefined): ResponseDetails {
  const [message, metrics] = [textOf(record.message), asObject(record.metrics)];
  return {
    text: asString(closing?.input.message) ?? asString(asObject(parseJson(message)).analysis) ?? message,
    model: asString(record.model_name ?? model),
    costUsd: asNumber(metrics.cost_usd),
    usage: usageWithin({
      input: metrics.prompt_tokens,
      cacheRead: metrics.cached_tokens,
      cacheWrite: asObject(metrics.extra).cache_creation_input_tokens,
      output: metrics.completion_tokens,
    }),
  };
}

/** Turns a trajectory's steps into events. */
export class TrajectoryReader extends Conversation {
  /** For each reference to a sub-agent's trajectory, the step that holds it; undefined for the harness's own helpers. */
  readonly references: Map<JsonObject, Step | undefined> = new Map();
  private readonly agent: string;
  private readonly isHeadless: boolean;
  private readonly codexCalls: Calls = new Calls(this);
  private readonly lastCalls: Map<string | null, Step[]> = new Map();
  /** Whether the agent had stopped, so that a user step can be a person's answer and not the harness's. */
  private isWaiting: boolean = false;
  private hasRequest: boolean = false;

  constructor(agent: JsonObject, options: ReadOptions) {
    super(options);
    this.agent = asText(agent.name);
    this.isHeadless = HEADLESS_AGENT.test(this.agent) || asObject(agent.extra).originator === 'codex_exec';
  }

  add({ line, record }: Entry, model: unknown, log: string | null): void {
    if (record.is_copied_context === true) return;
    const extra = asObject(record.extra);
    const place = { ...placeAt(line, timeOf(record.timestamp), extra.is_sidechain === true ? 'sidechain' : null), log };
    const steps = record.source === 'agent' ? this.addAgent(record, model, place) : [];
    if (record.source === 'user') this.addUser(wordsOrImage(record.message), place);
    else if (asObject(extra.context_management).type === 'compaction') this.mark('compaction', place);
    else if (record.source !== 'system' && record.source !== 'agent') this.tally.unknown(asText(record.source));
    const starter = steps.find((step) => step.toolKind === 'agent') ?? steps[0];
    for (const reference of subAgentReferences(record)) this.references.set(reference, starter);
  }

  private addUser(message: string, place: Place): void {
    this.endBackground(message);
    if (isInterruption(message) || message.startsWith('<turn_aborted>')) this.mark('interruption', place);
    // As a rule a benchmark wrote the first prompt. It gives the run its ids, even where it proves to be no request.
    if (this.events.length === 0) this.user(place, 'generated', terminusTask(message) ?? message);
    const first = this.events.find((event) => event.kind === 'prompt');
    const text = place.thread === null ? promptIn(message) : null;
    if (!this.hasRequest && first) {
      Object.assign(first, { line: place.line, time: place.time, text: wrappedRequest(message) ?? text ?? '' });
      this.hasRequest = text !== null;
    } else if (text !== null && this.isWaiting && !this.isHeadless) {
      // A later answer to the agent shows that someone was there.
      if (first) first.origin = 'typed';
      this.user(place, 'typed', text);
    }
  }

  private addAgent(record: JsonObject, model: unknown, place: Place): Step[] {
    const results = asObjects(asObject(record.observation).results);
    const listed = asObjects(record.tool_calls).map((call) => ({
      id: asString(call.tool_call_id),
      name: asString(call.function_name),
      input: inputOf(call.arguments),
    }));
    // OpenClaw makes each result a step of its own.
    const answered = listed.length === 0 && this.callOfId(asString(asObject(record.extra).tool_call_id));
    if (answered) {
      this.addResult(answered, results[0] ?? { content: record.message }, place);
      return [];
    }
    const all = listed.length === 0 && results.length > 0 ? callsInText(textOf(record.message)) : listed;
    const closing = all.find((call) => CLOSING_TOOL.test(call.name ?? ''));
    const calls = all.filter((call) => call !== closing);
    const details = detailsOf(record, model, closing);
    this.hasRequest ||= this.events.length > 0;
    this.isWaiting = place.thread === null && calls.length === 0 && results.length === 0;
    if (this.agent === 'codex') return this.addCodexCalls(record, calls, details, place);

    // Harbor leaves out a result of Claude Code's that is empty. That the agent went on shows that there was one.
    for (const step of this.agent === 'claude-code' ? (this.lastCalls.get(place.thread) ?? []) : [])
      if (step.endLine === null) this.answer(step, place, { status: 'ok', text: '' });
    const steps = this.assistant(place, null, calls, details);
    this.lastCalls.set(place.thread, steps);
    // One screen follows all the keys that a step typed.
    if (results.length === 1 && isScreen(textOf(results[0]?.content)))
      for (const step of steps.slice(0, -1)) this.answer(step, place, { status: 'unknown', text: '' });
    for (const result of steps.length > 0 ? results : [])
      this.addResult(this.callNamed(asString(result.source_call_id)), result, place);
    return steps;
  }

  private callOfId(id: string | null): Step | undefined {
    return id === null ? undefined : this.callNamed(id);
  }

  private addResult(step: Step | undefined, result: JsonObject, place: Place): void {
    const ending = resultEnding(result, this.agent);
    this.answer(step, place, ending);
    const backgroundId = backgroundIdOf(ending.text);
    if (step && backgroundId !== null) this.leaveRunning(step, backgroundId);
    else if (step?.toolKind === 'other') this.endBackground(ending.text);
  }

  private endBackground(text: string): void {
    const end = backgroundEndOf(text, null);
    if (end) this.report(end.id, '', () => exitedWith(Number(!end.passed), end.output ?? ''));
  }

  private addCodexCalls(record: JsonObject, calls: Call[], details: ResponseDetails, place: Place): Step[] {
    const [results, extra] = [asObjects(asObject(record.observation).results), asObject(record.extra)];
    const response = this.responseWith(place, null, calls, details);
    const from = this.events.length;
    const ids = calls.map(({ id }, at) => id ?? `unnamed ${at}`);
    for (const [at, { name, input }] of calls.entries()) {
      const script = name === 'exec' ? asString(input.input) : null;
      this.codexCalls.add(
        { call_id: ids[at], name, ...(script ? { input: script } : { arguments: input }) },
        response,
        place,
      );
    }
    for (const [at, result] of results.entries()) {
      const callId = asString(result.source_call_id) ?? ids[at] ?? '';
      // Where Codex gave the exit code as JSON beside the output, Harbor moves it to the step.
      const { metadata = extra.tool_metadata ?? result.extra } = asObject(asObject(extra.tool_call_details)[callId]);
      const { content } = result;
      const output =
        'exit_code' in asObject(metadata) ? toJson({ output: textOf(content), metadata }) : codexOutput(content);
      this.codexCalls.addOutput({ call_id: callId, output }, place);
    }
    return this.events.slice(from).filter((event) => event.kind === 'step');
  }
}
