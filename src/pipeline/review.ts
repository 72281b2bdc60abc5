import type { MessageEntry } from '../analysis/messages.ts';
import { dataFolder } from '../config/locations.ts';
import type { Signal } from '../signals/signal.ts';
import { labelOn } from '../store/label-table.ts';
import { forgottenKeys } from '../store/user-database.ts';
import { labelTable } from './label.ts';
import { type ListSignalsOptions, listSignals, type SignalList } from './list-signals.ts';
import type { CommonOptions } from './workspace.ts';

/** The doubtful messages that can be labelled, the most doubtful first. A file written with --no-text has none. */
export async function doubtfulMessages(options: ListSignalsOptions): Promise<SignalList> {
  const settings = { ...options.settings, profile: 'calibrated' } as const;
  const list = await listSignals({ ...options, settings, doubtful: true, limit: Number.POSITIVE_INFINITY });
  const forgotten = forgottenKeys(dataFolder(options.env ?? process.env));
  const usable = list.messages.filter(({ text, session_key }) => text !== '' && !forgotten.has(session_key));
  return { ...list, matching_messages: usable.length, messages: usable.slice(0, options.limit) };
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
