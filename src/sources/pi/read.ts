import { digest } from '../../base/digest.ts';
import { head, tail } from '../../base/excerpt.ts';
import { asNumber, asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import type { Place, Session } from '../../session/session.ts';
import { skillNamed } from '../../session/side-facts.ts';
import { blocksOf, inputOf, resultTextOf, textOf, usageApart, wordsOrImage } from '../fields.ts';
import { nameOf } from '../folders.ts';
import type { ReadOptions } from '../format.ts';
import { placeAt, type ResponseDetails, SessionLog } from '../session-log.ts';
import { type Ending, exitedWith } from '../steps.ts';
import { withSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { readUserText } from './user-text.ts';

const BOOKKEEPING =
  /^(?:model_change|thinking_level_change|compaction|branch_summary|custom|custom_message|usage|context_edit|label|session_info)$/;
const OTHER_ROLES = /^(?:bashExecution|custom|system|hookMessage|branchSummary|compactionSummary)$/;
const EXIT_NOTE = /\(?Command exited with code (\d+)\)?$/;

function billingOf(value: unknown): ResponseDetails {
  const usage = asObject(value);
  // A model with no known price costs 0 in the log.
  return { usage: usageApart(usage), costUsd: asNumber(asObject(usage.cost).total) || null };
}

function endingOf(result: JsonObject): Ending {
  const text = resultTextOf(result.content);
  if (
    text.endsWith('Command aborted') ||
    /^(?:Skipped due to queued user message|Operation aborted)/.test(head(text, 50))
  )
    return { status: 'cancelled', text };
  const details = asObject(result.details);
  const note = result.isError === true || 'exitCode' in details ? EXIT_NOTE.exec(tail(text, 50)) : null;
  const code = asNumber(details.exitCode ?? note?.[1]) || Number(result.isError === true || details.status === 'error');
  return exitedWith(code, text.slice(0, text.length - (note?.[0].length ?? 0)).replace(/^\(no output\)/, ''));
}

class PiReader extends SessionLog {
  header: JsonObject = {};
  isOpenClaw: boolean = false;
  private isWorking: boolean = false;
  /** For each entry: its parent's position, and its first event's. */
  private readonly tree: { parent: number; firstEvent: number }[] = [];
  private readonly positions: Map<unknown, number> = new Map();

  add(record: JsonObject, line: number): void {
    // A parent that the log lacks is taken to be the entry before, as in logs from before there were ids.
    const parent = record.parentId === null ? -1 : (this.positions.get(record.parentId) ?? this.tree.length - 1);
    if (record.id) this.positions.set(record.id, this.tree.length);
    this.tree.push({ parent, firstEvent: this.events.length });

    const type = asText(record.type);
    const message = asObject(record.message);
    const place = placeAt(line, timeOf(record.timestamp ?? message.timestamp));
    // A fork's copy keeps the time and the entry's id, which alone is too short to be unique.
    const id = digest(asText(record.id), place.time ?? asText(this.header.id) + line, asText(message.role));
    this.isOpenClaw ||= asText(record.customType).startsWith('openclaw');
    if (type === 'session') this.header = record;
    else if (type === 'message') this.addMessage(message, place, id);
    else if (!BOOKKEEPING.test(type)) this.tally.unknown(type);
    if (type === 'compaction') this.mark('compaction', place);
    if (record.usage) this.addOverhead(place, id, billingOf(record.usage));
  }

  private addMessage(message: JsonObject, place: Place, id: string): void {
    if (message.role === 'assistant') this.addAssistant(message, place, id);
    else if (message.role === 'toolResult') this.close(this.step(message.toolCallId), place, endingOf(message));
    else if (message.role === 'user') {
      const { text, isGenerated, isOpenClaw, skill = '' } = readUserText(wordsOrImage(message.content));
      this.notes.load(skillNamed(skill));
      this.isOpenClaw ||= isOpenClaw;
      if (text === '') this.mark('idle', place);
      else this.prompt(place, id, isGenerated ? 'generated' : this.isWorking ? 'aside' : 'typed', text);
    } else if (!OTHER_ROLES.test(asText(message.role))) this.tally.unknown(asText(message.role));
  }

  private addAssistant(message: JsonObject, place: Place, id: string): void {
    // OpenClaw logs a copy of what it delivered to a chat.
    if (message.model === 'delivery-mirror') return;
    const blocks = blocksOf(message.content);
    const billing = billingOf(message.usage);
    const stop = message.stopReason === 'aborted' ? 'interruption' : message.stopReason === 'error' ? 'outage' : null;
    const calls = blocks.filter((block) => block.type === 'toolCall');
    this.isWorking = calls.length > 0 && stop === null;
    if (blocks.length > 0 || stop === null) {
      const response = this.respond(place, id, { model: asString(message.model), text: textOf(blocks), ...billing });
      for (const call of calls) {
        const step = this.call(place, response, asString(call.id), asString(call.name), inputOf(call.arguments));
        if (stop) step.status = 'cancelled';
      }
    } else if (billing.usage) this.addOverhead(place, id, billing);
    if (stop) this.mark(stop, place);
  }

  /** The log is a tree, and the conversation is the path to its last entry. */
  dropAbandonedBranches(): void {
    const isLive = this.events.map(() => false);
    for (let at = this.tree.length - 1; at >= 0; at = this.tree[at]?.parent ?? -1)
      isLive.fill(true, this.tree[at]?.firstEvent, this.tree[at + 1]?.firstEvent);
    this.discard((_, at) => !isLive[at]);
  }
}

export function readPi(path: string, _companions: string[], options: ReadOptions = {}): Session {
  const reader = new PiReader(options);
  for (const { line, record } of reader.tally.read(path)) reader.add(record, line);
  reader.dropAbandonedBranches();
  const workingFolder = asString(reader.header.cwd);
  const isOpenClaw = reader.isOpenClaw || /[\\/]\.openclaw[\\/]/.test(`${path} ${workingFolder}`);
  const id = asString(reader.header.id) ?? nameOf(path);
  const agent = isOpenClaw ? 'openclaw' : 'pi';
  return withSubAgents(reader.session({ id, agent, workingFolder, mayOmitReply: true }), []);
}
