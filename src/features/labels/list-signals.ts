import type { FileProblem } from '../../base/errors.ts';
import { type ReportOptions, withSelection } from '../../query/report.ts';
import type { NearestExemplar } from '../../signals/exemplar-index.ts';
import type { Exemplar } from '../../signals/signal.ts';
import { type ClassifiedMessage, filterMessages, listTaskMessages, type MessageFilters } from './compute/messages.ts';

export interface ListSignalsOptions extends ReportOptions, MessageFilters {
  /** The maximum number of messages. Defaults to 20. */
  limit?: number;
}

export interface ListedMessage extends ClassifiedMessage {
  nearest_exemplar: NearestExemplar | null;
}

export interface SignalList {
  /** All messages in the selected sessions. `matching_messages` counts those that match the filters. */
  total_messages: number;
  matching_messages: number;
  messages: ListedMessage[];
  /** With `labelled`: the wordings that were labelled without a message. */
  wordings: Exemplar[];
  notes: string[];
  errors: FileProblem[];
  /** False if a given path could not be used. */
  complete: boolean;
}

const DEFAULT_LIMIT = 20;

/** Lists the messages that affect scores, newest first. */
export function listSignals(options: ListSignalsOptions = {}): Promise<SignalList> {
  return withSelection(
    options,
    'all history',
    async ({ current: entries, notes, errors, complete }, { engine: { builtin }, store }) => {
      const all = listTaskMessages(entries);
      const matching = filterMessages(all, options);
      const index = await builtin.index();
      const messages = matching
        .slice(0, options.limit ?? DEFAULT_LIMIT)
        .map((message) => ({ ...message, nearest_exemplar: index.nearestTo(message.text) }));
      const labels = options.labelled && options.text !== false ? store.labels.all() : [];
      const wordings = labels
        .filter(({ message_id }) => message_id === null)
        .map(({ text, signal }) => ({ text, signal }));
      return {
        total_messages: all.length,
        matching_messages: matching.length,
        messages,
        wordings,
        notes,
        errors,
        complete,
      };
    },
  );
}
