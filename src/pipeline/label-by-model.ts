import type { MessageEntry } from '../analysis/messages.ts';
import { EndpointError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import { loadSettings } from '../config/settings.ts';
import { ask } from '../endpoint/chat.ts';
import { Endpoint } from '../endpoint/client.ts';
import { labelQuestion } from '../endpoint/label-question.ts';
import { screened } from '../endpoint/openai-embedder.ts';
import { labelOn } from '../store/label-table.ts';
import { labelTable } from './label.ts';
import type { Review } from './review.ts';
import type { CommonOptions } from './workspace.ts';

/** What a run would send. */
export interface Sending {
  endpoint: string;
  model: string;
  messages: number;
  /** Of transcript text, and of all that is sent: each request repeats the instructions. */
  characters: number;
  characters_in_all: number;
}

export interface ModelReview extends Review {
  /** The model refused, or its reply was not one of the signals. */
  unanswered: number;
}

/** A model that cannot give the format will not start to after this many tries, and each is paid for. */
const MOST_UNANSWERED_AT_START = 5;

/** Nothing is sent until `run` is called. */
export async function prepareModelLabels(
  messages: MessageEntry[],
  options: CommonOptions = {},
): Promise<{ sending: Sending; run(onProgress?: CommonOptions['onProgress']): Promise<ModelReview> }> {
  const { env = process.env, cwd = process.cwd() } = options;
  const { chat_base_url, chat_model: model, timeout_seconds } = loadSettings(options.settings ?? {}, env, cwd);
  const endpoint = new Endpoint(chat_base_url, timeout_seconds, env);
  // Stored text is redacted already, but a metrics file can come from anywhere.
  const texts = await screened(messages.flatMap(({ text, previous_reply }) => [text, previous_reply]));
  const requests = messages.map((message, at) => ({
    message,
    question: labelQuestion(texts[2 * at] ?? '', texts[2 * at + 1] ?? ''),
  }));
  const sending = {
    endpoint: chat_base_url,
    model,
    messages: messages.length,
    characters: total(messages.map((_, at) => `${texts[2 * at]}${texts[2 * at + 1]}`.length)),
    characters_in_all: total(
      requests.map(({ question }) => question.instructions.length + JSON.stringify(question.data).length),
    ),
  };

  const run = async (onProgress?: CommonOptions['onProgress']): Promise<ModelReview> => {
    const table = labelTable(options);
    const result = { labelled: 0, changed: 0, unanswered: 0 };
    for (const [done, { message, question }] of requests.entries()) {
      onProgress?.(done, requests.length, 'Labelling messages');
      const answer = await ask(endpoint, model, question).catch((error: Error) => {
        throw result.labelled > 0
          ? new EndpointError(`${error.message}; kept ${plural(result.labelled, 'label')}`)
          : error;
      });
      if (answer) {
        table.save(labelOn(message, answer.signal, model));
        result.labelled++;
        result.changed += Number(answer.signal !== message.signal);
      } else if (++result.unanswered === Math.min(MOST_UNANSWERED_AT_START, requests.length) && result.labelled === 0) {
        throw endpoint.failure(
          `${model} gave no usable label for ${plural(result.unanswered, 'message')}; it has to support JSON output`,
        );
      }
    }
    return result;
  };
  return { sending, run };
}
