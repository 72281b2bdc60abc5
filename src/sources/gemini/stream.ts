import { asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import type { Place, Session } from '../../session/session.ts';
import { Conversation } from '../chat/conversation.ts';
import { tokenCount, usageWithin } from '../fields.ts';
import type { Format, ReadOptions } from '../format.ts';
import { placeAt } from '../session-log.ts';
import { type Ending, exitedWith } from '../steps.ts';
import { withSubAgents } from '../sub-agents.ts';
import { timeOf } from '../times.ts';
import { errorEnding, shellEnding } from './tool-results.ts';

/** The stream shows a command's output as the screen would, which as a rule leaves its exit code out. */
function endingOf(result: JsonObject, isShell: boolean): Ending {
  const text = asText(result.output) || asText(asObject(result.error).message);
  if (result.status !== 'success') return errorEnding(result.status, text);
  if (!isShell) return { status: 'ok', text };
  const silentCode = /^Command exited with code: (\d+)/.exec(text)?.[1];
  const ending = silentCode ? exitedWith(Number(silentCode), '') : shellEnding(text);
  return ending.status === 'ok' ? { status: 'unknown', text } : ending;
}

function endTurn(conversation: Conversation, result: JsonObject, place: Place): void {
  const stats = asObject(result.stats);
  // `output_tokens` leaves out the model's thoughts, and the total has them.
  const output = (tokenCount(stats.total_tokens) ?? 0) - (tokenCount(stats.input_tokens) ?? 0);
  conversation.billTurn(
    usageWithin({
      input: stats.input_tokens,
      cacheRead: stats.cached,
      output: Math.max(output, tokenCount(stats.output_tokens) ?? 0),
    }),
  );
  const isLimit = asObject(result.error).type === 'FatalTurnLimitedError';
  if (result.status === 'error') conversation.mark(isLimit ? 'limit' : 'outage', place);
}

function read(path: string, _companions: string[], options: ReadOptions = {}): Session {
  const conversation = new Conversation(options);
  let init: JsonObject = {};
  let unfinished: Place | null = null;
  for (const { line, record } of conversation.tally.read(path, { isStream: true })) {
    const place = placeAt(line, timeOf(record.timestamp));
    const model = asString(init.model);
    const last = conversation.events.at(-1);
    unfinished = record.type === 'result' ? null : place;
    if (record.type === 'init') init = record;
    else if (record.type === 'message' && record.role === 'user')
      conversation.user(place, 'generated', asText(record.content).trim());
    else if (record.type === 'message') {
      if (last?.kind === 'response')
        Object.assign(last, { text: last.text + asText(record.content), endTime: place.time });
      else conversation.assistant(place, null, [], { model, text: asText(record.content) });
    } else if (record.type === 'tool_use') {
      const call = {
        id: asString(record.tool_id),
        name: asString(record.tool_name),
        input: asObject(record.parameters),
      };
      conversation.assistant(place, null, [call], { model });
    } else if (record.type === 'tool_result') {
      const step = conversation.callNamed(asString(record.tool_id));
      conversation.answer(step, place, endingOf(record, step?.toolKind === 'shell'));
    } else if (record.type === 'result') endTurn(conversation, record, place);
    else if (record.type !== 'error') conversation.tally.unknown(asText(record.type));
    // Either one ends the run, and its result still says `success`.
    else if (/^(?:Loop detected|Maximum session turns)/.test(asText(record.message))) conversation.mark('limit', place);
  }
  if (unfinished) conversation.mark('cutoff', unfinished);
  return withSubAgents(conversation.finish(path, { id: asString(init.session_id), agent: 'gemini' }), []);
}

export const geminiStream: Format = {
  id: 'gemini-stream',
  recognises: (record: JsonObject): boolean =>
    (record.type === 'init' && 'session_id' in record) || (record.type === 'tool_use' && 'tool_id' in record),
  read,
};
