import { digest } from '../../base/digest.ts';
import type { JsonObject } from '../../base/json.ts';
import type { EventLocation, PromptOrigin, Response, Session, Step, Usage } from '../../session/session.ts';
import { sessionNameOf } from '../folders.ts';
import { type ResponseDetails, type SessionHeader, SessionLog } from '../session-log.ts';
import type { ToolResult } from '../steps.ts';
import { signatureOf } from '../tool-calls.ts';

export interface LoggedCall {
  id: string | null;
  name: string | null;
  input: JsonObject;
}

/** Ids this long come from a random generator; shorter ones, like `call_1`, recur in every run. */
const MIN_RANDOM_ID_LENGTH = 16;

/** A log whose messages have no ids to rely on, and whose results may have none to name their calls by. */
export class Conversation extends SessionLog {
  /** Whether the opening exchange holds anything, a time or a random id, that another run would not share. */
  private isUnique: boolean = false;
  private hasResponse: boolean = false;
  /** A digest of the conversation so far. It gives messages ids that survive a move, a copy and later growth. */
  private chain: string = '';
  /** The unanswered calls of the newest response that made any, with their ids. */
  private pendingCalls: Map<Step, string | null> = new Map();

  private extendChain(location: EventLocation, ...parts: (string | null)[]): string {
    this.isUnique ||= !this.hasResponse && location.time !== null;
    this.chain = digest(this.chain, location.time, ...parts);
    return this.chain;
  }

  addUserMessage(location: EventLocation, origin: PromptOrigin, text: string): void {
    if (text !== '') this.prompt(location, this.extendChain(location, text), origin, text);
  }

  /** A response without its steps. Its id comes from the calls as they were logged. */
  addResponse(location: EventLocation, id: string | null, calls: LoggedCall[], details: ResponseDetails): Response {
    const ids = [id, ...calls.map((call) => call.id)];
    const signatures = calls.map(({ name, input }) => signatureOf(name ?? 'unknown', input));
    const responseId = this.extendChain(location, details.text ?? '', ids.join(), signatures.join());
    this.isUnique ||= !this.hasResponse && ids.some((each) => (each?.length ?? 0) >= MIN_RANDOM_ID_LENGTH);
    this.hasResponse = true;
    return this.respond(location, responseId, details);
  }

  addAssistantMessage(
    location: EventLocation,
    id: string | null,
    calls: LoggedCall[],
    details: ResponseDetails,
  ): Step[] {
    const response = this.addResponse(location, id, calls, details);
    const steps = calls.map((call) => this.call(location, response, call.id, call.name, call.input));
    if (steps.length > 0) this.pendingCalls = new Map(steps.map((step, at) => [step, calls[at]?.id ?? null]));
    return steps;
  }

  /** The first call that still waits for its result, and fits. */
  findPendingCall(matches: (step: Step, id: string | null) => boolean = () => true): Step | undefined {
    for (const [step, id] of this.pendingCalls) if (matches(step, id)) return step;
    return undefined;
  }

  /** Some harnesses reuse call ids or leave them out, so the newest response's calls come first. */
  findCall(callId: string | null): Step | undefined {
    const step = this.findPendingCall((_, id) => id === null || callId === null || id === callId) ?? this.step(callId);
    return step?.endLine === null ? step : undefined;
  }

  closeCall(step: Step | undefined, location: EventLocation, result: ToolResult): void {
    if (!step) return;
    this.pendingCalls.delete(step);
    this.close(step, location, result);
    this.extendChain(location, step.status, step.output);
  }

  /** For a log that counts tokens only by the turn. That tells what was billed, but not what the work added. */
  billTurn(usage: Usage | null): void {
    const last = this.events.findLast((event) => event.kind === 'response');
    if (last && usage) last.bill = usage;
  }

  finish(path: string, header: Omit<SessionHeader, 'id'> & { id: string | null }): Session {
    const id = header.id ?? sessionNameOf(path);
    // Where nothing inside tells two runs apart, their names do.
    const salt = this.isUnique && header.id === null ? '' : id;
    for (const event of [...this.events, ...this.overhead]) {
      if (event.kind === 'step') event.responseId = digest(salt, event.responseId);
      if (event.kind === 'prompt' || event.kind === 'response') event.id = digest(salt, event.id);
    }
    return this.session({ hasOwnIds: false, ...header, id });
  }
}
