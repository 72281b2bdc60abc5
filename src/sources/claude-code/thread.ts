import { digest } from '../../base/digest.ts';
import { asNumber, asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, Marker, PromptOrigin, Response, SessionEvent, Usage } from '../../session/session.ts';
import { contentBlocksOf, hasImage, parseApiUsage, resultTextOf, textOf } from '../fields.ts';
import { toJson } from '../input/limits.ts';
import { newResponse } from '../session-log.ts';
import { openStep, stepResult } from '../steps.ts';
import { MessageQueue } from './message-queue.ts';
import { guidanceIn } from './metadata.ts';
import type { SharedState } from './shared-state.ts';
import { agentIdOf, backgroundEndOf, rejectionFeedback, resultStatusOf } from './tool-results.ts';
import { asideText, isInterruption, readUserText } from './user-text.ts';

function largerUsage(a: Usage | null, b: Usage | null): Usage | null {
  if (!a || !b) return a ?? b;
  return {
    input: Math.max(a.input, b.input),
    cacheWrite: Math.max(a.cacheWrite, b.cacheWrite),
    cacheRead: Math.max(a.cacheRead, b.cacheRead),
    output: Math.max(a.output, b.output),
  };
}

/** Turns the records of one conversation, the main one or a sub-agent's, into events. */
export class Thread {
  /** What a sub-agent was asked to do. */
  brief: { text: string; id: string; location: EventLocation } | null = null;
  /** Set while the last message has the stop reason `tool_use` but its tool call has not been logged yet. */
  expectedCall: EventLocation | null = null;
  private readonly collected: SessionEvent[] = [];
  private readonly queue: MessageQueue = new MessageQueue();
  private readonly shared: SharedState;

  constructor(shared: SharedState) {
    this.shared = shared;
  }

  events(): SessionEvent[] {
    return this.collected.filter((event) => event.kind !== 'prompt' || !this.queue.duplicates.has(event));
  }

  add(record: JsonObject, location: EventLocation): void {
    const isRepeat = this.shared.isRepeat(asString(record.uuid));
    if (record.type === 'assistant') this.addAssistant(record, location, isRepeat);
    if (isRepeat) return;
    for (const guidance of guidanceIn(record)) this.shared.metadata.addGuidance(guidance);
    if (record.type === 'user') this.addUser(record, location);
    if (record.type === 'attachment') this.addAttachment(record, location);
    if (record.type === 'system' && /compact_boundary$/.test(asText(record.subtype))) this.mark('compaction', location);
    if (record.type === 'queue-operation') {
      this.shared.endBackground(backgroundEndOf(textOf(record.content), null));
      const message = this.queue.apply(record, location);
      if (message) this.collected.push(message);
    }
  }

  mark(kind: Marker['kind'], location: EventLocation): void {
    this.collected.push({ kind, ...location });
  }

  private addPrompt(record: JsonObject, location: EventLocation, origin: PromptOrigin, text: string): void {
    this.expectedCall = null;
    this.queue.recordPrompt(text, origin !== 'aside');
    const id = digest(asString(record.uuid) ?? location.line, location.time, text);
    this.collected.push({ kind: 'prompt', ...location, id, origin, text });
  }

  private addAssistant(record: JsonObject, location: EventLocation, isRepeat: boolean): void {
    const message = asObject(record.message);
    if (message.model === '<synthetic>') {
      if (record.isApiErrorMessage && !isRepeat) this.mark('outage', location);
      return;
    }
    const response = this.responseFor(
      asString(message.id) ?? asString(record.uuid) ?? digest(location.time, toJson(message)),
      location,
    );
    response.model ??= asString(message.model);
    response.usage = largerUsage(response.usage, parseApiUsage(message.usage));
    response.outputIsFinal ||= Boolean(message.stop_reason);
    response.costUsd = asNumber(record.costUSD) ?? response.costUsd;
    if (isRepeat) return;
    response.endTime = location.time ?? response.endTime;
    this.expectedCall = message.stop_reason === 'tool_use' ? location : null;
    for (const block of contentBlocksOf(message.content)) {
      if (block.type === 'tool_use') this.addCall(block, response, location);
      if (block.type === 'text' && asString(block.text)) response.text += `${response.text && '\n'}${block.text}`;
    }
  }

  private responseFor(name: string, location: EventLocation): Response {
    const earlier = this.shared.responses.get(name);
    if (earlier) return earlier;
    const response = newResponse(location, digest(name));
    response.outputIsFinal = false;
    this.shared.responses.set(name, response);
    this.collected.push(response);
    return response;
  }

  private addCall(block: JsonObject, response: Response, location: EventLocation): void {
    this.expectedCall = null;
    const callId = asString(block.id) ?? `unnamed ${this.shared.steps.size}`;
    if (this.shared.steps.has(callId)) return;
    const input = asObject(block.input);
    const step = openStep(location, response.id, asString(block.name) ?? 'unknown', input, this.shared.options);
    this.collected.push(step);
    this.shared.addStep(callId, step);
    const backgroundId = asString(input.bash_id ?? input.task_id);
    if (backgroundId !== null) this.shared.backgroundOfCall.set(callId, backgroundId);
    if (step.toolKind !== 'agent') return;
    const prompt = asText(input.prompt).trim();
    this.shared.callsOfPrompt.set(prompt, [...(this.shared.callsOfPrompt.get(prompt) ?? []), callId]);
  }

  private addUser(record: JsonObject, location: EventLocation): void {
    const { content } = asObject(record.message);
    const text = textOf(content);
    const results = contentBlocksOf(content).filter((block) => block.type === 'tool_result');
    for (const block of results) this.addResult(record, block, location);

    if (location.thread !== null) {
      const id = digest(asString(record.uuid), location.time);
      if (record.isCompactSummary) this.mark('compaction', location);
      else if (results.length === 0 && this.collected.length === 0) this.brief ??= { text: text.trim(), id, location };
    } else if (results.length > 0) {
      const comment = record.isMeta ? null : asideText(text);
      if (comment !== null) this.addPrompt(record, location, 'aside', comment);
      if (isInterruption(text)) this.addInterruption(location);
    } else {
      const read = readUserText(record, text, hasImage(content));
      if (read.kind === 'idle') this.shared.endBackground(backgroundEndOf(text, null));
      if (read.kind === 'prompt') this.addPrompt(record, location, read.origin, read.text);
      else if (read.kind === 'interruption') this.addInterruption(location);
      else if (read.kind !== 'injected') this.mark(read.kind, location);
    }
  }

  private addResult(record: JsonObject, block: JsonObject, location: EventLocation): void {
    const callId = asString(block.tool_use_id) ?? '';
    const text = resultTextOf(block.content);
    const status = resultStatusOf(block.is_error === true, text);
    this.shared.addResult(callId, stepResult(location, { status, text }, this.shared.options));

    const backgroundId = this.shared.backgroundOfCall.get(callId);
    if (backgroundId) this.shared.endBackground(backgroundEndOf(text, backgroundId));
    const startedAgent = this.shared.steps.get(callId)?.toolKind === 'agent';
    const agentId = asString(asObject(record.toolUseResult).agentId) ?? (startedAgent ? agentIdOf(text) : null);
    if (agentId !== null && !this.shared.callOfAgent.has(agentId)) this.shared.callOfAgent.set(agentId, callId);

    if (location.thread !== null) return;
    if (status === 'cancelled' && isInterruption(text)) this.addInterruption(location);
    if (status !== 'rejected') return;
    // One key press rejects every pending call, and counts as one event.
    if (this.collected.at(-1)?.kind !== 'rejection') this.mark('rejection', location);
    const feedback = rejectionFeedback(text);
    const previous = this.collected.at(-2);
    if (feedback === null) return;
    if (previous?.kind === 'prompt' && previous.text === feedback) this.collected.pop();
    else this.addPrompt(record, location, 'aside', feedback);
  }

  /** A rejection with no feedback is logged with an interruption after it. They count as one interruption. */
  private addInterruption(location: EventLocation): void {
    const previous = this.collected.at(-1);
    if (previous?.kind === 'rejection') previous.kind = 'interruption';
    else if (previous?.kind !== 'interruption') this.mark('interruption', location);
  }

  private addAttachment(record: JsonObject, location: EventLocation): void {
    const attachment = asObject(record.attachment);
    if (attachment.type === 'max_turns_reached' && location.thread === null) this.mark('limit', location);
    if (attachment.type !== 'queued_command' || location.thread !== null) return;
    const raw = textOf(attachment.prompt);
    this.shared.endBackground(backgroundEndOf(raw, null));
    const sender = (attachment.commandMode ?? 'prompt') === 'prompt' && (asObject(attachment.origin).kind ?? 'human');
    const text = sender === 'human' ? asideText(raw) : null;
    if (text !== null) this.addPrompt(record, location, 'aside', text);
  }
}
