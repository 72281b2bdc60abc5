import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asObject, type JsonObject } from '../../base/json.ts';
import type { EventLocation, ModelResponse, SessionEvent, TokenUsage } from '../../session/session.ts';
import { stringifyWithDepthLimit } from '../input/limits.ts';
import { newResponse } from '../session-log.ts';

/** How many user records and prompts a thread has had. The model is asked again only after one. */
export interface UserRecordCounts {
  userRecords: number;
  prompts: number;
}

/** One line of a response, as far as it helps to tell which response that is. */
export interface ResponseLine {
  record: JsonObject;
  usage: TokenUsage | null;
  location: EventLocation;
  userRecordCounts: UserRecordCounts;
  /** True if a record with this `uuid` was read before. */
  isRepeat: boolean;
}

interface LoggedResponse {
  response: ModelResponse;
  /** These three are from its first line. */
  uuid: string | null;
  requestId: string | null;
  userRecordCounts: UserRecordCounts;
}

function inputsOf(usage: TokenUsage | null): string | null {
  const { input = 0, cacheWrite = 0, cacheRead = 0 } = usage ?? {};
  return input + cacheWrite + cacheRead > 0 ? `${input} ${cacheWrite} ${cacheRead}` : null;
}

/** Whether the id could be a provider's random one. A word or a small counter comes up in every session. */
function looksUnique(id: string): boolean {
  return id.length >= 24 || (id.length >= 12 && /\d/.test(id));
}

/** Without counts to compare, the answer is `ifUnknown`. */
function hasSameInputs({ response }: LoggedResponse, { usage }: ResponseLine, ifUnknown: boolean): boolean {
  const [known, inputs] = [inputsOf(response.usage), inputsOf(usage)];
  return known === null || inputs === null ? ifUnknown : known === inputs;
}

function continuesResponse(earlier: LoggedResponse, line: ResponseLine, isShared: boolean): boolean {
  const { userRecords, prompts } = line.userRecordCounts;
  if (line.isRepeat || userRecords === earlier.userRecordCounts.userRecords) return true;
  if (!isShared && earlier.requestId !== null && earlier.requestId === line.record.requestId) return true;
  // A tool can finish while its response is still being written, so a result may stand between two lines.
  return prompts === earlier.userRecordCounts.prompts && hasSameInputs(earlier, line, !isShared);
}

/** An id from the response's first line, which a resumed session's copy of it has too. */
function distinctId(messageId: string, { response, uuid }: LoggedResponse, count: number): string {
  return digest(messageId, uuid ?? count, response.time);
}

/**
 * Groups a log's lines into responses. The lines of one response share `message.id`, but some gateways give that same id
 * to every response, so it takes more to tell that a line continues one.
 */
export class ResponseIndex {
  /** In the order of their first lines. */
  readonly all: ModelResponse[] = [];
  private readonly byMessageId: Map<string, LoggedResponse[]> = new Map();
  /** These two are filled only for ids that several responses share. */
  private readonly latestOfThread: Map<string, LoggedResponse> = new Map();
  private readonly byInputs: Map<string, LoggedResponse> = new Map();

  /** The response that an assistant record belongs to. It is in another thread if the record is a replay. */
  findOrAdd(line: ResponseLine): { response: ModelResponse; isNew: boolean } {
    const { record, location, userRecordCounts } = line;
    const message = asObject(record.message);
    const uuid = asNonEmptyString(record.uuid);
    const id = asNonEmptyString(message.id) ?? uuid ?? digest(location.time, stringifyWithDepthLimit(message));
    const siblings = this.byMessageId.get(id) ?? [];
    const earlier = this.findEarlier(id, siblings, line);
    if (earlier) return { response: earlier.response, isNew: false };

    const response = newResponse(location, digest(id));
    response.outputIsFinal = false;
    const logged = { response, uuid, requestId: asNonEmptyString(record.requestId), userRecordCounts };
    // Steps refer to their response by id, so it must be distinct from the start.
    if (siblings.length > 0) response.id = distinctId(id, logged, siblings.length);
    siblings.push(logged);
    this.byMessageId.set(id, siblings);
    this.all.push(response);
    if (siblings.length === 2) this.addShared(id, siblings[0] as LoggedResponse, null);
    if (siblings.length > 1) this.addShared(id, logged, line.usage);
    return { response, isNew: true };
  }

  private addShared(id: string, logged: LoggedResponse, usage: TokenUsage | null): void {
    const inputs = inputsOf(usage ?? logged.response.usage);
    this.latestOfThread.set(`${id} ${logged.response.thread}`, logged);
    if (inputs !== null && !this.byInputs.has(`${id} ${inputs}`)) this.byInputs.set(`${id} ${inputs}`, logged);
  }

  private findEarlier(id: string, siblings: LoggedResponse[], line: ResponseLine): LoggedResponse | undefined {
    const { thread } = line.location;
    const only = siblings.length === 1 ? siblings[0] : undefined;
    if (siblings.length === 0) return undefined;
    const isShared = !only || !looksUnique(id);
    const original = only ?? this.byInputs.get(`${id} ${inputsOf(line.usage)}`);
    // Two sub-agents can start with the same counts, so under a shared id only the main thread is replayed.
    const mayBeReplay =
      original && original.response.thread !== thread && (original.response.thread === null || !isShared);
    if (original && (line.isRepeat || mayBeReplay) && hasSameInputs(original, line, !isShared || line.isRepeat))
      return original;
    const latest = only ?? this.latestOfThread.get(`${id} ${thread}`);
    if (latest?.response.thread === thread) return continuesResponse(latest, line, isShared) ? latest : undefined;
    return line.isRepeat ? siblings[0] : undefined;
  }

  /** Gives the first response with each shared id an id of its own, so that it differs from other sessions' too. */
  renameSharedIds(events: SessionEvent[]): void {
    const renamed = new Map<string, string>();
    for (const [id, [first, second]] of this.byMessageId) {
      if (!first || (!second && (first.requestId !== null || looksUnique(id)))) continue;
      renamed.set(first.response.id, distinctId(id, first, 0));
      first.response.id = distinctId(id, first, 0);
    }
    for (const event of renamed.size > 0 ? events : [])
      if (event.kind === 'step') event.responseId = renamed.get(event.responseId) ?? event.responseId;
  }
}
