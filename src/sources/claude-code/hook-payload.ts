import { resolve } from 'node:path';
import { UserError } from '../../base/errors.ts';
import { asNonEmptyString, asObject, asText, isObject, type JsonObject, parseJson } from '../../base/json.ts';
import type { RateLimitReading } from '../../session/metadata.ts';
import { pathInHome } from '../folders.ts';
import type { EnvironmentVariables } from '../format.ts';
import { parseStatusLineRateLimits } from './metadata.ts';

/** A tool call that has just ended. */
export interface HookToolCall {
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
  call: HookToolCall | null;
  /** Null for a prompt that Claude Code generated itself. */
  prompt: string | null;
  reply: string | null;
  /** The agent is continuing only because a Stop hook blocked it from stopping. */
  isStopHookActive: boolean;
  /** Sent only to the status line, and only for subscribers. */
  limits: RateLimitReading[];
}

function parseHookToolCall(payload: JsonObject): HookToolCall | null {
  const tool = asNonEmptyString(payload.tool_name);
  if (tool === null || payload.is_interrupt === true) return null;
  const failed = payload.hook_event_name === 'PostToolUseFailure';
  const { stdout, stderr } = asObject(payload.tool_response);
  const output = failed ? asText(payload.error) : `${asText(stdout)}\n${asText(stderr)}`.trim();
  return { id: asNonEmptyString(payload.tool_use_id), tool, input: asObject(payload.tool_input), output, failed };
}

export function parseHookPayload(text: string, environment: EnvironmentVariables): HookPayload {
  const payload = parseJson(text);
  // The parser's own message would quote the input, which may be a prompt.
  if (!isObject(payload)) throw new UserError(text.trim() ? 'the input is not a JSON object' : 'the input is empty');
  const cwd = resolve(asNonEmptyString(payload.cwd ?? asObject(payload.workspace).current_dir) ?? '.');
  const path = asNonEmptyString(payload.transcript_path);
  const transcript = path && (path.startsWith('~/') ? pathInHome(environment, path.slice(2)) : resolve(cwd, path));
  return {
    event: asNonEmptyString(payload.hook_event_name),
    session: asNonEmptyString(payload.session_id) ?? transcript,
    transcript,
    cwd,
    subAgent: asNonEmptyString(payload.agent_id),
    call: parseHookToolCall(payload),
    // The desktop app sends the user's prompts as `sdk`.
    prompt: ['user', 'sdk'].includes(asNonEmptyString(payload.source) ?? 'user')
      ? asNonEmptyString(payload.prompt)
      : null,
    reply: asNonEmptyString(payload.last_assistant_message),
    isStopHookActive: Boolean(payload.stop_hook_active),
    limits: parseStatusLineRateLimits(asObject(payload.rate_limits)),
  };
}
