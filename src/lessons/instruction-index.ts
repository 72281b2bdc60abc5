import { addToGroup } from '../base/group.ts';
import type { Instruction } from './instruction.ts';
import { compareInstructions, SAME_LESSON_THRESHOLD } from './instruction-similarity.ts';
import type { TermsByStem } from './terms.ts';

/** Only the rarest terms are looked up, because instructions that teach the same lesson share at least one of them. */
const MAX_LOOKUP_TERMS = 5;
/** Limits the cost of a lookup to the newest instructions that contain each term. */
const MAX_CANDIDATES_PER_TERM = 60;

/**
 * Plain instructions need a higher threshold. They are mostly about the current task, so two often share only a topic.
 */
const PLAIN_INSTRUCTION_THRESHOLD = 0.75;

function minSimilarity(a: Instruction['force'], b: Instruction['force']): number {
  // Two echoes may just be reports of the same unfixed bug, so they never match.
  if (a === 'echo' && b === 'echo') return Number.POSITIVE_INFINITY;
  return [a, b].every((force) => force === 'plain' || force === 'echo')
    ? PLAIN_INSTRUCTION_THRESHOLD
    : SAME_LESSON_THRESHOLD;
}

/** Finds instructions that teach the same lesson as a given one, without comparing every pair. */
export class InstructionIndex<Item extends { terms: TermsByStem; force: Instruction['force'] }> {
  private readonly byStem: Map<string, Item[]> = new Map();

  add(item: Item): void {
    for (const stem of item.terms.keys()) addToGroup(this.byStem, stem, item);
  }

  /** Most similar first. */
  findSimilar({ terms, force }: Item): Item[] {
    const rarest = [...terms].sort(([, a], [, b]) => b.weight - a.weight).slice(0, MAX_LOOKUP_TERMS);
    const candidates = new Set(
      rarest.flatMap(([stem]) => this.byStem.get(stem)?.slice(-MAX_CANDIDATES_PER_TERM) ?? []),
    );
    const found: [Item, number][] = [];
    for (const item of candidates) {
      const { similarity, conflicts } = compareInstructions(terms, item.terms);
      if (!conflicts && similarity >= minSimilarity(force, item.force)) found.push([item, similarity]);
    }
    return found.sort((a, b) => b[1] - a[1]).map(([item]) => item);
  }
}
