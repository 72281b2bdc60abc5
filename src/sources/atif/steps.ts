import {
  asNonEmptyString,
  asNumber,
  asObject,
  asObjects,
  asText,
  type JsonObject,
  parseJson,
} from '../../base/json.ts';
import type { EventLocation, Step } from '../../session/session.ts';
import { parseCallsInText } from '../chat/calls-in-text.ts';
import { ConversationLog, type LoggedCall } from '../chat/conversation.ts';
import { extractTaskFromTemplate, extractTerminusTask } from '../chat/harness-text.ts';
import { isInterruption } from '../claude-code/user-text.ts';
import { CallTracker } from '../codex/calls.ts';
import { contentToText, parseToolInput, textOrImageMarker, usageFromTotalInput } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { stringifyWithDepthLimit } from '../input/limits.ts';
import type { ParsedRecord } from '../input/records.ts';
import { parseApiTiers } from '../price-tiers.ts';
import { locationAt, type ResponseDetails } from '../session-log.ts';
import { parseBackgroundCommandId, parseBackgroundExit } from '../step-results.ts';
import { resultFromExitCode } from '../steps.ts';
import { timeOf } from '../times.ts';
import { subAgentReferences } from './references.ts';
import { decodePythonRepr, isTerminalScreen, parseAtifResult } from './results.ts';
import { extractPromptText } from './user-text.ts';

const HEADLESS_AGENT_NAME_REGEX = /^(?:terminus|(?:mini-)?swe-agent)/;
const FINISH_TOOL_NAME_REGEX = /^(?:finish|submit|mark_task_complete)$/;

function parseResponseDetails(record: JsonObject, model: unknown, closing: LoggedCall | undefined): ResponseDetails {
  const [message, metrics] = [contentToText(record.message), asObject(record.metrics)];
  return {
    text:
      asNonEmptyString(closing?.input.message) ?? asNonEmptyString(asObject(parseJson(message)).analysis) ?? message,
    model: asNonEmptyString(record.model_name ?? model),
    costUsd: asNumber(metrics.cost_usd),
    usage: usageFromTotalInput({
      input: metrics.prompt_tokens,
      cacheRead: metrics.cached_tokens,
      cacheWrite: asObject(metrics.extra).cache_creation_input_tokens,
      output: metrics.completion_tokens,
    }),
    tiers: parseApiTiers(metrics.extra),
  };
}

export class TrajectoryReader extends ConversationLog {
  /** The step that made each reference to a sub-agent's trajectory; undefined for the harness's own helpers. */
  readonly references: Map<JsonObject, Step | undefined> = new Map();
  private readonly agent: string;
  private readonly isHeadless: boolean;
  private readonly codexCalls: CallTracker = new CallTracker(this);
  private readonly lastCalls: Map<string | null, Step[]> = new Map();
  /** Whether the agent has stopped. Only then can a user step come from a human rather than from the harness. */
  private isWaiting: boolean = false;
  private hasRequest: boolean = false;

  constructor(agent: JsonObject, options: ReadOptions) {
    super(options);
    this.agent = asText(agent.name);
    this.isHeadless = HEADLESS_AGENT_NAME_REGEX.test(this.agent) || asObject(agent.extra).originator === 'codex_exec';
  }

  addTrajectoryStep({ line, record }: ParsedRecord, model: unknown, log: string | null): void {
    if (record.is_copied_context === true) return;
    const extra = asObject(record.extra);
    const location = {
      ...locationAt(line, timeOf(record.timestamp), extra.is_sidechain === true ? 'sidechain' : null),
      log,
    };
    const steps = record.source === 'agent' ? this.addAgentStep(record, model, location) : [];
    if (record.source === 'user') this.addUserStep(textOrImageMarker(record.message), location);
    else if (asObject(extra.context_management).type === 'compaction') this.mark('compaction', location);
    else if (record.source !== 'system' && record.source !== 'agent') this.counter.countUnknown(asText(record.source));
    const starter = steps.find((step) => step.toolKind === 'agent') ?? steps[0];
    for (const reference of subAgentReferences(record)) this.references.set(reference, starter);
  }

  private addUserStep(message: string, location: EventLocation): void {
    this.applyBackgroundExit(message);
    if (isInterruption(message) || message.startsWith('<turn_aborted>')) this.mark('interruption', location);
    // The first prompt usually comes from a benchmark. It seeds the run's ids, even if it is not the request.
    if (this.events.length === 0) this.addUserMessage(location, 'generated', extractTerminusTask(message) ?? message);
    const first = this.events.find((event) => event.kind === 'prompt');
    const text = location.thread === null ? extractPromptText(message) : null;
    if (!this.hasRequest && first) {
      Object.assign(first, {
        line: location.line,
        time: location.time,
        text: extractTaskFromTemplate(message) ?? text ?? '',
      });
      this.hasRequest = text !== null;
    } else if (text !== null && this.isWaiting && !this.isHeadless) {
      // A later reply to the agent shows that a user was present.
      if (first) first.origin = 'typed';
      this.addUserMessage(location, 'typed', text);
    }
  }

  private addAgentStep(record: JsonObject, model: unknown, location: EventLocation): Step[] {
    const results = asObjects(asObject(record.observation).results);
    const listed = asObjects(record.tool_calls).map((call) => ({
      id: asNonEmptyString(call.tool_call_id),
      name: asNonEmptyString(call.function_name),
      input: parseToolInput(call.arguments),
    }));
    // OpenClaw logs each result as a separate step.
    const answered = listed.length === 0 && this.findCallById(asNonEmptyString(asObject(record.extra).tool_call_id));
    if (answered) {
      this.addResult(answered, results[0] ?? { content: record.message }, location);
      return [];
    }
    const all = listed.length === 0 && results.length > 0 ? parseCallsInText(contentToText(record.message)) : listed;
    const closing = all.find((call) => FINISH_TOOL_NAME_REGEX.test(call.name ?? ''));
    const calls = all.filter((call) => call !== closing);
    const details = parseResponseDetails(record, model, closing);
    this.hasRequest ||= this.events.length > 0;
    this.isWaiting = location.thread === null && calls.length === 0 && results.length === 0;
    if (this.agent === 'codex') return this.addCodexCalls(record, calls, details, location);

    // Harbor omits empty Claude Code results. If the agent continued, its earlier calls must have returned.
    for (const step of this.agent === 'claude-code' ? (this.lastCalls.get(location.thread) ?? []) : [])
      if (step.endLine === null) this.closeCall(step, location, { status: 'ok', text: '' });
    const steps = this.addAssistantMessage(location, null, calls, details);
    this.lastCalls.set(location.thread, steps);
    // One terminal snapshot covers all the keystrokes of a step.
    if (results.length === 1 && isTerminalScreen(contentToText(results[0]?.content)))
      for (const step of steps.slice(0, -1)) this.closeCall(step, location, { status: 'unknown', text: '' });
    for (const result of steps.length > 0 ? results : [])
      this.addResult(this.findCall(asNonEmptyString(result.source_call_id)), result, location);
    return steps;
  }

  private findCallById(id: string | null): Step | undefined {
    return id === null ? undefined : this.findCall(id);
  }

  private addResult(step: Step | undefined, result: JsonObject, location: EventLocation): void {
    const parsed = parseAtifResult(result, this.agent);
    this.closeCall(step, location, parsed);
    const backgroundId = parseBackgroundCommandId(parsed.text);
    if (step && backgroundId !== null) this.leaveRunning(step, backgroundId);
    else if (step?.toolKind === 'other') this.applyBackgroundExit(parsed.text);
  }

  private applyBackgroundExit(text: string): void {
    const end = parseBackgroundExit(text, null);
    if (end) this.updateRunning(end.id, '', () => resultFromExitCode(Number(!end.passed), end.output ?? ''));
  }

  private addCodexCalls(
    record: JsonObject,
    calls: LoggedCall[],
    details: ResponseDetails,
    location: EventLocation,
  ): Step[] {
    const [results, extra] = [asObjects(asObject(record.observation).results), asObject(record.extra)];
    const response = this.addResponse(location, null, { text: details.text ?? '', calls }, details);
    const from = this.events.length;
    const ids = calls.map(({ id }, at) => id ?? `unnamed ${at}`);
    for (const [at, { name, input }] of calls.entries()) {
      const script = name === 'exec' ? asNonEmptyString(input.input) : null;
      this.codexCalls.addCall(
        { call_id: ids[at], name, ...(script ? { input: script } : { arguments: input }) },
        response,
        location,
      );
    }
    for (const [at, result] of results.entries()) {
      const callId = asNonEmptyString(result.source_call_id) ?? ids[at] ?? '';
      // If Codex gave the exit code as JSON next to the output, Harbor moves it to the step.
      const { metadata = extra.tool_metadata ?? result.extra } = asObject(asObject(extra.tool_call_details)[callId]);
      const { content } = result;
      const output =
        'exit_code' in asObject(metadata)
          ? stringifyWithDepthLimit({ output: contentToText(content), metadata })
          : decodePythonRepr(content);
      this.codexCalls.addOutput({ call_id: callId, output }, location);
    }
    return this.events.slice(from).filter((event) => event.kind === 'step');
  }
}
