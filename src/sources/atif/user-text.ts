import { asObject, asString, parseJson } from '../../base/json.ts';
import { isHarnessNotice } from '../chat/harness-text.ts';
import { readUserText as readClaudeText } from '../claude-code/user-text.ts';
import { userTextOf } from '../codex/user-text.ts';

/** Claude Code's own log flags a skill's text, but a trajectory loses that flag. */
const SKILL_TEXT = 'Base directory for this skill:';

/** The text of a user step without what the agent or harness injected; null if nothing is left. */
export function promptIn(message: string): string | null {
  const block = message.startsWith('{"type"') ? asString(asObject(parseJson(message)).text) : null;
  const text = userTextOf({ content: block ?? message });
  if (text.startsWith(SKILL_TEXT) || isHarnessNotice(text)) return null;
  const read = readClaudeText({}, text, false);
  return read.kind === 'prompt' ? read.text : null;
}
