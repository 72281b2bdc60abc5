import { addToGroup } from '../base/group.ts';
import type { Instruction } from './instruction.ts';
import { compareInstructions, SAME_LESSON_THRESHOLD } from './instruction-similarity.ts';
import type { Terms } from './terms.ts';

/** Two orders that teach one lesson share one of their rarest terms. */
const TERMS_LOOKED_UP = 5;
/** Bounds the work for one order, however many others have its terms. The newest are the ones looked at. */
const MAX_CANDIDATES_PER_TERM = 60;

/** Plain orders are mostly about the work in hand, and what two of them share is easily just its subject. */
const PLAIN_INSTRUCTION_THRESHOLD = 0.75;

function minSimilarity(a: Instruction['force'], b: Instruction['force']): number {
  // Two echoes are as likely one bug that will not go away.
  if (a === 'echo' && b === 'echo') return Number.POSITIVE_INFINITY;
  return [a, b].every((force) => force === 'plain' || force === 'echo')
    ? PLAIN_INSTRUCTION_THRESHOLD
    : SAME_LESSON_THRESHOLD;
}

/** Finds the orders that teach the same lesson as a given one, without comparing it with all. */
export class InstructionIndex<Item extends { terms: Terms; force: Instruction['force'] }> {
  private readonly byStem: Map<string, Item[]> = new Map();

  add(item: Item): void {
    for (const stem of item.terms.keys()) addToGroup(this.byStem, stem, item);
  }

  /** The most alike first. */
  matches({ terms, force }: Item): Item[] {
    const rarest = [...terms].sort(([, a], [, b]) => b.weight - a.weight).slice(0, TERMS_LOOKED_UP);
    const candidates = new Set(
      rarest.flatMap(([stem]) => this.byStem.get(stem)?.slice(-MAX_CANDIDATES_PER_TERM) ?? []),
    );
    const found: [Item, number][] = [];
    for (const item of candidates) {
      const { likeness, clashes } = compareInstructions(terms, item.terms);
      if (!clashes && likeness >= minSimilarity(force, item.force)) found.push([item, likeness]);
    }
    return found.sort((a, b) => b[1] - a[1]).map(([item]) => item);
  }
}
