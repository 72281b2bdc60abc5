import { resolve } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { asObject, asString, asText, isObject, type JsonObject, parseJson } from '../../base/json.ts';
import type { RateLimitReading } from '../../session/metadata.ts';
import { inHome } from '../folders.ts';
import type { Environment } from '../format.ts';
import { parseStatusLineLimits } from './metadata.ts';

/** A tool call that has just ended. */
export interface HookCall {
  id: string | null;
  tool: string;
  input: JsonObject;
  output: string;
  failed: boolean;
}

/** What Claude Code passes to a hook or to the status line command. */
export interface HookPayload {
  event: string | null;
  /** The key for the state that is kept between hook calls. */
  session: string | null;
  transcript: string | null;
  cwd: string;
  /** Set for an event within a sub-agent, whose steps are not in the transcript. */
  subAgent: string | null;
  /** Null if the user interrupted the call. */
  call: HookCall | null;
  /** Null for a prompt that Claude Code generated itself. */
  prompt: string | null;
  reply: string | null;
  /** The agent is continuing only because a Stop hook blocked it from stopping. */
  isStopHookActive: boolean;
  /** Sent only to the status line, and only for subscribers. */
  limits: RateLimitReading[];
}

function callOf(payload: JsonObject): HookCall | null {
  const tool = asString(payload.tool_name);
  if (tool === null || payload.is_interrupt === true) return null;
  const failed = payload.hook_event_name === 'PostToolUseFailure';
  const { stdout, stderr } = asObject(payload.tool_response);
  const output = failed ? asText(payload.error) : `${asText(stdout)}\n${asText(stderr)}`.trim();
  return { id: asString(payload.tool_use_id), tool, input: asObject(payload.tool_input), output, failed };
}

export function readPayload(text: string, environment: Environment): HookPayload {
  const payload = parseJson(text);
  // The parser's own message would quote the input, which may be a prompt.
  if (!isObject(payload)) throw new UserError(text.trim() ? 'the input is not a JSON object' : 'the input is empty');
  const cwd = resolve(asString(payload.cwd ?? asObject(payload.workspace).current_dir) ?? '.');
  const path = asString(payload.transcript_path);
  const transcript = path && (path.startsWith('~/') ? inHome(environment, path.slice(2)) : resolve(cwd, path));
  return {
    event: asString(payload.hook_event_name),
    session: asString(payload.session_id) ?? transcript,
    transcript,
    cwd,
    subAgent: asString(payload.agent_id),
    call: callOf(payload),
    // The desktop app sends the user's prompts as `sdk`.
    prompt: ['user', 'sdk'].includes(asString(payload.source) ?? 'user') ? asString(payload.prompt) : null,
    reply: asString(payload.last_assistant_message),
    isStopHookActive: Boolean(payload.stop_hook_active),
    limits: parseStatusLineLimits(asObject(payload.rate_limits)),
  };
}
