import { asObject, asText, type JsonObject } from '../../base/json.ts';
import type { Marker } from '../../session/session.ts';
import { textOf } from '../fields.ts';
import { fencesIn } from './calls-in-text.ts';

/** In interactive mode, only messages with one of these prefixes come from the user. */
const HUMAN_MESSAGE_PREFIX =
  /^(?:Interrupted by user|The user added a new task|Commands? not executed\. The user rejected your commands? with the following message): /;

export function isMiniSweAgent(record: JsonObject): boolean {
  if (asText(record.trajectory_format).startsWith('mini-swe-agent')) return true;
  return record.role === 'user' && textOf(record.content).startsWith('<returncode>');
}

/** Returns null for the harness's own messages. Their wording is configurable, so they cannot be matched directly. */
export function humanTextOf(message: JsonObject): string | null {
  const text = textOf(message.content);
  const opening = HUMAN_MESSAGE_PREFIX.exec(text)?.[0];
  return opening ? text.slice(opening.length) : null;
}

/** The harness runs a reply's command only if there is exactly one. */
export function hasOneCommand(reply: string): boolean {
  return fencesIn(reply).filter(({ label }) => /^(?:mswea_bash_command|bash)$/.test(label)).length === 1;
}

/** Why a run ended without submitting its work. */
export function stopReasonOf(record: JsonObject): Marker['kind'] | null {
  const status = asText(asObject(record.info ?? record.extra).exit_status);
  if (status === '' || /^submitted$/i.test(status)) return null;
  return /limit|cost|exceeded/i.test(status) ? 'limit' : 'outage';
}
