import { asNonEmptyString, asObject, parseJson } from '../../base/json.ts';
import { isHarnessNotice } from '../chat/harness-text.ts';
import { classifyUserText as readClaudeText } from '../claude-code/user-text.ts';
import { extractUserText } from '../codex/user-text.ts';

/** Claude Code's own log flags a skill's text, but a trajectory loses that flag. */
const SKILL_TEXT_PREFIX = 'Base directory for this skill:';

/** The text of a user step without what the agent or harness injected; null if nothing is left. */
export function extractPromptText(message: string): string | null {
  const block = message.startsWith('{"type"') ? asNonEmptyString(asObject(parseJson(message)).text) : null;
  const text = extractUserText({ content: block ?? message });
  if (text.startsWith(SKILL_TEXT_PREFIX) || isHarnessNotice(text)) return null;
  const read = readClaudeText({}, text, false);
  return read.kind === 'prompt' ? read.text : null;
}
