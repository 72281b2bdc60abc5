import { head, tail } from '../../base/excerpt.ts';
import { asNumber, asObject, asString, asText, type JsonObject } from '../../base/json.ts';
import { lastPart } from '../../base/path.ts';
import type { Place, Session, Step, StepStatus } from '../../session/session.ts';
import { type Guidance, guidanceAt } from '../../session/side-facts.ts';
import { fencesIn } from '../chat/calls-in-text.ts';
import { Conversation } from '../chat/conversation.ts';
import { usageApart } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { placeAt } from '../session-log.ts';
import { type Ending, exitedWith } from '../steps.ts';
import { timeOf } from '../times.ts';
import { splitReply } from './calls.ts';

export const RAN_COMMAND: RegExp = /^Ran (?:allowlisted )?command/;
export const CHANGED_FILE: RegExp = /^(?:Saved to|Appended to|Patch successfully applied)/;
const INJECTED = /^(?:<system>|Completion verification failed|\/[\w-]+(?:\s|$))/;
const NOTICE = /^(?:<|# |Pre-commit checks|Relevant lessons)/i;
const STATUS_WORDS: [StepStatus, RegExp][] = [
  ['rejected', /^(?:(?:Execution d|D)eclined by user|(?:Operation a|A)borted[:,] user chose not)/],
  ['cancelled', /^(?:Interrupted by user|Command (?:interrupted|denied))/],
  ['failed', /^(?:Error\b|Patch failed|File not found|Command timed out)/],
];

/** The files that a message mentions are appended to it, each in a fence that bears its path. */
function typedIn(content: string): string {
  const appended = fencesIn(content).find(
    ({ label, start }) =>
      /[./]/.test(label) && head(content, Math.min(start, 4000)).includes(label.split(/[\\/]/).pop() ?? ''),
  );
  return content.slice(0, appended?.start).trim();
}

function endingOf(text: string): Ending {
  const status = STATUS_WORDS.find(([, words]) => words.test(head(text, 100)))?.[0];
  if (status || !RAN_COMMAND.test(text)) return { status: status ?? 'ok', text };
  const streams = fencesIn(text).filter(({ label }) => /^(?:std(?:out|err))?$/.test(label));
  const code = /^Return code: (-?\d+)/m.exec(tail(text.slice(streams.at(-1)?.end), 300))?.[1];
  // One short line of output is not fenced.
  const output = streams.map(({ body }) => body).join('\n') || (/\n\n`(.+)`$/m.exec(text)?.[1] ?? '');
  return exitedWith(Number(code ?? 0), output);
}

/** With no id, a result is the first waiting call's of its kind. Notices can come in between. */
function callAnswered(conversation: Conversation, message: JsonObject, text: string): Step | undefined {
  const { tool } = asObject(message.metadata);
  if (asString(message.call_id)) return conversation.callNamed(asString(message.call_id));
  if (RAN_COMMAND.test(text)) return conversation.awaiting((step) => step.tool === 'shell');
  if (CHANGED_FILE.test(text)) return conversation.awaiting((step) => step.toolKind === 'edit');
  if (endingOf(text).status !== 'ok') return conversation.awaiting();
  if (message.hide === true || NOTICE.test(text)) return undefined;
  return conversation.awaiting((step) => step.tool === tool || (step.tool !== 'shell' && step.toolKind !== 'edit'));
}

function addAssistant(conversation: Conversation, message: JsonObject, place: Place): void {
  const metadata = asObject(message.metadata);
  const counts = asObject(metadata.usage ?? metadata);
  const { text, calls } = splitReply(asText(message.content));
  conversation.assistant(place, null, calls, {
    text,
    model: asString(metadata.model),
    costUsd: asNumber(metadata.cost) || null,
    usage: usageApart({
      input: counts.input_tokens,
      cacheWrite: counts.cache_creation_tokens,
      cacheRead: counts.cache_read_tokens,
      output: counts.output_tokens,
    }),
  });
}

/** A lesson can lie in any folder that the settings name. */
function lessonsIn(content: string): Guidance[] {
  const listed = content.startsWith('# Relevant Lessons') ? [...content.matchAll(/^\*Path: (.{1,500})\*\r?$/gm)] : [];
  return listed.map(([, path = '']) => guidanceAt(path) ?? { kind: 'lesson', name: lastPart(path) });
}

export function readGptme(path: string, _companions: string[], options: ReadOptions = {}): Session {
  const conversation = new Conversation(options);
  let workingFolder: string | null = null;
  for (const { line, record } of conversation.tally.read(path)) {
    const place = placeAt(line, timeOf(record.timestamp));
    const content = asText(record.content);
    if (record.role === 'assistant') addAssistant(conversation, record, place);
    else if (record.role === 'user') {
      if (!INJECTED.test(content)) conversation.user(place, 'typed', typedIn(content));
    } else if (record.role === 'system') {
      workingFolder ??= /^\*\*Working Directory:\*\* (.+)$/m.exec(content)?.[1] ?? null;
      for (const lesson of lessonsIn(content)) conversation.notes.load(lesson);
      conversation.answer(callAnswered(conversation, record, content), place, endingOf(content));
      if (/^(?:Interrupted by user|Command interrupted)/.test(content)) conversation.mark('interruption', place);
    } else conversation.tally.unknown(asText(record.role));
  }
  return conversation.finish(path, { id: null, agent: 'gptme', workingFolder });
}
