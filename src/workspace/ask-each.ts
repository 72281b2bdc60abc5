import { EndpointError } from '../base/errors.ts';
import { plural } from '../base/excerpt.ts';
import { total } from '../base/numbers.ts';
import { loadSettings } from '../config/settings.ts';
import { ask, type Question } from '../endpoint/chat.ts';
import { Endpoint } from '../endpoint/client.ts';
import { withoutQuery } from '../endpoint/url.ts';
import type { Progress } from './engine.ts';
import type { CommonOptions } from './workspace.ts';

/** What a run would send. */
export interface SendSummary {
  endpoint: string;
  model: string;
  messages: number;
  /** Of transcript text, and of all that is sent: each request repeats the instructions. */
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
  /** What one answer is called. */
  noun: string;
  activity: string;
  question(item: Item): Question<Answer>;
  /** Called as each answer comes, so that a failure later on loses none that was paid for. */
  save(item: Item, answer: Answer): void | Promise<void>;
}

/** A model that cannot give the format will not start to after this many tries, and each is paid for. */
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

/** Makes one request for each item, until the model proves unable. `attempt` says whether its answer was usable. */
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

/** Returns how many questions the model refused, or answered out of form. */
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
