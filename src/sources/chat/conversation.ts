import { digest } from '../../base/digest.ts';
import type { JsonObject } from '../../base/json.ts';
import type { Place, PromptOrigin, Response, Session, Step, Usage } from '../../session/session.ts';
import { nameOf } from '../folders.ts';
import { type Header, type ResponseDetails, SessionLog } from '../session-log.ts';
import type { Ending } from '../steps.ts';
import { signatureOf } from '../tool-calls.ts';

export interface Call {
  id: string | null;
  name: string | null;
  input: JsonObject;
}

/** Ids this long come from a random generator; shorter ones, like `call_1`, recur in every run. */
const SHORTEST_RANDOM_ID = 16;

/** A log whose messages have no ids to rely on, and whose results may have none to name their calls by. */
export class Conversation extends SessionLog {
  /** Whether the opening exchange holds anything, a time or a random id, that another run would not share. */
  private isUnique: boolean = false;
  private hasAnswer: boolean = false;
  /** A digest of the conversation so far. It gives messages ids that survive a move, a copy and later growth. */
  private chain: string = '';
  /** The unanswered calls of the newest response that made any, with their ids. */
  private awaited: Map<Step, string | null> = new Map();

  private extendChain(place: Place, ...parts: (string | null)[]): string {
    this.isUnique ||= !this.hasAnswer && place.time !== null;
    this.chain = digest(this.chain, place.time, ...parts);
    return this.chain;
  }

  user(place: Place, origin: PromptOrigin, text: string): void {
    if (text !== '') this.prompt(place, this.extendChain(place, text), origin, text);
  }

  /** A response without its steps. Its id comes from the calls as they were logged. */
  responseWith(place: Place, id: string | null, calls: Call[], details: ResponseDetails): Response {
    const ids = [id, ...calls.map((call) => call.id)];
    const signatures = calls.map(({ name, input }) => signatureOf(name ?? 'unknown', input));
    const responseId = this.extendChain(place, details.text ?? '', ids.join(), signatures.join());
    this.isUnique ||= !this.hasAnswer && ids.some((each) => (each?.length ?? 0) >= SHORTEST_RANDOM_ID);
    this.hasAnswer = true;
    return this.respond(place, responseId, details);
  }

  assistant(place: Place, id: string | null, calls: Call[], details: ResponseDetails): Step[] {
    const response = this.responseWith(place, id, calls, details);
    const steps = calls.map((call) => this.call(place, response, call.id, call.name, call.input));
    if (steps.length > 0) this.awaited = new Map(steps.map((step, at) => [step, calls[at]?.id ?? null]));
    return steps;
  }

  /** The first call that still waits for its result, and fits. */
  awaiting(fits: (step: Step, id: string | null) => boolean = () => true): Step | undefined {
    for (const [step, id] of this.awaited) if (fits(step, id)) return step;
    return undefined;
  }

  /** Some harnesses reuse call ids or leave them out, so the newest response's calls come first. */
  callNamed(callId: string | null): Step | undefined {
    const step = this.awaiting((_, id) => id === null || callId === null || id === callId) ?? this.step(callId);
    return step?.endLine === null ? step : undefined;
  }

  answer(step: Step | undefined, place: Place, ending: Ending): void {
    if (!step) return;
    this.awaited.delete(step);
    this.close(step, place, ending);
    this.extendChain(place, step.status, step.output);
  }

  /** For a log that counts tokens only by the turn. That tells what was billed, but not what the work added. */
  billTurn(usage: Usage | null): void {
    const last = this.events.findLast((event) => event.kind === 'response');
    if (last && usage) last.bill = usage;
  }

  finish(path: string, header: Omit<Header, 'id'> & { id: string | null }): Session {
    const id = header.id ?? nameOf(path);
    // Where nothing inside tells two runs apart, their names do.
    const salt = this.isUnique && header.id === null ? '' : id;
    for (const event of [...this.events, ...this.overhead]) {
      if (event.kind === 'step') event.responseId = digest(salt, event.responseId);
      if (event.kind === 'prompt' || event.kind === 'response') event.id = digest(salt, event.id);
    }
    return this.session({ hasOwnIds: false, ...header, id });
  }
}
