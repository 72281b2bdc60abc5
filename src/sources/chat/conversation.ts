import { digest } from '../../base/digest.ts';
import type { JsonObject } from '../../base/json.ts';
import type { EventLocation, ModelResponse, PromptOrigin, Session, Step, TokenUsage } from '../../session/session.ts';
import { sessionNameOf } from '../folders.ts';
import { type ResponseDetails, type SessionHeader, SessionLog } from '../session-log.ts';
import type { ToolResult } from '../steps.ts';
import { toolCallSignature } from '../tool-calls.ts';

export interface LoggedCall {
  id: string | null;
  name: string | null;
  input: JsonObject;
}

export interface TextAndCalls {
  text: string;
  calls: LoggedCall[];
}

/** Ids this long are randomly generated. Shorter ones, like `call_1`, repeat in every run. */
const MIN_RANDOM_ID_LENGTH = 16;

/** For logs with no reliable message ids, whose results may also lack call ids. */
export class ConversationLog extends SessionLog {
  /** Whether the first exchange has a timestamp or a random id that makes it unique to this run. */
  private isUnique: boolean = false;
  private hasResponse: boolean = false;
  /** A running hash of the conversation. It gives ids that stay the same if the log is moved, copied or extended. */
  private chain: string = '';
  /** The calls that have no result yet, with their ids. Only the latest response that made calls is tracked. */
  private pendingCalls: Map<Step, string | null> = new Map();

  private extendRunningHash(location: EventLocation, ...parts: (string | null)[]): string {
    this.isUnique ||= !this.hasResponse && location.time !== null;
    this.chain = digest(this.chain, location.time, ...parts);
    return this.chain;
  }

  addUserMessage(location: EventLocation, origin: PromptOrigin, text: string): void {
    if (text !== '') this.prompt(location, this.extendRunningHash(location, text), origin, text);
  }

  /** Adds a response without its steps. Its id is derived from `id` and this text and calls. */
  addResponse(
    location: EventLocation,
    id: string | null,
    { text, calls }: TextAndCalls,
    details: ResponseDetails,
  ): ModelResponse {
    const ids = [id, ...calls.map((call) => call.id)];
    const signatures = calls.map(({ name, input }) => toolCallSignature(name ?? 'unknown', input));
    const responseId = this.extendRunningHash(location, text, ids.join(), signatures.join());
    this.isUnique ||= !this.hasResponse && ids.some((each) => (each?.length ?? 0) >= MIN_RANDOM_ID_LENGTH);
    this.hasResponse = true;
    return this.respond(location, responseId, details);
  }

  addAssistantMessage(
    location: EventLocation,
    id: string | null,
    calls: LoggedCall[],
    details: ResponseDetails,
    forId: TextAndCalls = { text: details.text ?? '', calls },
  ): Step[] {
    const response = this.addResponse(location, id, forId, details);
    const steps = calls.map((call) => this.call(location, response, call.id, call.name, call.input));
    if (steps.length > 0) this.pendingCalls = new Map(steps.map((step, at) => [step, calls[at]?.id ?? null]));
    return steps;
  }

  findPendingCall(matches: (step: Step, id: string | null) => boolean = () => true): Step | undefined {
    for (const [step, id] of this.pendingCalls) if (matches(step, id)) return step;
    return undefined;
  }

  /** Some harnesses reuse or omit call ids, so the latest response's calls are tried first. */
  findCall(callId: string | null): Step | undefined {
    const step = this.findPendingCall((_, id) => id === null || callId === null || id === callId) ?? this.step(callId);
    return step?.endLine === null ? step : undefined;
  }

  closeCall(step: Step | undefined, location: EventLocation, result: ToolResult): void {
    if (!step) return;
    this.pendingCalls.delete(step);
    this.close(step, location, result);
    this.extendRunningHash(location, step.status, step.output);
  }

  /** For logs that count tokens only per turn. That gives the bill, but not the usage of each response. */
  recordTurnUsage(usage: TokenUsage | null): void {
    const last = this.events.findLast((event) => event.kind === 'response');
    if (!last || !usage) return;
    last.bill = usage;
    last.billIsSum = true;
  }

  buildSession(path: string, header: Omit<SessionHeader, 'id'> & { id: string | null }): Session {
    const id = header.id ?? sessionNameOf(path);
    // If the content cannot distinguish two runs, salt the ids with the session's name.
    const salt = this.isUnique && header.id === null ? '' : id;
    for (const event of [...this.events, ...this.overhead]) {
      if (event.kind === 'step') event.responseId = digest(salt, event.responseId);
      if (event.kind === 'prompt' || event.kind === 'response') event.id = digest(salt, event.id);
    }
    return this.session({ hasOwnIds: false, ...header, id });
  }
}
