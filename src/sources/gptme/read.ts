import { firstChars, lastChars } from '../../base/excerpt.ts';
import { asNonEmptyString, asNumber, asObject, asText, type JsonObject } from '../../base/json.ts';
import { lastPathSegment } from '../../base/path.ts';
import { type Guidance, guidanceFromPath } from '../../session/metadata.ts';
import type { EventLocation, Session, Step, StepStatus } from '../../session/session.ts';
import { findFencedBlocks } from '../chat/calls-in-text.ts';
import { ConversationLog } from '../chat/conversation.ts';
import { usageFromUncachedInput } from '../fields.ts';
import type { ReadOptions } from '../format.ts';
import { locationAt } from '../session-log.ts';
import { resultFromExitCode, type ToolResult } from '../steps.ts';
import { timeOf } from '../times.ts';
import { parseReply } from './calls.ts';

export const RAN_COMMAND_MESSAGE_REGEX: RegExp = /^Ran (?:allowlisted )?command/;
export const FILE_SAVED_MESSAGE_REGEX: RegExp = /^(?:Saved to|Appended to|Patch successfully applied|Applied \d+ hunk)/;
const INJECTED_TEXT_REGEX = /^(?:<system>|Completion verification failed|\/[\w-]+(?:\s|$))/;
const SYSTEM_NOTICE_REGEX = /^(?:<|# |Pre-commit checks|Relevant lessons)/i;
const ERROR_STATUS_REGEXES: [StepStatus, RegExp][] = [
  ['rejected', /^(?:(?:Execution d|D)eclined by user|(?:Operation a|A)borted[:,] user chose not)/],
  ['cancelled', /^(?:Interrupted by user|Command (?:interrupted|denied))/],
  [
    'failed',
    /^(?:Error\b|Patch failed|Atomic patch (?:aborted|failed)|No patch content|File not found|Command timed out)/,
  ],
];

/** gptme appends the files that a message mentions, each in a code block labelled with its path. */
function withoutAppendedFiles(content: string): string {
  const appended = findFencedBlocks(content).find(
    ({ label, start }) =>
      /[./]/.test(label) && firstChars(content, Math.min(start, 4000)).includes(label.split(/[\\/]/).pop() ?? ''),
  );
  return content.slice(0, appended?.start).trim();
}

function parseToolResult(text: string): ToolResult {
  const status = ERROR_STATUS_REGEXES.find(([, pattern]) => pattern.test(firstChars(text, 100)))?.[0];
  if (status || !RAN_COMMAND_MESSAGE_REGEX.test(text)) return { status: status ?? 'ok', text };
  const streams = findFencedBlocks(text).filter(({ label }) => /^(?:std(?:out|err))?$/.test(label));
  const code = /^Return code: (-?\d+)/m.exec(lastChars(text.slice(streams.at(-1)?.end), 300))?.[1];
  // One short line of output is not fenced.
  const output = streams.map(({ body }) => body).join('\n') || (/\n\n`(.+)`$/m.exec(text)?.[1] ?? '');
  return resultFromExitCode(Number(code ?? 0), output);
}

/** A result with no id belongs to the first pending call of the same kind. Notices can come in between. */
function findCallForResult(conversation: ConversationLog, message: JsonObject, text: string): Step | undefined {
  const { tool } = asObject(message.metadata);
  if (asNonEmptyString(message.call_id)) return conversation.findCall(asNonEmptyString(message.call_id));
  if (RAN_COMMAND_MESSAGE_REGEX.test(text)) return conversation.findPendingCall((step) => step.tool === 'shell');
  if (FILE_SAVED_MESSAGE_REGEX.test(text)) return conversation.findPendingCall((step) => step.toolKind === 'edit');
  if (parseToolResult(text).status !== 'ok') return conversation.findPendingCall();
  if (message.hide === true || SYSTEM_NOTICE_REGEX.test(text)) return undefined;
  return conversation.findPendingCall(
    (step) => step.tool === tool || (step.tool !== 'shell' && step.toolKind !== 'edit'),
  );
}

function addAssistantRecord(conversation: ConversationLog, message: JsonObject, location: EventLocation): void {
  const metadata = asObject(message.metadata);
  const counts = asObject(metadata.usage ?? metadata);
  const { text, calls, forId } = parseReply(asText(message.content));
  conversation.addAssistantMessage(
    location,
    null,
    calls,
    {
      text,
      model: asNonEmptyString(metadata.model),
      costUsd: asNumber(metadata.cost) || null,
      usage: usageFromUncachedInput({
        input: counts.input_tokens,
        cacheWrite: counts.cache_creation_tokens,
        cacheRead: counts.cache_read_tokens,
        output: counts.output_tokens,
      }),
    },
    forId,
  );
}

/** Lessons can be in any folder that the settings name, so a path that is not recognised still counts. */
function findLoadedLessons(content: string): Guidance[] {
  const listed = content.startsWith('# Relevant Lessons') ? [...content.matchAll(/^\*Path: (.{1,500})\*\r?$/gm)] : [];
  return listed.map(([, path = '']) => guidanceFromPath(path) ?? { kind: 'lesson', name: lastPathSegment(path) });
}

export function readGptme(path: string, _relatedFiles: string[], options: ReadOptions = {}): Session {
  const conversation = new ConversationLog(options);
  let workingFolder: string | null = null;
  for (const { line, record } of conversation.counter.read(path)) {
    const location = locationAt(line, timeOf(record.timestamp));
    const content = asText(record.content);
    if (record.role === 'assistant') addAssistantRecord(conversation, record, location);
    else if (record.role === 'user') {
      if (!INJECTED_TEXT_REGEX.test(content))
        conversation.addUserMessage(location, 'typed', withoutAppendedFiles(content));
    } else if (record.role === 'system') {
      workingFolder ??= /^\*\*Working Directory:\*\* (.+)$/m.exec(content)?.[1] ?? null;
      for (const lesson of findLoadedLessons(content)) conversation.metadata.addGuidance(lesson);
      conversation.closeCall(findCallForResult(conversation, record, content), location, parseToolResult(content));
      if (/^(?:Interrupted by user|Command interrupted)/.test(content)) conversation.mark('interruption', location);
    } else conversation.counter.countUnknown(asText(record.role));
  }
  return conversation.buildSession(path, { id: null, agent: 'gptme', workingFolder });
}
