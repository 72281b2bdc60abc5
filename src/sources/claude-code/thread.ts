import { digest } from '../../base/digest.ts';
import { asNumber, asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import type { Marker, Place, PromptOrigin, Response, SessionEvent, Usage } from '../../session/session.ts';
import { blocksOf, hasImage, resultTextOf, textOf, usageOf } from '../fields.ts';
import { toJson } from '../input/limits.ts';
import { newResponse } from '../session-log.ts';
import { openStep, stepResult } from '../steps.ts';
import type { Ledger } from './ledger.ts';
import { MessageQueue } from './message-queue.ts';
import { guidanceIn } from './side-facts.ts';
import { agentIdOf, backgroundEndOf, rejectionWords, statusOf } from './tool-results.ts';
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
  brief: { text: string; id: string; place: Place } | null = null;
  /** Set while the last thing logged is a remark that says a tool call will follow. */
  promisedCall: Place | null = null;
  private readonly collected: SessionEvent[] = [];
  private readonly queue: MessageQueue = new MessageQueue();
  private readonly ledger: Ledger;

  constructor(ledger: Ledger) {
    this.ledger = ledger;
  }

  events(): SessionEvent[] {
    return this.collected.filter((event) => event.kind !== 'prompt' || !this.queue.repeated.has(event));
  }

  add(record: JsonObject, place: Place): void {
    const isRepeat = this.ledger.isRepeat(asString(record.uuid));
    if (record.type === 'assistant') this.addAssistant(record, place, isRepeat);
    if (isRepeat) return;
    for (const guidance of guidanceIn(record)) this.ledger.notes.load(guidance);
    if (record.type === 'user') this.addUser(record, place);
    if (record.type === 'attachment') this.addAttachment(record, place);
    if (record.type === 'system' && /compact_boundary$/.test(asText(record.subtype))) this.mark('compaction', place);
    if (record.type === 'queue-operation') {
      this.ledger.endBackground(backgroundEndOf(textOf(record.content), null));
      const message = this.queue.apply(record, place);
      if (message) this.collected.push(message);
    }
  }

  mark(kind: Marker['kind'], place: Place): void {
    this.collected.push({ kind, ...place });
  }

  private addPrompt(record: JsonObject, place: Place, origin: PromptOrigin, text: string): void {
    this.promisedCall = null;
    this.queue.sawPrompt(text, origin !== 'aside');
    const id = digest(asString(record.uuid) ?? place.line, place.time, text);
    this.collected.push({ kind: 'prompt', ...place, id, origin, text });
  }

  private addAssistant(record: JsonObject, place: Place, isRepeat: boolean): void {
    const message = asObject(record.message);
    if (message.model === '<synthetic>') {
      if (record.isApiErrorMessage && !isRepeat) this.mark('outage', place);
      return;
    }
    const response = this.responseFor(
      asString(message.id) ?? asString(record.uuid) ?? digest(place.time, toJson(message)),
      place,
    );
    response.model ??= asString(message.model);
    response.usage = largerUsage(response.usage, usageOf(message.usage));
    response.outputIsFinal ||= Boolean(message.stop_reason);
    response.costUsd = asNumber(record.costUSD) ?? response.costUsd;
    if (isRepeat) return;
    response.endTime = place.time ?? response.endTime;
    this.promisedCall = message.stop_reason === 'tool_use' ? place : null;
    for (const block of blocksOf(message.content)) {
      if (block.type === 'tool_use') this.addCall(block, response, place);
      if (block.type === 'text' && asString(block.text)) response.text += `${response.text && '\n'}${block.text}`;
    }
  }

  private responseFor(name: string, place: Place): Response {
    const earlier = this.ledger.responses.get(name);
    if (earlier) return earlier;
    const response = newResponse(place, digest(name));
    response.outputIsFinal = false;
    this.ledger.responses.set(name, response);
    this.collected.push(response);
    return response;
  }

  private addCall(block: JsonObject, response: Response, place: Place): void {
    this.promisedCall = null;
    const callId = asString(block.id) ?? `unnamed ${this.ledger.steps.size}`;
    if (this.ledger.steps.has(callId)) return;
    const input = asObject(block.input);
    const step = openStep(place, response.id, asString(block.name) ?? 'unknown', input, this.ledger.options);
    this.collected.push(step);
    this.ledger.addStep(callId, step);
    const backgroundId = asString(input.bash_id ?? input.task_id);
    if (backgroundId !== null) this.ledger.backgroundOfCall.set(callId, backgroundId);
    if (step.toolKind !== 'agent') return;
    const prompt = asText(input.prompt).trim();
    this.ledger.callsOfPrompt.set(prompt, [...(this.ledger.callsOfPrompt.get(prompt) ?? []), callId]);
  }

  private addUser(record: JsonObject, place: Place): void {
    const { content } = asObject(record.message);
    const text = textOf(content);
    const results = blocksOf(content).filter((block) => block.type === 'tool_result');
    for (const block of results) this.addResult(record, block, place);

    if (place.thread !== null) {
      const id = digest(asString(record.uuid), place.time);
      if (record.isCompactSummary) this.mark('compaction', place);
      else if (results.length === 0 && this.collected.length === 0) this.brief ??= { text: text.trim(), id, place };
    } else if (results.length > 0) {
      const comment = record.isMeta ? null : asideText(text);
      if (comment !== null) this.addPrompt(record, place, 'aside', comment);
      if (isInterruption(text)) this.addInterruption(place);
    } else {
      const read = readUserText(record, text, hasImage(content));
      if (read.kind === 'idle') this.ledger.endBackground(backgroundEndOf(text, null));
      if (read.kind === 'prompt') this.addPrompt(record, place, read.origin, read.text);
      else if (read.kind === 'interruption') this.addInterruption(place);
      else if (read.kind !== 'injected') this.mark(read.kind, place);
    }
  }

  private addResult(record: JsonObject, block: JsonObject, place: Place): void {
    const callId = asString(block.tool_use_id) ?? '';
    const text = resultTextOf(block.content);
    const status = statusOf(block.is_error === true, text);
    this.ledger.addResult(callId, stepResult(place, { status, text }, this.ledger.options));

    const backgroundId = this.ledger.backgroundOfCall.get(callId);
    if (backgroundId) this.ledger.endBackground(backgroundEndOf(text, backgroundId));
    const startedAgent = this.ledger.steps.get(callId)?.toolKind === 'agent';
    const agentId = asString(asObject(record.toolUseResult).agentId) ?? (startedAgent ? agentIdOf(text) : null);
    if (agentId !== null && !this.ledger.callOfAgent.has(agentId)) this.ledger.callOfAgent.set(agentId, callId);

    if (place.thread !== null) return;
    if (status === 'cancelled' && isInterruption(text)) this.addInterruption(place);
    if (status !== 'rejected') return;
    // One key press rejects every call that was waiting, and is one event.
    if (this.collected.at(-1)?.kind !== 'rejection') this.mark('rejection', place);
    const words = rejectionWords(text);
    const previous = this.collected.at(-2);
    if (words === null) return;
    if (previous?.kind === 'prompt' && previous.text === words) this.collected.pop();
    else this.addPrompt(record, place, 'aside', words);
  }

  /** A rejection with no words is logged with an interruption after it. Together they are one interruption. */
  private addInterruption(place: Place): void {
    const previous = this.collected.at(-1);
    if (previous?.kind === 'rejection') previous.kind = 'interruption';
    else if (previous?.kind !== 'interruption') this.mark('interruption', place);
  }

  private addAttachment(record: JsonObject, place: Place): void {
    const attachment = asObject(record.attachment);
    if (attachment.type === 'max_turns_reached' && place.thread === null) this.mark('limit', place);
    if (attachment.type !== 'queued_command' || place.thread !== null) return;
    const raw = textOf(attachment.prompt);
    this.ledger.endBackground(backgroundEndOf(raw, null));
    const byPerson = (attachment.commandMode ?? 'prompt') === 'prompt' && (asObject(attachment.origin).kind ?? 'human');
    const text = byPerson === 'human' ? asideText(raw) : null;
    if (text !== null) this.addPrompt(record, place, 'aside', text);
  }
}
