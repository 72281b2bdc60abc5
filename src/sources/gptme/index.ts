import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { firstChars } from '../../base/excerpt.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { createLogFolder, pathInHome, pathInXdgDataHome } from '../folders.ts';
import type { EnvironmentVariables, Format, LogFolder } from '../format.ts';
import { CONVERSATION_FILE_NAME } from '../session-folder.ts';
import { FILE_SAVED_MESSAGE_REGEX, RAN_COMMAND_MESSAGE_REGEX, readGptme } from './read.ts';

/** A plain chat log has the same three keys, so this also requires a key or phrase that is specific to gptme. */
function recognises(record: JsonObject): boolean {
  const { role, content } = record;
  if (typeof content !== 'string' || !('timestamp' in record) || typeof role !== 'string') return false;
  if ('pinned' in record || 'hide' in record) return true;
  const metadata = asObject(record.metadata);
  if (role === 'assistant') return 'usage' in metadata || 'input_tokens' in metadata;
  const gptmePhrases = [
    RAN_COMMAND_MESSAGE_REGEX,
    FILE_SAVED_MESSAGE_REGEX,
    /^You are gptme|^Interrupted by user|eclined by user/,
  ];
  return (
    role === 'system' && ('call_id' in record || gptmePhrases.some((pattern) => pattern.test(firstChars(content, 100))))
  );
}

function defaultFolders(environment: EnvironmentVariables): LogFolder[] {
  const usual = pathInXdgDataHome(environment, 'gptme', 'logs');
  const elsewhere = [
    pathInHome(environment, 'Library', 'Application Support', 'gptme', 'logs'),
    pathInHome(environment, 'AppData', 'Local', 'gptme', 'gptme', 'logs'),
  ];
  const path = environment.GPTME_LOGS_HOME || ([usual, ...elsewhere].find(existsSync) ?? usual);
  // Read only the log, because a conversation's folder also has a link to its whole workspace.
  return [createLogFolder('gptme', path, CONVERSATION_FILE_NAME)];
}

/** Branches, views and the event log repeat the conversation. */
function isAuxiliaryFile(path: string): boolean {
  const folder = dirname(path);
  if (basename(path) === 'events.jsonl') return existsSync(join(folder, CONVERSATION_FILE_NAME));
  return /^(?:branches|views)$/.test(basename(folder)) && existsSync(join(dirname(folder), CONVERSATION_FILE_NAME));
}

export const gptme: Format = { id: 'gptme', recognises, read: readGptme, defaultFolders, isAuxiliaryFile };
