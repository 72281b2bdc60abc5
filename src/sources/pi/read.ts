import { digest } from '../../base/digest.ts';
import { firstChars, lastChars } from '../../base/excerpt.ts';
import { asNonEmptyString, asNumber, asObject, asObjects, asText, type JsonObject } from '../../base/json.ts';
import { guidanceFromSkillName } from '../../session/metadata.ts';
import {
  type EventLocation,
  responsesOf,
  type Session,
  type SessionEvent,
  sessionKeyOf,
  stepsOf,
} from '../../session/session.ts';
import {
  asTokenCount,
  contentToText,
  parseToolInput,
  textOrImageMarker,
  toContentBlocks,
  toolResultToText,
  usageFromUncachedInput,
} from '../fields.ts';
import { relativeLogPath, sessionNameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { locationAt, type ResponseDetails, SessionLog } from '../session-log.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';
import { withSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { findParentId, groupByParentLog } from './layout.ts';
import { parsePiUserText } from './user-text.ts';

const BOOKKEEPING_TYPE_REGEX =
  /^(?:model_change|thinking_level_change|compaction|branch_summary|custom|custom_message|usage|context_edit|label|session_info|reset)$/;
/** The layout of OpenClaw's folder, which a variable can move anywhere. */
const OPENCLAW_PATH_REGEX = /[\\/]agents[\\/][^\\/]+[\\/](?:sessions|agent)[\\/][^\\/]+$/;
const IGNORED_ROLE_REGEX = /^(?:bashExecution|custom|system|hookMessage|branchSummary|compactionSummary)$/;
const EXIT_CODE_NOTE_REGEX = /\(?Command exited with code (\d+)\)?$/;

function parseBilling(record: JsonObject): ResponseDetails {
  const usage = asObject(record.usage);
  return {
    model: asNonEmptyString(record.model),
    usage: usageFromUncachedInput(usage),
    tiers: { cacheWrite1h: asTokenCount(usage.cacheWrite1h) ?? undefined },
    // A model with no known price costs 0 in the log.
    costUsd: asNumber(asObject(usage.cost).total) || null,
  };
}

function parseToolResult(result: JsonObject): ToolResult {
  const text = toolResultToText(result.content);
  if (
    text.endsWith('Command aborted') ||
    /^(?:Skipped due to queued user message|Operation aborted)/.test(firstChars(text, 50))
  )
    return { status: 'cancelled', text };
  const details = asObject(result.details);
  const note = result.isError === true || 'exitCode' in details ? EXIT_CODE_NOTE_REGEX.exec(lastChars(text, 50)) : null;
  const code = asNumber(details.exitCode ?? note?.[1]) || Number(result.isError === true || details.status === 'error');
  return resultFromExitCode(code, text.slice(0, text.length - (note?.[0].length ?? 0)).replace(/^\(no output\)/, ''));
}

class PiReader extends SessionLog {
  header: JsonObject = {};
  isOpenClaw: boolean = false;
  private isWorking: boolean = false;
  /** For each entry, the index of its parent entry and the index of its first event. */
  private readonly tree: { parent: number; firstEvent: number }[] = [];
  /** Scripts that are replaced by the calls that they made. */
  private readonly scripts: Set<SessionEvent> = new Set();
  private readonly positions: Map<unknown, number> = new Map();

  addRecord(record: JsonObject, line: number): void {
    // If the parent is missing, use the previous entry. Logs from before entries had ids work the same way.
    const parent = record.parentId === null ? -1 : (this.positions.get(record.parentId) ?? this.tree.length - 1);
    if (record.id) this.positions.set(record.id, this.tree.length);
    this.tree.push({ parent, firstEvent: this.events.length });

    const type = asText(record.type);
    const message = asObject(record.message);
    const location = locationAt(line, timeOf(record.timestamp ?? message.timestamp));
    // A fork's copy keeps the time and the entry id. The entry id alone is too short to be unique.
    const id = digest(asText(record.id), location.time ?? asText(this.header.id) + line, asText(message.role));
    this.isOpenClaw ||= asText(record.customType).startsWith('openclaw');
    if (type === 'session') this.header = record;
    else if (type === 'message') this.addMessage(message, location, id);
    else if (!BOOKKEEPING_TYPE_REGEX.test(type)) this.counter.countUnknown(type);
    if (type === 'compaction') this.mark('compaction', location);
    if (record.usage) this.addOverhead(location, id, parseBilling(record));
  }

  private addMessage(message: JsonObject, location: EventLocation, id: string): void {
    if (message.role === 'assistant') this.addAssistantMessage(message, location, id);
    else if (message.role === 'toolResult') this.addResult(message, location, id);
    else if (message.role === 'user') {
      const { text, origin, isOpenClaw, skill = '' } = parsePiUserText(textOrImageMarker(message.content));
      this.metadata.addGuidance(guidanceFromSkillName(skill));
      this.isOpenClaw ||= isOpenClaw;
      if (text === '') this.mark('idle', location);
      else this.prompt(location, id, origin ?? (this.isWorking ? 'aside' : 'typed'), text);
    } else if (!IGNORED_ROLE_REGEX.test(asText(message.role))) this.counter.countUnknown(asText(message.role));
  }

  /** A tool that calls other tools, such as `codemode`, lists those calls only on its result. */
  private addResult(message: JsonObject, location: EventLocation, id: string): void {
    const outer = this.step(message.toolCallId);
    this.close(outer, location, parseToolResult(message));
    const billing = parseBilling(message);
    // A tool can call a model itself. A sub-agent's calls are in its own log.
    if (billing.usage && outer?.toolKind !== 'agent') this.addOverhead(location, id, billing);
    const { calls, complete } = asObject(message.nestedCalls);
    const nested = asObjects(calls);
    if (!outer || nested.length === 0) return;
    let time = outer.time;
    for (const call of nested) {
      const [name, input] = [asNonEmptyString(call.name), parseToolInput(call.arguments)];
      const step = this.call(locationAt(outer.line, time), { id: outer.responseId }, null, name, input);
      time &&= Math.min(time + (asNumber(call.durationMs) ?? 0), location.time ?? time);
      const result = parseToolResult({ content: call.error, isError: call.status !== 'ok' });
      if (call.status !== 'unfinished') this.close(step, { ...location, time }, result);
    }
    const addsNothing = outer.status === 'ok' || nested.at(-1)?.status === 'error';
    if (complete !== false && addsNothing) this.scripts.add(outer);
  }

  private addAssistantMessage(message: JsonObject, location: EventLocation, id: string): void {
    // OpenClaw logs a copy of what it delivered to a chat.
    if (message.model === 'delivery-mirror') return;
    const blocks = toContentBlocks(message.content);
    const billing = parseBilling(message);
    const stop = message.stopReason === 'aborted' ? 'interruption' : message.stopReason === 'error' ? 'outage' : null;
    const calls = blocks.filter((block) => block.type === 'toolCall');
    this.isWorking = calls.length > 0 && stop === null;
    if (blocks.length > 0 || stop === null) {
      const response = this.respond(location, id, { text: contentToText(blocks), ...billing });
      for (const call of calls) {
        const step = this.call(
          location,
          response,
          asNonEmptyString(call.id),
          asNonEmptyString(call.name),
          parseToolInput(call.arguments),
        );
        if (stop) step.status = 'cancelled';
      }
    } else if (billing.usage) this.addOverhead(location, id, billing);
    if (stop) this.mark(stop, location);
  }

  /** The log is a tree, and the conversation is the path to its last entry. */
  dropAbandonedBranches(): void {
    const isLive = this.events.map(() => false);
    for (let at = this.tree.length - 1; at >= 0; at = this.tree[at]?.parent ?? -1)
      isLive.fill(true, this.tree[at]?.firstEvent, this.tree[at + 1]?.firstEvent);
    this.discard((event, at) => !isLive[at] || this.scripts.has(event));
  }
}

function readSessionFile(path: string, options: ReadOptions): Session {
  const reader = new PiReader(options);
  for (const { line, record } of reader.counter.read(path)) reader.addRecord(record, line);
  reader.dropAbandonedBranches();
  const workingFolder = asNonEmptyString(reader.header.cwd);
  const isOpenClaw = reader.isOpenClaw || /[\\/]\.openclaw[\\/]/.test(`${path} ${workingFolder}`);
  const id = asNonEmptyString(reader.header.id) ?? sessionNameOf(path);
  const agent = isOpenClaw ? 'openclaw' : 'pi';
  const session = reader.session({ id, agent, parentId: findParentId(path), workingFolder, mayOmitReply: true });
  if (isOpenClaw || !OPENCLAW_PATH_REGEX.test(path)) return session;
  // Read from any other folder, the same log counts as pi's.
  const asPi = responsesOf(session.events).length > 0 ? [{ key: sessionKeyOf(session) }] : [];
  return { ...session, agent: 'openclaw', earlierKeys: [...session.earlierKeys, ...asPi] };
}

export function readPi(path: string, relatedFiles: string[], options: ReadOptions = {}): Session {
  const childrenOf = groupByParentLog(path, relatedFiles);
  const readWithChildren = (file: string): Session => {
    const session = readSessionFile(file, options);
    const starters = stepsOf(session.events).filter(({ toolKind }) => toolKind === 'agent');
    const children = (childrenOf.get(file) ?? []).map((child) => {
      const own = readWithChildren(child);
      // One call can start several children, and a child's log can open with a copy of its parent's.
      const began = own.events.findLast(({ kind }) => kind === 'prompt')?.time ?? 0;
      const starter = starters.findLast(({ time, endTime }) => (time ?? 0) <= began && began <= (endTime ?? began));
      return { session: own, log: relativeLogPath(path, child), starter };
    });
    return withSubAgents(session, children);
  };
  return readWithChildren(path);
}
