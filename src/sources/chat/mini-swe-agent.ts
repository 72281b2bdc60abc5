import { asObject, asText, type JsonObject } from '../../base/json.ts';
import type { MarkerEvent } from '../../session/session.ts';
import { contentToText } from '../fields.ts';
import { findFencedBlocks } from './calls-in-text.ts';

/** In interactive mode, only messages with one of these prefixes come from the user. */
const HUMAN_MESSAGE_PREFIX_REGEX =
  /^(?:Interrupted by user|The user added a new task|Commands? not executed\. The user rejected your commands? with the following message): /;

export function isMiniSweAgent(record: JsonObject): boolean {
  if (asText(record.trajectory_format).startsWith('mini-swe-agent')) return true;
  return record.role === 'user' && contentToText(record.content).startsWith('<returncode>');
}

/** What the user typed, or null for the harness's own messages, whose wording is configurable and cannot be matched. */
export function extractHumanText(message: JsonObject): string | null {
  const text = contentToText(message.content);
  const opening = HUMAN_MESSAGE_PREFIX_REGEX.exec(text)?.[0];
  return opening ? text.slice(opening.length) : null;
}

/** The harness runs a reply's command only if there is exactly one. */
export function hasOneCommand(reply: string): boolean {
  return findFencedBlocks(reply).filter(({ label }) => /^(?:mswea_bash_command|bash)$/.test(label)).length === 1;
}

/** Why a run ended without submitting its work. */
export function parseEarlyStopReason(record: JsonObject): MarkerEvent['kind'] | null {
  const status = asText(asObject(record.info ?? record.extra).exit_status);
  if (status === '' || /^submitted$/i.test(status)) return null;
  return /limit|cost|exceeded/i.test(status) ? 'limit' : 'outage';
}
