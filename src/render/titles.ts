import { excerpt } from '../base/one-line.ts';
import type { TaskSummary } from '../metrics/schema.ts';

const MAX_TITLE_LENGTH = 160;
/** Claude Code starts every approved plan with these words, and then the plan's own heading. */
const PLAN_REGEX = /^Implement the following plan:\s*#*\s*(?:Plan:\s*)?(.+?)(?: #{1,3} .*)?$/;
/** The placeholders for attached files and images. */
const PLACEHOLDER_REGEX = /\[(?:attachment|file|image|Image #\d+)\]/g;
const BARE_COMMAND_REGEX = /^\/\S+$/;

type Messages = Pick<TaskSummary, 'user_intent' | 'user_signals'>;

function withoutStockWords(request: string): string {
  return request.replace(PLAN_REGEX, 'Plan: $1').replace(PLACEHOLDER_REGEX, '').trim();
}

/** A title that tells these tasks from others: their first message that has words of its own. Empty without text. */
export function buildTitle(tasks: Messages[]): string {
  const parts: string[] = [];
  for (const message of listMessageTexts(tasks)) {
    const words = withoutStockWords(message);
    if (words !== '' && !parts.includes(words)) parts.push(words);
    if (words !== '' && !BARE_COMMAND_REGEX.test(words)) break;
  }
  return excerpt(parts.join(' · '), MAX_TITLE_LENGTH);
}

function* listMessageTexts(tasks: Messages[]): Generator<string> {
  for (const task of tasks) {
    yield task.user_intent;
    for (const { text } of task.user_signals) yield text;
  }
}
