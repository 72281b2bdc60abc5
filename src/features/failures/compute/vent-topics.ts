import { digest } from '../../../base/digest.ts';
import { head } from '../../../base/excerpt.ts';
import { addToGroup } from '../../../base/group.ts';
import { wordsOf } from '../../../embedding/ngrams.ts';
import type { Entry } from '../../../lessons/records.ts';
import { type Rarity, type Terms, termsOf } from '../../../lessons/terms.ts';
import { EPSILON } from '../../../statistics/sample-stats.ts';

/** Two vents share a topic if the cosine similarity of their weighted words is at least this. */
const MIN_TOPIC_COSINE = 0.5;
/** New vents are compared only with a topic's first wordings, so a chain of near matches cannot join two topics. */
const WORDINGS_PER_TOPIC = 3;
/** Only the start of a vent is compared: it describes the problem, and the rest says what was tried. */
const COMPARED_LENGTH = 240;
/** Limits the work per vent when many vents share a word. The newest are used. */
const MAX_CANDIDATES_PER_TERM = 100;

interface Wording {
  key: string;
  terms: Terms;
  length: number;
}

type Vent = Pick<Entry, 'source' | 'text' | 'topic'>;

function wordingOf(text: string, rarity: Rarity): Wording {
  const terms = termsOf(head(text, COMPARED_LENGTH), rarity, false);
  const length = Math.hypot(...Array.from(terms.values(), ({ weight }) => weight));
  return { key: `vent ${digest(wordsOf(text).join(' ') || text)}`, terms, length };
}

/** An inverted index that finds similar wordings without scanning all of them. */
class WordingIndex {
  private readonly wordings: Wording[] = [];
  private readonly positionsByStem: Map<string, number[]> = new Map();

  add(wording: Wording): void {
    for (const stem of wording.terms.keys()) addToGroup(this.positionsByStem, stem, this.wordings.length);
    this.wordings.push(wording);
  }

  /** Returns candidates oldest first. Skips the lowest-weight terms, which alone cannot reach the cosine threshold. */
  candidatesFor({ terms, length }: Wording): Wording[] {
    const positions = new Set<number>();
    let squares = 0;
    for (const [stem, { weight }] of [...terms].sort(([, a], [, b]) => a.weight - b.weight)) {
      squares += weight ** 2;
      if (Math.sqrt(squares) < MIN_TOPIC_COSINE * length - EPSILON) continue;
      for (const position of this.positionsByStem.get(stem)?.slice(-MAX_CANDIDATES_PER_TERM) ?? [])
        positions.add(position);
    }
    return [...positions].sort((a, b) => a - b).map((position) => this.wordings[position] as Wording);
  }
}

function nearestWording(wording: Wording, index: WordingIndex): Wording | null {
  let [best, bestCosine]: [Wording | null, number] = [null, MIN_TOPIC_COSINE];
  for (const other of index.candidatesFor(wording)) {
    let product = 0;
    for (const [stem, { weight }] of wording.terms) product += weight * (other.terms.get(stem)?.weight ?? 0);
    const cosine = product / (wording.length * other.length);
    if (cosine >= bestCosine) [best, bestCosine] = [other, cosine];
  }
  return best;
}

/**
 * Gives each vent without a topic the topic of the most similar earlier vent, or a new topic. Vents describe problems
 * and contain no instruction, so they are never grouped with a user's corrections.
 */
export function assignVentTopics(entries: Vent[], rarity: Rarity): void {
  const vents = entries.filter(({ source }) => source === 'vent');
  if (vents.every(({ topic }) => topic !== null)) return;
  const index = new WordingIndex();
  const [topicOfWording, sizes] = [new Map<string, string>(), new Map<string, number>()];
  for (const vent of vents.sort((a, b) => Number(a.topic === null) - Number(b.topic === null))) {
    const wording = wordingOf(vent.text, rarity);
    const key = vent.topic?.key ?? topicOfWording.get(wording.key) ?? (nearestWording(wording, index) ?? wording).key;
    // Each vent uses its own text as the title, so forgetting a vent leaves none of its text in another.
    vent.topic ??= { key, title: vent.text, rule: null, section: 'workflow' };
    if (topicOfWording.has(wording.key)) continue;
    topicOfWording.set(wording.key, key);
    const size = (sizes.get(key) ?? 0) + 1;
    sizes.set(key, size);
    if (size <= WORDINGS_PER_TOPIC) index.add({ ...wording, key });
  }
}
