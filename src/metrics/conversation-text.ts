import { firstChars, lastChars, plural } from '../base/excerpt.ts';
import { withoutControlCodes } from '../base/one-line.ts';
import { redactSecrets } from '../redaction/patterns.ts';
import { markFencedLines } from '../signals/fenced-blocks.ts';
import { looksLikePastedLine } from '../signals/message-parts.ts';
import { hasFailedCheck } from '../tasks/checks.ts';
import { hasErrorLine, pickErrorLines } from '../tasks/error-lines.ts';
import type { TaskStep, Turn } from '../tasks/task.ts';
import type { StepMetrics, TurnMetrics } from './schema.ts';

/** `everything` adds what the agent said between its steps, and shortens less. It is shown, but never stored. */
export type TextDetail = 'excerpts' | 'conversation' | 'everything';

/** In characters. */
const LIMITS = {
  conversation: { message: 50_000, reply: 4000 },
  everything: { message: 200_000, reply: 50_000 },
};
const MAX_PASTE_LENGTH = 4000;
const MAX_ERROR_LINE_LENGTH = 240;
/** Redaction sees this much more than is kept, so that a cut cannot leave an unrecognisable half of a secret. */
const REDACTION_MARGIN_CHARS = 1000;

/** These two cut between words where there are any, because half of a token is not recognised as a secret. */
function keepStart(text: string, limit: number): string {
  const start = firstChars(redactSecrets(firstChars(text, limit + REDACTION_MARGIN_CHARS)), limit);
  const lastWord = /^[\w+/=.-]*/.exec([...lastChars(start, 200)].reverse().join(''))?.[0] ?? '';
  return start.slice(0, start.length - lastWord.length).trimEnd();
}

function keepEnd(text: string, limit: number): string {
  const end = lastChars(redactSecrets(lastChars(text, limit + REDACTION_MARGIN_CHARS)), limit);
  return end.replace(/^[\w+/=.-]{0,200}/, '').trimStart();
}

/** Keeps the start and the end, and says how much is left out. */
function shorten(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const [start, end] = [keepStart(text, limit / 2), keepEnd(text, limit / 2)];
  return `${start}\n[… ${plural(text.length - start.length - end.length, 'character')} left out]\n${end}`;
}

/** Shortens each run of lines that look like a log or code. */
function shortenPastes(message: string): string {
  if (message.length <= MAX_PASTE_LENGTH) return message;
  const runs: { isPaste: boolean; lines: string[] }[] = [];
  for (const { text, place } of markFencedLines(message)) {
    const last = runs.at(-1);
    const isPaste = text.trim() === '' && last ? last.isPaste : place !== 'unfenced' || looksLikePastedLine(text);
    if (last?.isPaste === isPaste) last.lines.push(text);
    else runs.push({ isPaste, lines: [text] });
  }
  return runs
    .map(({ isPaste, lines }) => (isPaste ? shorten(lines.join('\n'), MAX_PASTE_LENGTH) : lines.join('\n')))
    .join('\n');
}

/** Keeps line breaks and indentation, and removes every other control code. */
function cleanLines(text: string): string {
  return text
    .split(/\r\n|[\n\r\u2028\u2029]/)
    .map((line) => withoutControlCodes(line.replaceAll('\t', '  ')).trimEnd())
    .join('\n')
    .replace(/\n{3,}/g, '\n\n')
    .trim();
}

/** What the agent said on the main thread, with the number of its own steps that came before. */
function listReplies({ events }: Turn): NonNullable<TurnMetrics['replies']> {
  const replies: NonNullable<TurnMetrics['replies']> = [];
  let steps_before = 0;
  for (const event of events) {
    if (event.thread !== null) continue;
    if (event.kind === 'step') steps_before++;
    if (event.kind === 'response' && event.text.trim() !== '')
      replies.push({ line: event.line, steps_before, text: event.text });
  }
  return replies;
}

/** A turn's message and replies, shortened but not yet redacted. */
export function buildConversationFields(turn: Turn, detail: TextDetail): Pick<TurnMetrics, 'full_text' | 'replies'> {
  if (detail === 'excerpts') return {};
  const { message, reply } = LIMITS[detail];
  const replies = listReplies(turn)
    .slice(detail === 'everything' ? 0 : -1)
    .map((each) => ({ ...each, text: shorten(cleanLines(each.text), reply) }));
  return { full_text: shorten(shortenPastes(cleanLines(turn.intent?.text ?? '')), message), replies };
}

/** The output that says why a step failed, was not allowed to run, or ran a check that gave no result. */
function findErrorOutput(step: TaskStep): string | undefined {
  if (step.status === 'failed' || step.status === 'cancelled' || hasFailedCheck(step))
    return step.checks.find(({ passed }) => passed === false)?.output || step.output;
  const reason = step.checks.find(({ noResult }) => noResult !== null)?.noResult;
  const didNotRun = reason === 'empty' || reason === 'not_started';
  return didNotRun || (reason && hasErrorLine(step.output)) ? step.output : undefined;
}

export function buildErrorField(step: TaskStep, detail: TextDetail): Pick<StepMetrics, 'error'> {
  const output = detail === 'excerpts' ? undefined : findErrorOutput(step);
  if (output === undefined) return {};
  // The whole output is redacted first, because a line that is left out may be what shows the next one to be a secret.
  const lines = pickErrorLines(redactSecrets(cleanLines(output))).map((line) =>
    line.length > MAX_ERROR_LINE_LENGTH ? `${keepStart(line, MAX_ERROR_LINE_LENGTH)}…` : line,
  );
  return { error: lines.join('\n') };
}
