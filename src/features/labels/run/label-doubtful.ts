import type { Filters } from '../../../analysis/window.ts';
import { plural } from '../../../base/excerpt.ts';
import { withTone } from '../../../render/page.ts';
import { type NextKey, withKeys } from '../../../terminal/keys.ts';
import { printJson } from '../../../terminal/messages.ts';
import { finishCommand, printPage, printResult } from '../../../terminal/print.ts';
import { printNotice, renderSending, type SendFlags, sendIfConfirmed } from '../../../terminal/prompts.ts';
import { withRunOptions } from '../../../terminal/run-options.ts';
import type { MessageEntry } from '../compute/messages.ts';
import { prepareModelLabels } from '../label-by-model.ts';
import { type DoubtfulMessages, doubtfulMessages, type ReviewAnswer, reviewMessages } from '../review.ts';
import { renderReview } from '../view/labels.ts';
import { renderQuestion } from '../view/messages.ts';

export interface DoubtfulFlags extends SendFlags, Filters {
  from?: string[];
  limit?: number;
  llm?: boolean;
}

const DEFAULT_SEND_LIMIT = 200;
const KEYS: Record<string, ReviewAnswer> = {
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
const LEGEND = [
  'f frustration  b failure (broken)  c correction  p positive',
  'd directive  n neutral  y accept  s skip  u undo  q quit',
];

async function askForLabel(message: MessageEntry, position: string, nextKey: NextKey): Promise<ReviewAnswer> {
  printNotice((page) => {
    renderQuestion(page, message, position);
    for (const line of LEGEND) page.paragraph(withTone('faint', line));
  });
  let answer: ReviewAnswer | undefined;
  while (!answer) {
    const key = (await nextKey()) ?? 'q';
    answer = key === 'y' ? message.signal : KEYS[key];
  }
  process.stderr.write(`  → ${answer}\n\n`);
  return answer;
}

async function labelInteractively({ messages }: DoubtfulMessages, flags: DoubtfulFlags): Promise<void> {
  const result = await withKeys((nextKey) =>
    reviewMessages(messages, (message, at) => askForLabel(message, `${at + 1} of ${messages.length}`, nextKey)),
  );
  printResult(result, flags, (page) => renderReview(page, result, null));
}

async function labelWithModel({ messages, matching_messages }: DoubtfulMessages, flags: DoubtfulFlags): Promise<void> {
  const prepared = await withRunOptions(flags, (options) => prepareModelLabels(messages, options));
  const { sending } = prepared;
  if (messages.length > 0)
    printNotice((page) =>
      renderSending(page, sending, 'doubtful message', matching_messages, "the agent's last words"),
    );
  const result = messages.length > 0 ? await sendIfConfirmed(prepared, flags) : null;
  if (flags.json)
    printJson({ sending, sent: result !== null, ...(result ?? { labelled: 0, changed: 0, unanswered: 0 }) });
  else
    printPage((page) => (result ? renderReview(page, result, sending.model) : page.paragraph('Nothing was sent.', '')));
}

export async function labelDoubtful(flags: DoubtfulFlags): Promise<void> {
  const limit = flags.limit ?? (flags.llm ? DEFAULT_SEND_LIMIT : undefined);
  const list = await withRunOptions(flags, (options) =>
    doubtfulMessages({ ...flags, ...options, paths: flags.from, limit }),
  );
  finishCommand(list, flags.json === true, true);
  if (!list.complete) return;
  if (list.messages.length === 0 && !flags.json)
    printPage((page) =>
      page.paragraph(`Nothing to label: of ${plural(list.total_messages, 'message')}, none is doubtful.`, ''),
    );
  else await (flags.llm ? labelWithModel : labelInteractively)(list, flags);
}
