import { type MessageEntry, messagesFitting, messagesIn } from '../analysis/messages.ts';
import type { Signal } from '../signals/signal.ts';
import { labelOn } from '../store/label-table.ts';
import type { Collection } from './collect.ts';
import { labelTable } from './label.ts';
import { type ReportOptions, withSelection } from './report.ts';
import type { CommonOptions } from './workspace.ts';

export interface Doubtful extends Pick<Collection, 'errors' | 'complete'> {
  total_messages: number;
  /** How many there are before the limit. */
  matching_messages: number;
  messages: MessageEntry[];
}

/** The doubtful messages that can be labelled, the most doubtful first. A file written with --no-text has none. */
export function doubtfulMessages(options: ReportOptions & { limit?: number }): Promise<Doubtful> {
  const settings = { ...options.settings, profile: 'calibrated' } as const;
  return withSelection(
    { ...options, settings },
    'all history',
    async ({ current: entries, errors, complete }, { store }) => {
      const all = messagesIn(entries);
      const usable = messagesFitting(all, { doubtful: true }).filter(
        (each) => each.text !== '' && !store.isForgotten(each),
      );
      const messages = usable.slice(0, options.limit);
      return { total_messages: all.length, matching_messages: usable.length, messages, errors, complete };
    },
  );
}

/** A person's answer to one message. `back` takes back the answer before it. */
export type Answer = Signal | 'skip' | 'back' | 'quit';

export interface Review {
  labelled: number;
  /** How many of the labels differ from the verdict. */
  changed: number;
}

/** Each answer is saved as it is given, so that stopping halfway loses nothing. */
export async function review(
  messages: MessageEntry[],
  answerTo: (message: MessageEntry, at: number) => Promise<Answer>,
  options: CommonOptions = {},
): Promise<Review> {
  const table = labelTable(options);
  const answers: (Signal | 'skip')[] = [];
  for (let message = messages[0]; message; message = messages[answers.length]) {
    const answer = await answerTo(message, answers.length);
    if (answer === 'quit') break;
    if (answer === 'back') {
      const undone = answers.pop();
      if (undone && undone !== 'skip') table.remove(({ id }) => id === messages[answers.length]?.id);
      continue;
    }
    if (answer !== 'skip') table.save(labelOn(message, answer, null));
    answers.push(answer);
  }
  return {
    labelled: answers.filter((answer) => answer !== 'skip').length,
    changed: answers.filter((answer, at) => answer !== 'skip' && answer !== messages[at]?.signal).length,
  };
}
