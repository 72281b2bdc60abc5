import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { head } from '../../base/excerpt.ts';
import { asObject, type JsonObject } from '../../base/json.ts';
import { inDataHome, inHome, logFolderAt } from '../folders.ts';
import type { Environment, Format, LogFolder } from '../format.ts';
import { SESSION_FILE } from '../session-folder.ts';
import { CHANGED_FILE, RAN_COMMAND, readGptme } from './read.ts';

/** A plain chat log has the same three keys, so this also requires a key or phrase that is specific to gptme. */
function recognises(record: JsonObject): boolean {
  const { role, content } = record;
  if (typeof content !== 'string' || !('timestamp' in record) || typeof role !== 'string') return false;
  if ('pinned' in record || 'hide' in record) return true;
  const metadata = asObject(record.metadata);
  if (role === 'assistant') return 'usage' in metadata || 'input_tokens' in metadata;
  const gptmePhrases = [RAN_COMMAND, CHANGED_FILE, /^You are gptme|^Interrupted by user|eclined by user/];
  return role === 'system' && ('call_id' in record || gptmePhrases.some((pattern) => pattern.test(head(content, 100))));
}

function defaultFolders(environment: Environment): LogFolder[] {
  const usual = inDataHome(environment, 'gptme', 'logs');
  const elsewhere = [
    inHome(environment, 'Library', 'Application Support', 'gptme', 'logs'),
    inHome(environment, 'AppData', 'Local', 'gptme', 'gptme', 'logs'),
  ];
  const path = environment.GPTME_LOGS_HOME || ([usual, ...elsewhere].find(existsSync) ?? usual);
  // Read only the log, because a conversation's folder also has a link to its whole workspace.
  return [logFolderAt('gptme', path, SESSION_FILE)];
}

/** Branches, views and the event log repeat the conversation. */
function isAuxiliaryFile(path: string): boolean {
  const folder = dirname(path);
  if (basename(path) === 'events.jsonl') return existsSync(join(folder, SESSION_FILE));
  return /^(?:branches|views)$/.test(basename(folder)) && existsSync(join(dirname(folder), SESSION_FILE));
}

export const gptme: Format = { id: 'gptme', recognises, read: readGptme, defaultFolders, isAuxiliaryFile };
