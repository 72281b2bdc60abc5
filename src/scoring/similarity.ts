import { bothEnds, head } from '../base/excerpt.ts';
import { clamp, round } from '../base/numbers.ts';
import { type CosineScale, cosine, type Embedder, ZERO_VECTOR } from '../embedding/embedder.ts';
import { wordsOf } from '../embedding/ngrams.ts';
import type { Task } from '../tasks/task.ts';
import type { Profile } from './profile.ts';

const INTENT_LENGTH = 1000;
const REPLY_LENGTH = 1200;
const STEPS_LENGTH = 580;
const STEP_LENGTH = 80;
const FEWEST_CONTENT_WORDS = 2;
const USUAL_WORDS = 20;
const TYPICAL_MATCH = 0.75;

const FILLER = new Set(
  (
    'a an the it its this that these those them all and or but so then now also too just please pls ok okay yes yeah yep ' +
    'sure no go ahead on to for of in with do does did done can could would will you we i me us lets let continue ' +
    'proceed again try next one option is are be thanks thank great good sounds looks image attachment 0 ? ! ' +
    '好 的 吧 是 请 继 续 可 以'
  ).split(' '),
);

/** The request as text to compare; null for "yes", a bare link or a bare command, which do not say what is wanted. */
export function comparableIntent({ intent }: Task): string | null {
  const text = head(intent?.text ?? '', INTENT_LENGTH)
    .replace(/^\/[\w:-]+(?=\s|$)/, '')
    .replace(/https?:\/\/\S+/g, '');
  return wordsOf(text).filter((word) => !FILLER.has(word)).length >= FEWEST_CONTENT_WORDS ? text : null;
}

/** How the agent's words start and end, and its steps. */
export function executionSummary(task: Task): string {
  const steps = task.steps.map((step) => {
    const isFile = step.toolKind === 'read' || step.toolKind === 'edit';
    return isFile ? step.description.split(/[\\/]/).slice(-2).join(' ') : head(step.description, STEP_LENGTH);
  });
  const said = task.responses.flatMap(({ thread, text }) => (thread === null && text ? [text] : [])).join('\n');
  return `${bothEnds(said, REPLY_LENGTH)}\n${head([...new Set(steps)].join('\n'), STEPS_LENGTH)}`.trim();
}

function referenceSummary({ steps }: Task): string {
  return `Executed: ${steps.map((step) => `${step.tool}(${head(step.description, STEP_LENGTH)})`).join(', ')}`;
}

/** A long request shares more n-grams with any text, so its cosine is put on the footing of a request of usual length. */
export function atUsualLength(rawCosine: number, intent: string, lengthExponent: number): number {
  return rawCosine * (USUAL_WORDS / wordsOf(intent).length) ** lengthExponent;
}

/** 0 for unrelated work and 0.75 for a typical match. It flattens above that: more shared words say little more. */
function rescale(rawCosine: number, intent: string, { unrelated, matching, lengthExponent }: CosineScale): number {
  const progress = (atUsualLength(rawCosine, intent, lengthExponent) - unrelated) / (matching - unrelated);
  return clamp(1 - (1 - TYPICAL_MATCH) ** progress);
}

export async function similaritiesOf(tasks: Task[], profile: Profile, embedder: Embedder): Promise<(number | null)[]> {
  const comparable = tasks.flatMap((task) => {
    const intent = comparableIntent(task);
    const summary = profile === 'reference' ? referenceSummary(task) : executionSummary(task);
    return intent === null || summary === '' ? [] : [{ task, intent, summary }];
  });
  const vectors = await embedder.embed(comparable.flatMap(({ intent, summary }) => [intent, summary]));
  const similarities = new Map(
    comparable.map(({ task, intent }, at) => {
      const raw = cosine(vectors[2 * at] ?? ZERO_VECTOR, vectors[2 * at + 1] ?? ZERO_VECTOR);
      return [task, round(profile === 'reference' ? clamp(raw) : rescale(raw, intent, embedder.scale))];
    }),
  );
  return tasks.map((task) => similarities.get(task) ?? null);
}
