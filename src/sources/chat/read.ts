import { basename, dirname, parse } from 'node:path';
import { digest } from '../../base/digest.ts';
import {
  asNumber,
  asObject,
  asObjects,
  asString,
  asText,
  isObject,
  type JsonObject,
  parseJson,
} from '../../base/json.ts';
import type { Place, Session, SessionEvent, Step } from '../../session/session.ts';
import { blocksOf, hasImage, textOf, timeOf, usageOf } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { readRecords } from '../json-lines.ts';
import { SESSION_FILE } from '../session-folder.ts';
import { closeStep, openStep } from '../steps.ts';
import { chatResult } from './results.ts';

interface Call {
  id: string | null;
  name: string;
  input: JsonObject;
}

/** Ids this long come from a random generator; shorter ones, like `call_1`, recur in every run. */
const SHORTEST_RANDOM_ID = 16;
const LIMIT_REASONS = /^(?:error_)?max_(?:turns|iterations|steps|budget(?:_usd)?)$/;
const SESSION_FIELDS = ['session_id', 'agent', 'agent_version', 'cwd', 'project'] as const;

export function roleOf(record: JsonObject): string {
  return asText(record.role).trim().toLowerCase();
}

function callsOf(record: JsonObject): Call[] {
  const blocks = blocksOf(record.content).filter((block) => block.type === 'tool_use');
  return [...asObjects(record.tool_calls), ...blocks].map((call) => {
    const target = isObject(call.function) ? call.function : call;
    const given = target.arguments ?? target.input;
    const input = typeof given === 'string' ? (parseJson(given) ?? given) : given;
    return {
      id: asString(call.id),
      name: asString(target.name) ?? 'unknown',
      input: typeof input === 'string' ? { input } : asObject(input),
    };
  });
}

class ChatReader {
  readonly events: SessionEvent[] = [];
  readonly fields: Partial<Record<(typeof SESSION_FIELDS)[number], string | null>> = {};
  readonly unknownRecords: Map<string, number> = new Map();
  /** Whether the opening exchange holds anything, a time or a random id, that another run would not share. */
  isUnique: boolean = false;
  private hasAnswer: boolean = false;
  /** A digest of the conversation so far. It gives messages ids that survive a move, a copy and later growth. */
  private chain: string = '';
  private openCalls: { id: string | null; step: Step }[] = [];
  private readonly options: ReadOptions;

  constructor(options: ReadOptions) {
    this.options = options;
  }

  add(record: JsonObject, line: number): void {
    const time = timeOf(record.timestamp ?? record.created_at ?? record.created);
    const place: Place = { line, time, thread: null, log: null };
    for (const field of SESSION_FIELDS) this.fields[field] ??= asString(record[field]);
    const role = roleOf(record);
    if (role === 'assistant') this.addAssistant(record, place);
    else if (role === 'user') this.addUser(record, place);
    else if (role === 'tool' || role === 'function') this.addResult(record, record.tool_call_id, place);
    else if (role !== 'system' && role !== 'developer') {
      const type = role || asText(record.type);
      this.unknownRecords.set(type, (this.unknownRecords.get(type) ?? 0) + 1);
    }
    if (LIMIT_REASONS.test(asText(record.stop_reason ?? record.finish_reason)))
      this.events.push({ kind: 'limit', ...place });
  }

  private extendChain(place: Place, ...parts: (string | null)[]): string {
    this.isUnique ||= !this.hasAnswer && place.time !== null;
    this.chain = digest(this.chain, place.time, ...parts);
    return this.chain;
  }

  private addUser(record: JsonObject, place: Place): void {
    const results = blocksOf(record.content).filter((block) => block.type === 'tool_result');
    for (const block of results) {
      this.addResult({ is_error: record.is_error, exit_code: record.exit_code, ...block }, block.tool_use_id, place);
    }
    const text = textOf(record.content).trim() || (hasImage(record.content) ? '[image]' : '');
    if (text === '') return;
    const origin = results.length > 0 ? 'aside' : 'typed';
    this.events.push({ kind: 'prompt', ...place, id: this.extendChain(place, text), origin, text });
  }

  private addAssistant(record: JsonObject, place: Place): void {
    const text = textOf(record.content);
    const calls = callsOf(record);
    const ids = [asString(record.id), ...calls.map((call) => call.id)];
    const id = this.extendChain(place, text, ...ids, JSON.stringify(calls));
    this.isUnique ||= !this.hasAnswer && ids.some((each) => (each?.length ?? 0) >= SHORTEST_RANDOM_ID);
    this.hasAnswer = true;
    this.events.push({
      kind: 'response',
      ...place,
      id,
      endTime: place.time,
      model: asString(record.model),
      text,
      usage: usageOf(record.usage),
      outputIsFinal: true,
      costUsd: asNumber(record.cost_usd ?? asObject(record.usage).cost),
    });
    for (const call of calls) {
      const step = openStep(place, id, call.name, call.input);
      this.events.push(step);
      this.openCalls.push({ id: call.id, step });
    }
  }

  /** Some harnesses reuse call ids or leave them out, so a result goes to the newest response's first open call. */
  private addResult(fields: JsonObject, callId: unknown, place: Place): void {
    const fitting = this.openCalls.filter((call) => call.id === null || !asString(callId) || call.id === callId);
    const call = fitting.find(({ step }) => step.responseId === fitting.at(-1)?.step.responseId);
    if (!call) return;
    this.openCalls = this.openCalls.filter((open) => open !== call);
    closeStep(call.step, chatResult(fields, place, this.options));
    this.extendChain(place, call.step.status, call.step.output);
  }
}

export function readChat(path: string, _companions: string[], options: ReadOptions = {}): Session {
  const reader = new ChatReader(options);
  let records = 0;
  let malformedLines = 0;
  for (const { line, value } of readRecords(path)) {
    if (value === null) malformedLines++;
    else {
      records++;
      reader.add(value, line);
    }
  }
  const { events, fields } = reader;
  const id = fields.session_id ?? (basename(path) === SESSION_FILE ? basename(dirname(path)) : parse(path).name);
  // Where nothing inside tells two runs apart, their names do.
  const salt = reader.isUnique && !fields.session_id ? '' : id;
  for (const event of events) {
    if (event.kind === 'step') event.responseId = digest(salt, event.responseId);
    if (event.kind === 'prompt' || event.kind === 'response') event.id = digest(salt, event.id);
  }
  return {
    id,
    agent: fields.agent ?? 'chat',
    agentVersion: fields.agent_version ?? null,
    parentId: null,
    workingFolder: fields.cwd ?? null,
    repository: fields.project ?? null,
    events,
    overhead: [],
    hasOwnIds: false,
    recordsSteps: events.some((event) => event.kind === 'step'),
    records,
    malformedLines,
    unknownRecords: Object.fromEntries(reader.unknownRecords),
  };
}
