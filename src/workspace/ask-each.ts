import { EndpointError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import { loadSettings } from '../config/settings.ts';
import { askChatModel, type ChatQuestion } from '../endpoint/chat.ts';
import { EndpointClient } from '../endpoint/client.ts';
import { withoutQuery } from '../endpoint/url.ts';
import type { ProgressCallback } from './engine.ts';
import type { CommonOptions } from './workspace.ts';

/** How much data a run would send, and where. */
export interface SendSummary {
  endpoint: string;
  model: string;
  messages: number;
  /** Counts transcript text only. `characters_in_all` includes the instructions, which every request repeats. */
  characters: number;
  characters_in_all: number;
}

/** Nothing is sent until `run` is called. */
export interface PreparedRequests<Result> {
  sending: SendSummary;
  run(onProgress?: ProgressCallback): Promise<Result>;
}

export interface ChatModel {
  endpoint: EndpointClient;
  model: string;
}

interface ModelQuestionJob<Item, Answer> {
  /** The word for one answer in messages, such as "label". */
  noun: string;
  activity: string;
  question(item: Item): ChatQuestion<Answer>;
  /** Called after each answer, so that a later failure does not lose answers that were already paid for. */
  save(item: Item, answer: Answer): void | Promise<void>;
}

/**
 * Give up if this many replies at the start are all unusable: the model cannot produce the format, and each try costs
 * money.
 */
const MAX_INITIAL_FAILURES = 5;

export function openChatModel({ settings = {}, env = process.env, cwd = process.cwd() }: CommonOptions): ChatModel {
  const { chat_base_url, chat_model, timeout_seconds } = loadSettings(settings, env, cwd);
  return { endpoint: new EndpointClient(chat_base_url, timeout_seconds, env), model: chat_model };
}

export function summariseSend(
  { endpoint, model }: ChatModel,
  texts: string[],
  questions: ChatQuestion<unknown>[],
): SendSummary {
  return {
    endpoint: withoutQuery(endpoint.url),
    model,
    messages: questions.length,
    characters: texts.join('').length,
    characters_in_all: total(
      questions.map(({ instructions, data }) => instructions.length + JSON.stringify(data).length),
    ),
  };
}

/**
 * Calls `attempt` for each item, and stops early if the first replies are all unusable. `attempt` returns whether the
 * reply was usable.
 */
export async function attemptEach<Item>(
  items: Item[],
  { noun, activity }: Pick<ModelQuestionJob<Item, unknown>, 'noun' | 'activity'>,
  attempt: (item: Item) => Promise<boolean>,
  onProgress?: ProgressCallback,
): Promise<{ answered: number; unanswered: number }> {
  let [answered, unanswered] = [0, 0];
  for (const [done, item] of items.entries()) {
    if (answered === 0 && unanswered === MAX_INITIAL_FAILURES) break;
    onProgress?.(done, items.length, activity);
    const isUsable = await attempt(item).catch((error: Error) => {
      throw answered > 0 && error instanceof EndpointError
        ? new EndpointError(`${error.message}; kept ${plural(answered, noun)}`)
        : error;
    });
    if (isUsable) answered++;
    else unanswered++;
  }
  return { answered, unanswered };
}

/** Asks the model about each item and saves the answers. Returns how many were refused or unusable. */
export async function askModelAboutEach<Item, Answer>(
  { endpoint, model }: ChatModel,
  items: Item[],
  job: ModelQuestionJob<Item, Answer>,
  onProgress?: ProgressCallback,
): Promise<number> {
  const attempt = async (item: Item): Promise<boolean> => {
    const { answer } = await askChatModel(endpoint, model, job.question(item));
    if (answer) await job.save(item, answer);
    return Boolean(answer);
  };
  const { answered, unanswered } = await attemptEach(items, job, attempt, onProgress);
  if (answered === 0 && unanswered > 0)
    throw endpoint.createError(
      `${model} gave no usable ${job.noun} for ${plural(unanswered, 'message')}; it has to support JSON output`,
    );
  return unanswered;
}
