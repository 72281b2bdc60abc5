import { digest } from '../../../base/digest.ts';
import { head } from '../../../base/excerpt.ts';
import { addToGroup } from '../../../base/group.ts';
import { wordsOf } from '../../../embedding/ngrams.ts';
import type { Entry } from '../../../lessons/records.ts';
import { type Rarity, type Terms, termsOf } from '../../../lessons/terms.ts';
import { EPSILON } from '../../../statistics/sample-stats.ts';

/** From this cosine of their weighted words up, two vents are about one trouble. */
const MIN_TOPIC_COSINE = 0.5;
/** Only a topic's first wordings attract others, so that a chain of near misses cannot join two troubles. */
const WORDINGS_PER_TOPIC = 3;
/** The trouble comes first, and what was tried after it. */
const COMPARED_LENGTH = 240;
/** Bounds the work for one vent, however many others have its words. The newest are the ones looked at. */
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

/** Finds the wordings that could be about the same trouble as a given one, without looking at all. */
class WordingIndex {
  private readonly wordings: Wording[] = [];
  private readonly positionsByStem: Map<string, number[]> = new Map();

  add(wording: Wording): void {
    for (const stem of wording.terms.keys()) addToGroup(this.positionsByStem, stem, this.wordings.length);
    this.wordings.push(wording);
  }

  /** Oldest first. To share only the lightest terms cannot bring the cosine high enough, so those are not looked up. */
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
 * Gives each vent that has no topic that of the earlier vent most like it, or one of its own. A vent describes a
 * trouble and gives no order, so it is never matched with a person's corrections.
 */
export function assignVentTopics(entries: Vent[], rarity: Rarity): void {
  const vents = entries.filter(({ source }) => source === 'vent');
  if (vents.every(({ topic }) => topic !== null)) return;
  const index = new WordingIndex();
  const [topicOfWording, sizes] = [new Map<string, string>(), new Map<string, number>()];
  for (const vent of vents.sort((a, b) => Number(a.topic === null) - Number(b.topic === null))) {
    const wording = wordingOf(vent.text, rarity);
    const key = vent.topic?.key ?? topicOfWording.get(wording.key) ?? (nearestWording(wording, index) ?? wording).key;
    // The title is each vent's own text, so that forgetting one leaves none of its words in another.
    vent.topic ??= { key, title: vent.text, rule: null, section: 'workflow' };
    if (topicOfWording.has(wording.key)) continue;
    topicOfWording.set(wording.key, key);
    const size = (sizes.get(key) ?? 0) + 1;
    sizes.set(key, size);
    if (size <= WORDINGS_PER_TOPIC) index.add({ ...wording, key });
  }
}
