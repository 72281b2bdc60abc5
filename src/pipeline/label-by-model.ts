import type { MessageEntry } from '../analysis/messages.ts';
import { labelQuestion } from '../endpoint/label-question.ts';
import { screened } from '../endpoint/openai-embedder.ts';
import { labelOn } from '../store/label-table.ts';
import { askEach, chatOf, type Prepared, sendingOf } from './ask-each.ts';
import { labelTable } from './label.ts';
import type { Review } from './review.ts';
import type { CommonOptions } from './workspace.ts';

export interface ModelReview extends Review {
  /** The model refused, or its reply was not one of the signals. */
  unanswered: number;
}

export async function prepareModelLabels(
  messages: MessageEntry[],
  options: CommonOptions = {},
): Promise<Prepared<ModelReview>> {
  const chat = chatOf(options);
  // Stored text is redacted already, but a metrics file can come from anywhere.
  const texts = await screened(messages.flatMap(({ text, previous_reply }) => [text, previous_reply]));
  const requests = messages.map((message, at) => ({
    message,
    question: labelQuestion(texts[2 * at] ?? '', texts[2 * at + 1] ?? ''),
  }));
  return {
    sending: sendingOf(
      chat,
      texts,
      requests.map(({ question }) => question),
    ),
    async run(onProgress): Promise<ModelReview> {
      const table = labelTable(options);
      const result = { labelled: 0, changed: 0 };
      const unanswered = await askEach(
        chat,
        requests,
        {
          noun: 'label',
          activity: 'Labelling messages',
          question: ({ question }) => question,
          keep({ message }, { signal }): void {
            table.save(labelOn(message, signal, chat.model));
            result.labelled++;
            result.changed += Number(signal !== message.signal);
          },
        },
        onProgress,
      );
      return { ...result, unanswered };
    },
  };
}
