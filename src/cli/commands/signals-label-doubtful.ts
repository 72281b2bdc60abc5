import type { MessageEntry } from '../../analysis/messages.ts';
import type { Filters } from '../../analysis/window.ts';
import { plural } from '../../base/excerpt.ts';
import { prepareModelLabels } from '../../pipeline/label-by-model.ts';
import { type Answer, type Doubtful, doubtfulMessages, review } from '../../pipeline/review.ts';
import { renderReview, renderSending } from '../../render/labels.ts';
import { renderQuestion } from '../../render/messages.ts';
import { toned } from '../../render/page.ts';
import { type SendFlags, say, sendIfAgreed } from '../dialogue.ts';
import { type NextKey, withKeys } from '../keys.ts';
import { printJson } from '../messages.ts';
import { withRunOptions } from '../run-options.ts';
import { conclude, printPage, printResult } from '../terminal.ts';

export interface DoubtfulFlags extends SendFlags, Filters {
  from?: string[];
  limit?: number;
  llm?: boolean;
}

const MOST_SENT_BY_DEFAULT = 200;
const KEYS: Record<string, Answer> = {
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
  'd directive  n neutral  y as heard  s skip  u undo  q quit',
];

async function answerTo(message: MessageEntry, place: string, nextKey: NextKey): Promise<Answer> {
  say((page) => {
    renderQuestion(page, message, place);
    for (const line of LEGEND) page.paragraph(toned('faint', line));
  });
  let answer: Answer | undefined;
  while (!answer) {
    const key = (await nextKey()) ?? 'q';
    answer = key === 'y' ? message.signal : KEYS[key];
  }
  process.stderr.write(`  → ${answer}\n\n`);
  return answer;
}

async function byPerson({ messages }: Doubtful, flags: DoubtfulFlags): Promise<void> {
  const result = await withKeys((nextKey) =>
    review(messages, (message, at) => answerTo(message, `${at + 1} of ${messages.length}`, nextKey)),
  );
  printResult(result, flags, (page) => renderReview(page, result, null));
}

async function byModel({ messages, matching_messages }: Doubtful, flags: DoubtfulFlags): Promise<void> {
  const prepared = await withRunOptions(flags, (options) => prepareModelLabels(messages, options));
  const { sending } = prepared;
  if (messages.length > 0)
    say((page) => renderSending(page, sending, 'doubtful message', matching_messages, "the agent's last words"));
  const result = messages.length > 0 ? await sendIfAgreed(prepared, flags) : null;
  if (flags.json)
    printJson({ sending, sent: result !== null, ...(result ?? { labelled: 0, changed: 0, unanswered: 0 }) });
  else
    printPage((page) => (result ? renderReview(page, result, sending.model) : page.paragraph('Nothing was sent.', '')));
}

export async function labelDoubtful(flags: DoubtfulFlags): Promise<void> {
  const limit = flags.limit ?? (flags.llm ? MOST_SENT_BY_DEFAULT : undefined);
  const list = await withRunOptions(flags, (options) =>
    doubtfulMessages({ ...flags, ...options, paths: flags.from, limit }),
  );
  conclude(list, flags.json === true, true);
  if (!list.complete) return;
  if (list.messages.length === 0 && !flags.json)
    printPage((page) =>
      page.paragraph(`Nothing to label: of ${plural(list.total_messages, 'message')}, none is doubtful.`, ''),
    );
  else await (flags.llm ? byModel : byPerson)(list, flags);
}
