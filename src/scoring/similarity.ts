import { concatMap } from '../base/concat-map.ts';
import { firstChars, truncateMiddle } from '../base/excerpt.ts';
import { clamp, round } from '../base/numbers.ts';
import { type CosineScale, cosine, type ScaledEmbedder, ZERO_VECTOR } from '../embedding/embedder.ts';
import { splitNormalisedWords } from '../embedding/ngrams.ts';
import type { Task, TaskStep, TaskWithTurns, Turn } from '../tasks/task.ts';
import type { Profile } from './profile.ts';

const MAX_INTENT_LENGTH = 1000;
const MAX_REPLY_LENGTH = 1200;
const MAX_ALL_STEPS_LENGTH = 580;
const MAX_STEP_LENGTH = 80;
const MIN_CONTENT_WORDS = 2;
const TYPICAL_INTENT_WORD_COUNT = 20;
const TYPICAL_MATCH_SIMILARITY = 0.75;

const FILLER_WORDS = new Set(
  (
    'a an the it its this that these those them all and or but so then now also too just please pls ok okay yes yeah yep ' +
    'sure no go ahead on to for of in with do does did done can could would will you we i me us lets let continue ' +
    'proceed again try next one option is are be thanks thank great good sounds looks image attachment 0 ? ! ' +
    '好 的 吧 是 请 继 续 可 以'
  ).split(' '),
);

/** A task's text before truncation. */
export interface TaskText {
  intent: string;
  agentText: string;
  steps: Pick<TaskStep, 'tool' | 'toolKind' | 'description'>[];
}

export function extractTaskText({ intent, responses, steps }: Task): TaskText {
  const agentText = responses.flatMap(({ thread, text }) => (thread === null && text ? [text] : [])).join('\n');
  return { intent: intent?.text ?? '', agentText, steps };
}

async function redactedTaskText(task: Task, embedder: ScaledEmbedder): Promise<TaskText> {
  const text = extractTaskText(task);
  if (!embedder.redact) return text;
  const parts = [text.intent, text.agentText, ...text.steps.map((step) => step.description)];
  const [intent = '', agentText = '', ...descriptions] = await embedder.redact(parts);
  return {
    intent,
    agentText,
    steps: text.steps.map((step, at) => ({ ...step, description: descriptions[at] ?? '' })),
  };
}

export function contentWords(text: string): string[] {
  return splitNormalisedWords(text).filter((word) => !FILLER_WORDS.has(word));
}

/**
 * The request text to embed. Returns null for "yes", a bare link or a bare command, which do not say what the user
 * wants.
 */
export function intentTextToEmbed({ intent }: Pick<TaskText, 'intent'>): string | null {
  const text = firstChars(intent, MAX_INTENT_LENGTH)
    .replace(/^\/[\w:-]+(?=\s|$)/, '')
    .replace(/https?:\/\/\S+/g, '');
  return contentWords(text).length >= MIN_CONTENT_WORDS ? text : null;
}

/** The start and end of the agent's messages, followed by its steps. */
export function workTextToEmbed({ agentText, steps }: TaskText): string {
  const lines = steps.map((step) => {
    const isFile = step.toolKind === 'read' || step.toolKind === 'edit';
    return isFile ? step.description.split(/[\\/]/).slice(-2).join(' ') : firstChars(step.description, MAX_STEP_LENGTH);
  });
  return `${truncateMiddle(agentText, MAX_REPLY_LENGTH)}\n${firstChars([...new Set(lines)].join('\n'), MAX_ALL_STEPS_LENGTH)}`.trim();
}

function referenceProfileWorkText({ steps }: TaskText): string {
  return `Executed: ${steps.map((step) => `${step.tool}(${firstChars(step.description, MAX_STEP_LENGTH)})`).join(', ')}`;
}

/** A long request has more in common with any text, so adjust its cosine to that of a request of typical length. */
export function adjustCosineForLength(
  rawCosine: number,
  intent: string,
  { lengthExponent, floor }: Pick<CosineScale, 'lengthExponent' | 'floor'>,
): number {
  return (
    floor + (rawCosine - floor) * (TYPICAL_INTENT_WORD_COUNT / splitNormalisedWords(intent).length) ** lengthExponent
  );
}

/**
 * Maps unrelated work to 0 and a typical match to 0.75. The curve flattens above that, where more shared words mean
 * little.
 */
export function rescaleCosine(rawCosine: number, intent: string, scale: CosineScale): number {
  const progress =
    (adjustCosineForLength(rawCosine, intent, scale) - scale.unrelated) / (scale.matching - scale.unrelated);
  return clamp(1 - (1 - TYPICAL_MATCH_SIMILARITY) ** progress);
}

/**
 * Each turn's similarity, or null if it has nothing to compare. The published method compares a whole task, so
 * `reference` gives that to its first turn. `known` has earlier results, and gets the new ones.
 */
export async function computeIntentSimilarities(
  tasks: TaskWithTurns[],
  profile: Profile,
  embedder: ScaledEmbedder,
  known: WeakMap<Task, number | null> = new WeakMap(),
): Promise<Map<Turn, number | null>> {
  const parts = concatMap(tasks, (task): { turn: Turn; work: Task }[] =>
    profile === 'reference'
      ? task.turns.slice(0, 1).map((turn) => ({ turn, work: task }))
      : task.turns.map((turn) => ({ turn, work: turn })),
  );
  const comparable: { work: Task; intent: string; summary: string }[] = [];
  for (const { work } of parts.filter((part) => !known.has(part.work))) {
    const text = await redactedTaskText(work, embedder);
    const intent = intentTextToEmbed(text);
    const summary = intent && (profile === 'reference' ? referenceProfileWorkText(text) : workTextToEmbed(text));
    if (intent && summary) comparable.push({ work, intent, summary });
    else known.set(work, null);
  }
  const vectors = await embedder.embed(comparable.flatMap(({ intent, summary }) => [intent, summary]));
  const scale = profile === 'reference' || comparable.length === 0 ? null : await embedder.scale();
  for (const [at, { work, intent }] of comparable.entries()) {
    const raw = cosine(vectors[2 * at] ?? ZERO_VECTOR, vectors[2 * at + 1] ?? ZERO_VECTOR);
    known.set(work, round(scale ? rescaleCosine(raw, intent, scale) : clamp(raw)));
  }
  return new Map(parts.map(({ turn, work }) => [turn, known.get(work) ?? null]));
}
