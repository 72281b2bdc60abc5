import type { SessionCollection } from '../../query/collect.ts';
import { type ReportOptions, withSelection } from '../../query/report.ts';
import type { Signal } from '../../signals/signal.ts';
import { createLabel } from '../../store/label-table.ts';
import type { CommonOptions } from '../../workspace/workspace.ts';
import { type ClassifiedMessage, filterMessages, listTaskMessages } from './compute/messages.ts';
import { openLabelTable } from './label.ts';

export interface DoubtfulMessages extends Pick<SessionCollection, 'errors' | 'complete'> {
  total_messages: number;
  /** The count before the limit is applied. */
  matching_messages: number;
  messages: ClassifiedMessage[];
}

/** Messages to label, least certain first. Skips messages without text, such as those stored with --no-text. */
export function loadDoubtfulMessages(options: ReportOptions & { limit?: number }): Promise<DoubtfulMessages> {
  const settings = { ...options.settings, profile: 'calibrated' } as const;
  return withSelection(
    { ...options, settings },
    'all history',
    async ({ current: entries, errors, complete }, { store }) => {
      const all = listTaskMessages(entries);
      const usable = filterMessages(all, { doubtful: true }).filter(
        (each) => each.text !== '' && !store.isForgotten(each),
      );
      const messages = usable.slice(0, options.limit);
      return { total_messages: all.length, matching_messages: usable.length, messages, errors, complete };
    },
  );
}

/** The user's answer for one message. `back` undoes the previous answer. */
export type ReviewAnswer = Signal | 'skip' | 'back' | 'quit';

export interface LabellingResult {
  labelled: number;
  /** How many labels differ from the message's previous signal. */
  changed: number;
}

/** Asks for each message's label. Saves each answer immediately, so that quitting halfway loses nothing. */
export async function reviewMessages(
  messages: ClassifiedMessage[],
  answerTo: (message: ClassifiedMessage, at: number) => Promise<ReviewAnswer>,
  options: CommonOptions = {},
): Promise<LabellingResult> {
  const table = openLabelTable(options);
  const answers: (Signal | 'skip')[] = [];
  for (let message = messages[0]; message; message = messages[answers.length]) {
    const answer = await answerTo(message, answers.length);
    if (answer === 'quit') break;
    if (answer === 'back') {
      const undone = answers.pop();
      if (undone && undone !== 'skip') table.remove(({ id }) => id === messages[answers.length]?.id);
      continue;
    }
    if (answer !== 'skip') table.save(createLabel(message, answer, null));
    answers.push(answer);
  }
  return {
    labelled: answers.filter((answer) => answer !== 'skip').length,
    changed: answers.filter((answer, at) => answer !== 'skip' && answer !== messages[at]?.signal).length,
  };
}
