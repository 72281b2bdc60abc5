import { basename, dirname, join } from 'node:path';
import { asNonEmptyString, asObject, asText, type JsonObject } from '../../base/json.ts';
import { normaliseFolder } from '../../session/project.ts';
import { type Session, type Step, stepsOf } from '../../session/session.ts';
import { ConversationLog } from '../chat/conversation.ts';
import { parseMessageCalls } from '../chat/messages.ts';
import { contentToText } from '../fields.ts';
import { createLogFolder, listFolderPaths, pathInHome } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder, ReadOptions } from '../format.ts';
import { locationAt } from '../session-log.ts';
import { createReaderWithSubAgents } from '../sub-agent-files.ts';
import { findTagContent } from '../tags.ts';
import { timeOf } from '../times.ts';

const DISPLAY_TIME_REGEX = /^\w+, (\w+ \d+, \d{4}), (\d+:\d\d [AP]M) \(UTC(?:([+-])(\d+)(?::(\d\d))?)?\)$/;

/** Such as "Monday, Aug 24, 2026, 3:01 PM (UTC-5)". */
function parseDisplayTime(text: string | null): number | null {
  const [, day, clock, sign = '+', hours = '0', minutes = '00'] = DISPLAY_TIME_REGEX.exec(text ?? '') ?? [];
  return timeOf(day ? Date.parse(`${day} ${clock} GMT${sign}${hours.padStart(2, '0')}${minutes}`) : text);
}

/** The log folder is named after the working folder, with dashes for punctuation. Step paths give the real spelling. */
function inferWorkingFolder(path: string, steps: Step[]): string | null {
  const slug = /([^\\/]+)[\\/]agent-transcripts[\\/]/.exec(path)?.[1]?.toLowerCase();
  if (!slug) return null;
  const slugOf = (folder: string): string =>
    folder
      .toLowerCase()
      .replace(/[^a-z\d]+/g, '-')
      .replace(/^-/, '');
  const inside = steps.flatMap((step) => step.paths).find((file) => `${slugOf(file)}-`.startsWith(`${slug}-`));
  const parts = normaliseFolder(inside ?? '').split('/', 40);
  return parts.map((_, at) => parts.slice(0, at + 1).join('/')).find((folder) => slugOf(folder) === slug) ?? null;
}

function readSessionFile(path: string, options: ReadOptions): Session {
  const conversation = new ConversationLog(options);
  const parentId = basename(dirname(path)) === 'subagents' ? basename(dirname(dirname(path))) : null;
  for (const { line, record } of conversation.counter.read(path)) {
    const message = asObject(record.message);
    const text = contentToText(message.content);
    const location = locationAt(line, null);
    if (record.role === 'user') {
      const typed = findTagContent(text, 'user_query') ?? (text.startsWith('<') ? '' : text.trim());
      conversation.addUserMessage(
        locationAt(line, parseDisplayTime(findTagContent(text, 'timestamp'))),
        parentId ? 'generated' : 'typed',
        typed,
      );
    } else if (record.role === 'assistant') {
      // Cursor replaces the model's reasoning with this marker.
      const steps = conversation.addAssistantMessage(location, null, parseMessageCalls(message), {
        text: text.replaceAll('[REDACTED]', '').trim(),
      });
      for (const step of steps) conversation.close(step, location, { status: 'unknown', text: '' });
    } else if (record.type !== 'turn_ended')
      conversation.counter.countUnknown(asNonEmptyString(record.role) ?? asText(record.type));
    else if (record.status !== 'success') {
      const wasStopped = /abort|cancel|interrupt/i.test(`${asText(record.status)} ${asText(record.error)}`);
      conversation.mark(wasStopped ? 'interruption' : 'outage', location);
    }
  }
  const steps = stepsOf(conversation.events);
  const workingFolder = inferWorkingFolder(path, steps);
  return conversation.buildSession(path, {
    id: null,
    agent: 'cursor',
    parentId,
    workingFolder,
    recordsSteps: steps.length > 0,
  });
}

export const cursor: Format = {
  id: 'cursor',
  recognises: (record: JsonObject): boolean =>
    !('type' in record) && 'role' in record && Array.isArray(asObject(record.message).content),
  read: createReaderWithSubAgents(readSessionFile),
  defaultFolders: (environment: EnvironmentVariables): LogFolder[] => [
    createLogFolder('cursor', pathInHome(environment, '.cursor', 'projects'), 'agent-transcripts'),
  ],
  relatedFileFinder: () => (path) =>
    basename(dirname(path)) === basename(path, '.jsonl')
      ? listFolderPaths(join(dirname(path), 'subagents'), /\.jsonl$/)
      : [],
};
