import { digest } from '../../base/digest.ts';
import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import type { EventLocation, ModelResponse, Session } from '../../session/session.ts';
import type { Format, ReadOptions } from '../format.ts';
import { locationAt } from '../session-log.ts';
import { timeOf } from '../times.ts';
import { parseStreamRateLimit } from './metadata.ts';
import { SessionReader } from './read.ts';
import { TurnBills } from './turn-bills.ts';

const BOOKKEEPING_TYPE_REGEX =
  /^(?:stream_event|tool_progress|tool_use_summary|auth_status|prompt_suggestion|control_\w+|keep_alive)$/;

class StreamReader extends SessionReader {
  private readonly bills: TurnBills = new TurnBills();
  private cost: number = 0;
  private responsesBilled: number = 0;
  /** The main agent's latest message, until a `result` record ends the turn. */
  private unfinished: EventLocation | null = null;

  addRecord(record: JsonObject, line: number): void {
    const thread = asNonEmptyString(record.parent_tool_use_id);
    const location = locationAt(line, timeOf(record.timestamp), thread);
    const type = asText(record.type);
    this.sessionId = asNonEmptyString(record.session_id) ?? this.sessionId;
    this.version ??= asNonEmptyString(record.claude_code_version);
    this.workingFolder ??= asNonEmptyString(record.cwd);
    if (thread !== null) this.shared.callOfAgent.set(thread, thread);
    if (type === 'result' || (type === 'assistant' && thread === null))
      this.unfinished = type === 'result' ? null : location;
    if (type === 'result') this.addTurnResult(record, location);
    else if (type === 'rate_limit_event')
      this.shared.metadata.addRateLimit(parseStreamRateLimit(asObject(record.rate_limit_info), location.time));
    // Any prompt in a stream was sent by a program.
    else if (/^(?:user|assistant|system)$/.test(type))
      this.getOrCreateThread(thread).addRecord(
        { ...record, entrypoint: 'sdk-cli', isMeta: record.isSynthetic },
        location,
      );
    else if (!BOOKKEEPING_TYPE_REGEX.test(type)) this.counter.countUnknown(type);
  }

  override buildSession(path: string): Session {
    if (this.unfinished) this.main.addMarker('cutoff', this.unfinished);
    return super.buildSession(path);
  }

  private responsesOfTurn(): ModelResponse[] {
    return this.shared.responses.all.slice(this.responsesBilled);
  }

  private addTurnResult(result: JsonObject, location: EventLocation): void {
    const isLimit = /^error_max_/.test(asText(result.subtype));
    const isOutage = !isLimit && (result.is_error === true || result.subtype === 'error_during_execution');
    // `--output-format json` prints the result alone.
    if (this.responsesOfTurn().length === 0 && !isOutage) {
      const message = { id: digest(asText(result.uuid), asText(result.session_id)), content: asText(result.result) };
      this.main.addRecord({ type: 'assistant', message }, location);
    }
    for (const { tool_use_id } of asObjects(result.permission_denials)) {
      const step = this.shared.steps.get(asText(tool_use_id));
      if (step) step.status = 'cancelled';
    }
    this.recordTurnUsage(result);
    if (isLimit || isOutage) this.main.addMarker(isLimit ? 'limit' : 'outage', location);
  }

  private recordTurnUsage(result: JsonObject): void {
    const responses = this.responsesOfTurn();
    const last = responses.findLast((response) => response.thread === null);
    if (!last) return;
    this.bills.addTurn(result, responses, last);
    const [cost, duration] = [asNumber(result.total_cost_usd), asNumber(result.duration_ms)];
    if (cost) last.costUsd = Math.max(0, cost - this.cost);
    if (duration !== null && duration > 0) last.turnSeconds = duration / 1000;
    this.cost = cost || this.cost;
    this.responsesBilled += responses.length;
  }
}

function read(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const reader = new StreamReader(options);
  let recordsSteps = false;
  for (const { line, record } of reader.counter.read(path, { isStream: true })) {
    recordsSteps ||= record.type === 'assistant';
    reader.addRecord(record, line);
  }
  return { ...reader.buildSession(path), recordsSteps };
}

export const claudeStream: Format = {
  id: 'claude-stream',
  markerRegex: /"subtype":\s*"(?:init|success)"/,
  recognises(record: JsonObject): boolean {
    if (!('session_id' in record) || 'sessionId' in record) return false;
    if (record.type === 'user' || record.type === 'assistant') return 'content' in asObject(record.message);
    return (record.type === 'system' || record.type === 'result') && 'subtype' in record;
  },
  read,
};
