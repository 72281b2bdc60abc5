import { digest } from '../../../base/digest.ts';
import { firstChars } from '../../../base/excerpt.ts';
import { addToGroup } from '../../../base/group.ts';
import { splitNormalisedWords } from '../../../embedding/ngrams.ts';
import type { FailureEntry } from '../../../lessons/records.ts';
import { extractInstructionTerms, type TermsByStem, type WordRarityLookup } from '../../../lessons/terms.ts';
import { EPSILON } from '../../../statistics/sample-stats.ts';

/** Two vents share a topic if the cosine similarity of their weighted words is at least this. */
const MIN_TOPIC_COSINE = 0.5;
/** New vents are compared only with a topic's first wordings, so a chain of near matches cannot join two topics. */
const MAX_INDEXED_VENTS_PER_TOPIC = 3;
/** Only the start of a vent is compared: it describes the problem, and the rest says what was tried. */
const MAX_COMPARED_CHARACTERS = 240;
/** Limits the work per vent when many vents share a word. The newest are used. */
const MAX_CANDIDATES_PER_TERM = 100;

interface VentVector {
  key: string;
  terms: TermsByStem;
  length: number;
}

type Vent = Pick<FailureEntry, 'source' | 'text' | 'topic'>;

function buildVentVector(text: string, rarity: WordRarityLookup): VentVector {
  const terms = extractInstructionTerms(firstChars(text, MAX_COMPARED_CHARACTERS), rarity, false);
  const length = Math.hypot(...Array.from(terms.values(), ({ weight }) => weight));
  return { key: `vent ${digest(splitNormalisedWords(text).join(' ') || text)}`, terms, length };
}

/** An inverted index that finds similar wordings without scanning all of them. */
class VentVectorIndex {
  private readonly wordings: VentVector[] = [];
  private readonly positionsByStem: Map<string, number[]> = new Map();

  add(wording: VentVector): void {
    for (const stem of wording.terms.keys()) addToGroup(this.positionsByStem, stem, this.wordings.length);
    this.wordings.push(wording);
  }

  /** Returns candidates oldest first. Skips the lowest-weight terms, which alone cannot reach the cosine threshold. */
  candidatesFor({ terms, length }: VentVector): VentVector[] {
    const positions = new Set<number>();
    let squares = 0;
    for (const [stem, { weight }] of [...terms].sort(([, a], [, b]) => a.weight - b.weight)) {
      squares += weight ** 2;
      if (Math.sqrt(squares) < MIN_TOPIC_COSINE * length - EPSILON) continue;
      for (const position of this.positionsByStem.get(stem)?.slice(-MAX_CANDIDATES_PER_TERM) ?? [])
        positions.add(position);
    }
    return [...positions].sort((a, b) => a - b).map((position) => this.wordings[position] as VentVector);
  }
}

function findNearestVentVector(wording: VentVector, index: VentVectorIndex): VentVector | null {
  let [best, bestCosine]: [VentVector | null, number] = [null, MIN_TOPIC_COSINE];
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
export function assignVentTopics(entries: Vent[], rarity: WordRarityLookup): void {
  const vents = entries.filter(({ source }) => source === 'vent');
  if (vents.every(({ topic }) => topic !== null)) return;
  const index = new VentVectorIndex();
  const [topicOfWording, sizes] = [new Map<string, string>(), new Map<string, number>()];
  for (const vent of vents.sort((a, b) => Number(a.topic === null) - Number(b.topic === null))) {
    const wording = buildVentVector(vent.text, rarity);
    const key =
      vent.topic?.key ?? topicOfWording.get(wording.key) ?? (findNearestVentVector(wording, index) ?? wording).key;
    // Each vent uses its own text as the title, so forgetting a vent leaves none of its text in another.
    vent.topic ??= { key, title: vent.text, rule: null, section: 'workflow' };
    if (topicOfWording.has(wording.key)) continue;
    topicOfWording.set(wording.key, key);
    const size = (sizes.get(key) ?? 0) + 1;
    sizes.set(key, size);
    if (size <= MAX_INDEXED_VENTS_PER_TOPIC) index.add({ ...wording, key });
  }
}
