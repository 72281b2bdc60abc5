import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asObject, type JsonObject } from '../../base/json.ts';
import type { EventLocation, ModelResponse, SessionEvent, TokenUsage } from '../../session/session.ts';
import { stringifyWithDepthLimit } from '../input/limits.ts';
import { newResponse } from '../session-log.ts';

/** How many user records and prompts a thread has had. The model is asked again only after one. */
export interface ThreadPosition {
  userRecords: number;
  prompts: number;
}

interface LoggedResponse {
  response: ModelResponse;
  requestId: string | null;
  /** Identifies the response's first line, in this log and in a resumed copy of it. */
  firstLine: string;
  /** Where the thread was at that line. */
  position: ThreadPosition;
}

function inputsOf(usage: TokenUsage | null): string | null {
  const inputs = usage && [usage.input, usage.cacheWrite, usage.cacheRead];
  return inputs?.some(Boolean) ? inputs.join() : null;
}

/** Whether the id could be a provider's random one. A word or a small counter comes up in every session. */
function looksUnique(id: string): boolean {
  return id.length >= 24 || (id.length >= 12 && /\d/.test(id));
}

/**
 * Groups a log's lines into responses. The lines of one response share `message.id`, but some gateways give that same id
 * to every response, so it takes more to tell that a line continues one.
 */
export class ResponseIndex {
  /** In the order of their first lines. */
  readonly all: ModelResponse[] = [];
  private readonly byMessageId: Map<string, LoggedResponse[]> = new Map();
  private readonly byLine: Map<string, LoggedResponse> = new Map();
  private readonly latestOfThread: Map<string, LoggedResponse> = new Map();
  private readonly byInputs: Map<string, LoggedResponse> = new Map();

  /** The response that an assistant record belongs to. It is in another thread if the record is a replay. */
  findOrAdd(
    record: JsonObject,
    usage: TokenUsage | null,
    location: EventLocation,
    position: ThreadPosition,
  ): { response: ModelResponse; isNew: boolean } {
    const message = asObject(record.message);
    const [uuid, requestId] = [asNonEmptyString(record.uuid), asNonEmptyString(record.requestId)];
    const id = asNonEmptyString(message.id) ?? uuid ?? digest(location.time, stringifyWithDepthLimit(message));
    const [threadKey, inputs] = [`${location.thread} ${id}`, inputsOf(usage)];
    const latest = this.latestOfThread.get(threadKey);
    const siblings = this.byMessageId.get(id) ?? [];
    const isShared = siblings.length > 1 || !looksUnique(id);
    const original = inputs === null ? (isShared ? undefined : siblings[0]) : this.byInputs.get(`${id} ${inputs}`);
    const isReplay =
      original !== undefined &&
      original.response.thread !== location.thread &&
      (original.response.thread === null || !isShared);
    const earlier =
      this.byLine.get(`${uuid} ${id}`) ??
      (isReplay ? original : undefined) ??
      (latest && continuesResponse(latest, requestId, inputs, position, isShared) ? latest : undefined);
    const logged = earlier ?? {
      response: { ...newResponse(location, digest(id)), outputIsFinal: false },
      requestId,
      firstLine: digest(uuid, location.time, inputs, uuid === null ? siblings.length : 0),
      position,
    };
    if (!earlier) {
      this.all.push(logged.response);
      this.byMessageId.set(id, siblings);
      // Steps refer to their response by id, so it must be distinct from the start.
      if (siblings.push(logged) > 1) logged.response.id = digest(id, logged.firstLine);
      this.latestOfThread.set(threadKey, logged);
    }
    if (uuid !== null) this.byLine.set(`${uuid} ${id}`, logged);
    if (inputs !== null && !this.byInputs.has(`${id} ${inputs}`)) this.byInputs.set(`${id} ${inputs}`, logged);
    return { response: logged.response, isNew: !earlier };
  }

  /** Gives the first response with each shared id an id of its own, so that it differs from other sessions' too. */
  renameSharedIds(events: SessionEvent[]): void {
    const renamed = new Map<string, string>();
    for (const [id, [first, second]] of this.byMessageId) {
      if (!first || (!second && (first.requestId !== null || looksUnique(id)))) continue;
      renamed.set(first.response.id, digest(id, first.firstLine));
      first.response.id = digest(id, first.firstLine);
    }
    for (const event of renamed.size > 0 ? events : [])
      if (event.kind === 'step') event.responseId = renamed.get(event.responseId) ?? event.responseId;
  }
}

function continuesResponse(
  earlier: LoggedResponse,
  requestId: string | null,
  inputs: string | null,
  { userRecords, prompts }: ThreadPosition,
  isShared: boolean,
): boolean {
  if (userRecords === earlier.position.userRecords) return true;
  const known = inputsOf(earlier.response.usage);
  const isSameRequest = requestId !== null && requestId === earlier.requestId;
  if (isSameRequest && !isShared) return true;
  // A tool can finish while its response is still being written, so a result may stand between two lines.
  const hasSameInputs = known === null || inputs === null ? !isShared : known === inputs;
  return hasSameInputs && prompts === earlier.position.prompts;
}
