import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asNumber, asObject, asText, type JsonObject } from '../../base/json.ts';
import type {
  EventLocation,
  MarkerEvent,
  ModelResponse,
  PromptOrigin,
  SessionEvent,
  TokenUsage,
} from '../../session/session.ts';
import { contentToText, hasImage, parseApiUsage, toContentBlocks, toolResultToText } from '../fields.ts';
import { parseInnerCalls } from '../inner-calls.ts';
import { mergeTiers, parseApiTiers } from '../price-tiers.ts';
import { RecordPositions } from '../record-ranges.ts';
import { buildStepResult, createPendingStep } from '../steps.ts';
import { MessageQueue } from './message-queue.ts';
import { findLoadedGuidance } from './metadata.ts';
import type { UserRecordCounts } from './responses.ts';
import type { SharedThreadState } from './shared-state.ts';
import { extractRejectionFeedback, parseResultStatus, parseSubAgentId } from './tool-results.ts';
import { classifyUserText, extractMidTurnText, isFromScript, isInterruption, mayBeFromScript } from './user-text.ts';

function maxUsagePerField(a: TokenUsage | null, b: TokenUsage | null): TokenUsage | null {
  if (!a || !b) return a ?? b;
  return {
    input: Math.max(a.input, b.input),
    cacheWrite: Math.max(a.cacheWrite, b.cacheWrite),
    cacheRead: Math.max(a.cacheRead, b.cacheRead),
    output: Math.max(a.output, b.output),
  };
}

/** Turns the records of one conversation, the main one or a sub-agent's, into events. */
export class ThreadReader {
  /** What a sub-agent was asked to do. */
  brief: { text: string; id: string; location: EventLocation } | null = null;
  /** Set while the last message has the stop reason `tool_use` but its tool call has not been logged yet. */
  expectedCall: EventLocation | null = null;
  /** The prompts that came through the TypeScript SDK with no sign of a person. */
  readonly possibleScriptPrompts: Set<string> = new Set();
  /** The first response that this thread logged, which is its parent's if it starts with a replay. */
  firstLogged: ModelResponse | null = null;
  /** The parent's responses that this thread logged again. */
  readonly replayed: Set<ModelResponse> = new Set();
  userRecordCounts: UserRecordCounts = { userRecords: 0, prompts: 0 };
  private isScripted: boolean = false;
  private readonly collected: SessionEvent[] = [];
  readonly recordPositions: RecordPositions<SessionEvent> = new RecordPositions(this.collected);
  private readonly queue: MessageQueue = new MessageQueue();
  private readonly shared: SharedThreadState;

  constructor(shared: SharedThreadState) {
    this.shared = shared;
  }

  events(): SessionEvent[] {
    return this.collected.filter((event) => event.kind !== 'prompt' || !this.queue.duplicates.has(event));
  }

  addRecord(record: JsonObject, location: EventLocation): void {
    const isRepeat = this.shared.checkAndMarkSeen(asNonEmptyString(record.uuid));
    if (record.type === 'assistant') this.addAssistantRecord(record, location, isRepeat);
    if (isRepeat) return;
    for (const guidance of findLoadedGuidance(record)) this.shared.metadata.addGuidance(guidance);
    if (record.type === 'user') this.addUserRecord(record, location);
    if (record.type === 'attachment') this.addAttachment(record, location);
    if (record.type === 'system' && /compact_boundary$/.test(asText(record.subtype)))
      this.addMarker('compaction', location);
    if (record.type === 'queue-operation') {
      this.shared.background.addNotice(contentToText(record.content));
      const message = this.queue.applyOperation(record, location);
      if (message && !this.isScripted) this.collected.push(message);
    }
  }

  addMarker(kind: MarkerEvent['kind'], location: EventLocation): void {
    this.collected.push({ kind, ...location });
  }

  private addPrompt(record: JsonObject, location: EventLocation, origin: PromptOrigin, text: string): void {
    this.expectedCall = null;
    this.queue.deduplicatePrompt(text, origin !== 'aside');
    const id = digest(asNonEmptyString(record.uuid) ?? location.line, location.time, text);
    if (origin !== 'aside') {
      const { userRecords, prompts } = this.userRecordCounts;
      this.userRecordCounts = { userRecords, prompts: prompts + 1 };
      this.isScripted = isFromScript(record);
      if (mayBeFromScript(record, contentToText(asObject(record.message).content))) this.possibleScriptPrompts.add(id);
    } else if (this.isScripted) return;
    this.collected.push({ kind: 'prompt', ...location, id, origin, text });
  }

  private addAssistantRecord(record: JsonObject, location: EventLocation, isRepeat: boolean): void {
    const message = asObject(record.message);
    if (message.model === '<synthetic>') {
      if (record.isApiErrorMessage && !isRepeat) this.addMarker('outage', location);
      return;
    }
    const usage = parseApiUsage(message.usage);
    const { response, isNew } = this.shared.responses.findOrAdd({
      record,
      usage,
      location,
      userRecordCounts: this.userRecordCounts,
      isRepeat,
    });
    if (isNew) this.collected.push(response);
    this.firstLogged ??= response;
    response.model ??= asNonEmptyString(message.model);
    response.usage = maxUsagePerField(response.usage, usage);
    response.tiers = mergeTiers(response.tiers, parseApiTiers(message.usage));
    const innerCalls = parseInnerCalls(message.usage);
    if (innerCalls) response.innerCalls = innerCalls;
    response.outputIsFinal ||= Boolean(message.stop_reason);
    response.costUsd = asNumber(record.costUSD) ?? response.costUsd;
    if (response.thread !== location.thread) {
      this.replayed.add(response);
      this.brief = null;
      return;
    }
    if (isRepeat) return;
    response.endTime = location.time ?? response.endTime;
    this.expectedCall = message.stop_reason === 'tool_use' ? location : null;
    for (const block of toContentBlocks(message.content)) {
      if (block.type === 'tool_use') this.addCall(block, response, location, 'uuid' in record);
      if (block.type === 'text' && asNonEmptyString(block.text))
        response.text += `${response.text && '\n'}${block.text}`;
    }
  }

  private addCall(block: JsonObject, response: ModelResponse, location: EventLocation, isLogged: boolean): void {
    this.expectedCall = null;
    const callId = asNonEmptyString(block.id) ?? `unnamed ${this.shared.steps.size}`;
    const earlier = this.shared.steps.get(callId);
    // A gateway can give every call one id. But a call from a hook's payload repeats the logged call with its id.
    if (earlier && (earlier.responseId === response.id || !isLogged)) return;
    const input = asObject(block.input);
    const step = createPendingStep(
      location,
      response.id,
      asNonEmptyString(block.name) ?? 'unknown',
      input,
      this.shared.options,
    );
    this.collected.push(step);
    this.shared.addStep(callId, step);
    const backgroundId = asNonEmptyString(input.bash_id ?? input.task_id);
    if (backgroundId !== null) this.shared.backgroundOfCall.set(callId, backgroundId);
    if (step.toolKind !== 'agent') return;
    const prompt = asText(input.prompt).trim();
    this.shared.callsOfPrompt.set(prompt, [...(this.shared.callsOfPrompt.get(prompt) ?? []), callId]);
  }

  private addUserRecord(record: JsonObject, location: EventLocation): void {
    const { userRecords, prompts } = this.userRecordCounts;
    this.userRecordCounts = { userRecords: userRecords + 1, prompts };
    const { content } = asObject(record.message);
    const text = contentToText(content);
    const results = toContentBlocks(content).filter((block) => block.type === 'tool_result');
    for (const block of results) this.addResult(record, block, location);

    if (location.thread !== null) {
      const id = digest(asNonEmptyString(record.uuid), location.time);
      if (record.isCompactSummary) this.addMarker('compaction', location);
      else if (results.length === 0 && this.collected.length === 0) this.brief ??= { text: text.trim(), id, location };
    } else if (results.length > 0) {
      const comment = record.isMeta ? null : extractMidTurnText(text);
      if (comment !== null) this.addPrompt(record, location, 'aside', comment);
      if (isInterruption(text)) this.addInterruption(location);
    } else {
      const read = classifyUserText(record, text, hasImage(content));
      if (read.kind === 'idle') this.shared.background.addNotice(text);
      if (read.kind === 'prompt') this.addPrompt(record, location, read.origin, read.text);
      else if (read.kind === 'interruption') this.addInterruption(location);
      else if (read.kind !== 'injected') this.addMarker(read.kind, location);
    }
  }

  private addResult(record: JsonObject, block: JsonObject, location: EventLocation): void {
    const callId = asNonEmptyString(block.tool_use_id) ?? '';
    const caller = this.shared.steps.get(callId)?.thread;
    // This thread is replaying its parent.
    if (caller !== undefined && caller !== location.thread) return;
    const text = toolResultToText(block.content);
    const status = parseResultStatus(block.is_error === true, text, asNonEmptyString(record.toolDenialKind));
    this.shared.addResult(callId, buildStepResult(location, { status, text }, this.shared.options));

    const backgroundId = this.shared.backgroundOfCall.get(callId);
    if (backgroundId) this.shared.background.addNotice(text, backgroundId);
    const startedAgent = this.shared.steps.get(callId)?.toolKind === 'agent';
    const agentId =
      asNonEmptyString(asObject(record.toolUseResult).agentId) ?? (startedAgent ? parseSubAgentId(text) : null);
    if (agentId !== null && !this.shared.callOfAgent.has(agentId)) this.shared.callOfAgent.set(agentId, callId);

    if (location.thread !== null) return;
    if (status === 'cancelled' && isInterruption(text)) this.addInterruption(location);
    if (status !== 'rejected') return;
    // One key press rejects every pending call, and counts as one event.
    if (this.collected.at(-1)?.kind !== 'rejection') this.addMarker('rejection', location);
    const feedback = extractRejectionFeedback(text);
    const previous = this.collected.at(-2);
    if (feedback === null) return;
    if (previous?.kind === 'prompt' && previous.text === feedback) this.collected.pop();
    else this.addPrompt(record, location, 'aside', feedback);
  }

  /** A rejection with no feedback is logged with an interruption after it. They count as one interruption. */
  private addInterruption(location: EventLocation): void {
    const previous = this.collected.at(-1);
    if (previous?.kind === 'rejection') previous.kind = 'interruption';
    else if (previous?.kind !== 'interruption') this.addMarker('interruption', location);
  }

  private addAttachment(record: JsonObject, location: EventLocation): void {
    const attachment = asObject(record.attachment);
    if (attachment.type === 'max_turns_reached' && location.thread === null) this.addMarker('limit', location);
    if (attachment.type !== 'queued_command' || location.thread !== null) return;
    const raw = contentToText(attachment.prompt);
    this.shared.background.addNotice(raw);
    const sender = (attachment.commandMode ?? 'prompt') === 'prompt' && (asObject(attachment.origin).kind ?? 'human');
    const text = sender === 'human' ? extractMidTurnText(raw) : null;
    if (text !== null) this.addPrompt(record, location, 'aside', text);
  }
}
