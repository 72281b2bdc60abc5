import { buildLabelQuestion } from '../../endpoint/label-question.ts';
import { redactForSending } from '../../endpoint/openai-embedder.ts';
import { createLabel } from '../../store/label-table.ts';
import { askModelAboutEach, openChatModel, type PreparedRequests, summariseSend } from '../../workspace/ask-each.ts';
import type { CommonOptions } from '../../workspace/workspace.ts';
import type { ClassifiedMessage } from './compute/messages.ts';
import { openLabelTable } from './label.ts';
import type { LabellingResult } from './review.ts';

export interface ModelLabellingResult extends LabellingResult {
  /** Messages for which the model refused, or replied with something other than a signal. */
  unanswered: number;
}

export async function prepareModelLabels(
  messages: ClassifiedMessage[],
  options: CommonOptions = {},
): Promise<PreparedRequests<ModelLabellingResult>> {
  const chat = openChatModel(options);
  // Stored text is already redacted, but a metrics file may come from elsewhere.
  const texts = await redactForSending(messages.flatMap(({ text, previous_reply }) => [text, previous_reply]));
  const requests = messages.map((message, at) => ({
    message,
    question: buildLabelQuestion(texts[2 * at] ?? '', texts[2 * at + 1] ?? ''),
  }));
  return {
    sending: summariseSend(
      chat,
      texts,
      requests.map(({ question }) => question),
    ),
    async run(onProgress): Promise<ModelLabellingResult> {
      const table = openLabelTable(options);
      const result = { labelled: 0, changed: 0 };
      const unanswered = await askModelAboutEach(
        chat,
        requests,
        {
          noun: 'label',
          activity: 'Labelling messages',
          question: ({ question }) => question,
          save({ message }, { signal }): void {
            table.save(createLabel(message, signal, chat.model));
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
