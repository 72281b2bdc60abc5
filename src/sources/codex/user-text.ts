import { asText, type JsonObject } from '../../base/json.ts';
import type { PromptOrigin } from '../../session/session.ts';
import { hasImage, toContentBlocks } from '../fields.ts';
import { spansBetween } from '../tags.ts';

const INJECTED_TEXT_REGEX =
  /^\s*(?:<(?:environment_context|user_instructions|skill|turn_aborted|subagent_notification|recommended_plugins|user_action|user_shell_command|hook_prompt|goal_context|codex_internal_context|\/?image)[ >]|# AGENTS\.md instructions|Warning: apply_patch was requested)/;

/** The parts of a user item that Codex did not write itself. */
export function extractUserText(item: JsonObject): string {
  const parts = toContentBlocks(item.content).map((part) => asText(part.text));
  const typed = parts.filter((text) => text !== '' && !INJECTED_TEXT_REGEX.test(text)).join('\n');
  return typed || (hasImage(item.content) ? '[image]' : '');
}

/** Strips the template that a custom prompt puts around the user's text. */
export function unwrapPrompt(message: string): { text: string; origin: PromptOrigin } {
  const text = message.trim();
  if (text.startsWith('## User Input')) {
    const [argument] = spansBetween(text, '```text\n', '```');
    if (argument) return { text: argument.inner.trim() || '[custom prompt]', origin: 'command' };
  }
  return { text, origin: 'typed' };
}
