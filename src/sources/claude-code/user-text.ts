import { asObject, type JsonObject } from '../../base/json.ts';
import type { PromptOrigin } from '../../session/session.ts';
import { findTagContent, withoutTagBlocks } from '../tags.ts';
import { identifyAuthor } from '../user-messages/author.ts';

export type ClassifiedUserText =
  | { kind: 'prompt'; origin: PromptOrigin; text: string }
  | { kind: 'interruption' | 'compaction' | 'idle' | 'injected' };

/** An editor or a desktop app adds these to what a person types. */
const APP_TAG_NAMES = ['ide_opened_file', 'ide_selection', 'system_instruction', 'system-instruction'];
const INJECTED_TAG_NAMES = ['system-reminder', ...APP_TAG_NAMES];
const SCRIPT_ENTRYPOINTS = new Set<unknown>(['sdk-cli', 'sdk-py', 'claude-code-github-action']);
const INTERRUPTION_PREFIX = '[Request interrupted by user';
const APPROVED_PLAN_PREFIX = 'Implement the following plan:';

/** Text that the harness writes as the user, without a flag to mark it. */
const HARNESS_TEXT_REGEX =
  /^(?:<(?:task-notification|ci-monitor-event|command-name|local-command-\w+|bash-(?:input|stdout|stderr|notification)|user-memory-input|user-prompt-submit-hook|agent-notification)[ >]|Operation stopped by hook|Unknown (?:skill|slash command):|Stop hook feedback:|Caveat: The messages below were generated|Tool loaded\.$|\{"task_id":)/;

export function withoutInjectedTags(text: string): string {
  return (text.includes('</') ? INJECTED_TAG_NAMES.reduce(withoutTagBlocks, text) : text).trim();
}

export function isFromScript({ entrypoint, origin }: JsonObject): boolean {
  return SCRIPT_ENTRYPOINTS.has(entrypoint) && asObject(origin).kind !== 'human';
}

/** Both scripts and the apps that people type into use the TypeScript SDK. This is true if the record shows no app. */
export function mayBeFromScript({ entrypoint, origin }: JsonObject, raw: string): boolean {
  return (
    entrypoint === 'sdk-ts' &&
    asObject(origin).kind !== 'human' &&
    !APP_TAG_NAMES.some((tag) => raw.includes(`<${tag}>`))
  );
}

export function isInterruption(text: string): boolean {
  return text.trimStart().startsWith(INTERRUPTION_PREFIX);
}

/** What the user typed during a turn; null if a program wrote the text. */
export function extractMidTurnText(raw: string): string | null {
  const text = withoutInjectedTags(raw);
  const isSlashCommand = /^\/[\w:-]+(?:\s|$)/.test(text);
  return text === '' || isInterruption(text) || isSlashCommand || HARNESS_TEXT_REGEX.test(text) ? null : text;
}

/** The user's own text in a hook's prompt; null for a slash command, an approved plan or generated text. */
export function extractTypedText(prompt: string): string | null {
  const read = classifyUserText({}, prompt, false);
  const typed = read.kind === 'prompt' && read.origin === 'typed' ? extractMidTurnText(prompt) : null;
  const { author, text } = identifyAuthor(typed ?? '');
  return author === 'person' ? text : null;
}

function rebuildSlashCommand(text: string): string {
  const name = findTagContent(text, 'command-name') ?? findTagContent(text, 'command-message') ?? '';
  return `/${name.replace(/^\//, '')} ${findTagContent(text, 'command-args') ?? ''}`.trim();
}

/** Classifies a main-thread user record with no tool result. Fewer than one in ten user records come from the user. */
export function classifyUserText(record: JsonObject, raw: string, withImage: boolean): ClassifiedUserText {
  if (record.isCompactSummary || raw.startsWith('This session is being continued from a previous conversation')) {
    return { kind: 'compaction' };
  }
  if (record.isMeta) return { kind: 'injected' };
  if (isInterruption(raw)) return { kind: 'interruption' };

  const text = withoutInjectedTags(raw);
  const { kind: source = 'human', subkind } = asObject(record.origin);
  if (source !== 'human' || record.promptSource === 'system') {
    const isScheduled = subkind === 'scheduled-trigger' || identifyAuthor(text).author === 'schedule';
    return isScheduled ? { kind: 'prompt', origin: 'scheduled', text } : { kind: 'idle' };
  }
  const isScript = isFromScript(record);
  // `/goal` is logged like the built-in commands, but it sets the agent to work.
  if (/^<command-(?:message>|name>\/goal<)/.test(text)) {
    return { kind: 'prompt', origin: isScript ? 'generated' : 'command', text: rebuildSlashCommand(text) };
  }
  if (HARNESS_TEXT_REGEX.test(text)) return { kind: 'idle' };
  if (isScript || record.planContent || text.startsWith(APPROVED_PLAN_PREFIX))
    return { kind: 'prompt', origin: 'generated', text };
  if (text !== '' || withImage) return { kind: 'prompt', origin: 'typed', text: text || '[image]' };
  // Front ends send an attached file as a bare wrapper tag. It is a request, but has no text from the user.
  if (/\battached\b/.test(raw)) return { kind: 'prompt', origin: 'generated', text: '[attachment]' };
  return { kind: 'idle' };
}
