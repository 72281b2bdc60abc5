import { asObject, type JsonObject } from '../../base/json.ts';
import type { PromptOrigin } from '../../session/session.ts';
import { tagContent, withoutTag } from '../tags.ts';

export type UserText =
  | { kind: 'prompt'; origin: PromptOrigin; text: string }
  | { kind: 'interruption' | 'compaction' | 'idle' | 'injected' };

const WRAPPERS = ['system-reminder', 'ide_opened_file', 'ide_selection', 'system_instruction', 'system-instruction'];
const INTERRUPTION = '[Request interrupted by user';
const PLAN = 'Implement the following plan:';

/** Text that the harness writes as the user, without a flag to mark it. */
const HARNESS_TEXT =
  /^(?:<(?:task-notification|ci-monitor-event|command-name|local-command-\w+|bash-(?:input|stdout|stderr|notification)|teammate-message|user-memory-input|user-prompt-submit-hook|agent-notification)[ >]|Operation stopped by hook|Unknown (?:skill|slash command):|Stop hook feedback:|Caveat: The messages below were generated|Tool loaded\.$|\{"task_id":)/;

export function withoutWrappers(text: string): string {
  return WRAPPERS.reduce(withoutTag, text).trim();
}

export function isInterruption(text: string): boolean {
  return text.trimStart().startsWith(INTERRUPTION);
}

/** What the user typed during a turn; null if a program wrote the text. */
export function asideText(raw: string): string | null {
  const text = withoutWrappers(raw);
  const isSlashCommand = /^\/[\w:-]+(?:\s|$)/.test(text);
  return text === '' || isInterruption(text) || isSlashCommand || HARNESS_TEXT.test(text) ? null : text;
}

/** The user's own text in a hook's prompt; null for a slash command, an approved plan or generated text. */
export function typedText(prompt: string): string | null {
  const read = readUserText({}, prompt, false);
  return read.kind === 'prompt' && read.origin === 'typed' ? asideText(prompt) : null;
}

function commandText(text: string): string {
  const name = tagContent(text, 'command-name') ?? tagContent(text, 'command-message') ?? '';
  return `/${name.replace(/^\//, '')} ${tagContent(text, 'command-args') ?? ''}`.trim();
}

/** Classifies a main-thread user record with no tool result. Fewer than one in ten user records come from the user. */
export function readUserText(record: JsonObject, raw: string, withImage: boolean): UserText {
  if (record.isCompactSummary || raw.startsWith('This session is being continued from a previous conversation')) {
    return { kind: 'compaction' };
  }
  if (record.isMeta) return { kind: 'injected' };
  if (isInterruption(raw)) return { kind: 'interruption' };

  const text = withoutWrappers(raw);
  const source = asObject(record.origin).kind;
  if (HARNESS_TEXT.test(text) || (source !== undefined && source !== 'human') || record.promptSource === 'system') {
    return { kind: 'idle' };
  }
  const isScript = record.entrypoint === 'sdk-cli' && source !== 'human';
  if (text.startsWith('<command-message>')) {
    return { kind: 'prompt', origin: isScript ? 'generated' : 'command', text: commandText(text) };
  }
  if (isScript || record.planContent || text.startsWith(PLAN)) return { kind: 'prompt', origin: 'generated', text };
  if (text !== '' || withImage) return { kind: 'prompt', origin: 'typed', text: text || '[image]' };
  // Front ends send an attached file as a bare wrapper tag. It is a request, but has no text from the user.
  if (/\battached\b/.test(raw)) return { kind: 'prompt', origin: 'generated', text: '[attachment]' };
  return { kind: 'idle' };
}
