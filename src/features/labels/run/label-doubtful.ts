import type { SuggestedCommands } from '../../../analysis/suggested-commands.ts';
import type { Filters } from '../../../analysis/window.ts';
import { plural } from '../../../base/excerpt.ts';
import { withTone } from '../../../render/page.ts';
import { type KeyReader, withKeyReader } from '../../../terminal/keys.ts';
import { printJson } from '../../../terminal/messages.ts';
import { finishCommand, printPage, printResult } from '../../../terminal/print.ts';
import { type LlmSendFlags, printNotice, renderSendSummary, sendIfConfirmed } from '../../../terminal/prompts.ts';
import { suggestedCommandsFor, withRunOptions } from '../../../terminal/run-options.ts';
import type { ClassifiedMessage } from '../compute/messages.ts';
import { prepareModelLabels } from '../label-by-model.ts';
import { type DoubtfulMessages, loadDoubtfulMessages, type ReviewAnswer, reviewMessages } from '../review.ts';
import { renderLabellingSummary } from '../view/labels.ts';
import { renderMessageToLabel } from '../view/messages.ts';

export interface LabelDoubtfulFlags extends LlmSendFlags, Filters {
  from?: string[];
  limit?: number;
  llm?: boolean;
}

const DEFAULT_SEND_LIMIT = 200;
const ANSWER_BY_KEY: Record<string, ReviewAnswer> = {
  f: 'frustration',
  b: 'failure',
  c: 'correction',
  p: 'positive',
  d: 'directive',
  n: 'neutral',
  s: 'skip',
  u: 'back',
  q: 'quit',
};
const KEY_LEGEND_LINES = [
  'f frustration  b failure (broken)  c correction  p positive',
  'd directive  n neutral  y accept  s skip  u undo  q quit',
];

async function askForLabel(message: ClassifiedMessage, position: string, nextKey: KeyReader): Promise<ReviewAnswer> {
  printNotice((page) => {
    renderMessageToLabel(page, message, position);
    for (const line of KEY_LEGEND_LINES) page.paragraph(withTone('faint', line));
  });
  let answer: ReviewAnswer | undefined;
  while (!answer) {
    const key = (await nextKey()) ?? 'q';
    answer = key === 'y' ? message.signal : ANSWER_BY_KEY[key];
  }
  process.stderr.write(`  → ${answer}\n\n`);
  return answer;
}

async function labelInteractively({ messages }: DoubtfulMessages, flags: LabelDoubtfulFlags): Promise<void> {
  const result = await withKeyReader((nextKey) =>
    reviewMessages(messages, (message, at) => askForLabel(message, `${at + 1} of ${messages.length}`, nextKey)),
  );
  printResult(result, flags, (page) => renderLabellingSummary(page, result, null, commandsFor(flags)));
}

function commandsFor(flags: LabelDoubtfulFlags): SuggestedCommands {
  return suggestedCommandsFor(flags.from ?? [], flags);
}

async function labelWithModel(
  { messages, matching_messages }: DoubtfulMessages,
  flags: LabelDoubtfulFlags,
): Promise<void> {
  const prepared = await withRunOptions(flags, (options) => prepareModelLabels(messages, options));
  const { sending } = prepared;
  if (messages.length > 0)
    printNotice((page) =>
      renderSendSummary(page, sending, 'doubtful message', matching_messages, "the agent's last words"),
    );
  const result = messages.length > 0 ? await sendIfConfirmed(prepared, flags) : null;
  if (flags.json)
    printJson({ sending, sent: result !== null, ...(result ?? { labelled: 0, changed: 0, unanswered: 0 }) });
  else
    printPage((page) =>
      result
        ? renderLabellingSummary(page, result, sending.model, commandsFor(flags))
        : page.paragraph('Nothing was sent.', ''),
    );
}

export async function labelDoubtful(flags: LabelDoubtfulFlags): Promise<void> {
  const limit = flags.limit ?? (flags.llm ? DEFAULT_SEND_LIMIT : undefined);
  const list = await withRunOptions(flags, (options) =>
    loadDoubtfulMessages({ ...flags, ...options, paths: flags.from, limit }),
  );
  finishCommand(list, flags.json === true, true);
  if (!list.complete) return;
  if (list.messages.length === 0 && !flags.json)
    printPage((page) =>
      page.paragraph(`Nothing to label: of ${plural(list.total_messages, 'message')}, none is doubtful.`, ''),
    );
  else await (flags.llm ? labelWithModel : labelInteractively)(list, flags);
}
