import { EndpointError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import { loadSettings } from '../config/settings.ts';
import { ask, type Question } from '../endpoint/chat.ts';
import { Endpoint } from '../endpoint/client.ts';
import { withoutQuery } from '../endpoint/url.ts';
import type { Progress } from './engine.ts';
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
  run(onProgress?: Progress): Promise<Result>;
}

export interface ChatModel {
  endpoint: Endpoint;
  model: string;
}

interface AskJob<Item, Answer> {
  /** The word for one answer in messages, such as "label". */
  noun: string;
  activity: string;
  question(item: Item): Question<Answer>;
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
  return { endpoint: new Endpoint(chat_base_url, timeout_seconds, env), model: chat_model };
}

export function summariseSend(
  { endpoint, model }: ChatModel,
  texts: string[],
  questions: Question<unknown>[],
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
  { noun, activity }: Pick<AskJob<Item, unknown>, 'noun' | 'activity'>,
  attempt: (item: Item) => Promise<boolean>,
  onProgress?: Progress,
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

/** Returns how many questions the model refused or answered in the wrong format. */
export async function askEach<Item, Answer>(
  { endpoint, model }: ChatModel,
  items: Item[],
  job: AskJob<Item, Answer>,
  onProgress?: Progress,
): Promise<number> {
  const attempt = async (item: Item): Promise<boolean> => {
    const { answer } = await ask(endpoint, model, job.question(item));
    if (answer) await job.save(item, answer);
    return Boolean(answer);
  };
  const { answered, unanswered } = await attemptEach(items, job, attempt, onProgress);
  if (answered === 0 && unanswered > 0)
    throw endpoint.failure(
      `${model} gave no usable ${job.noun} for ${plural(unanswered, 'message')}; it has to support JSON output`,
    );
  return unanswered;
}
