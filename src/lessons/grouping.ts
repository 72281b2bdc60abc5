import { digest } from '../base/digest.ts';
import { COMMON_LESSONS, type CommonLesson } from './common-lessons.ts';
import { incidentKey } from './incident.ts';
import type { Instruction } from './instruction.ts';
import { InstructionIndex } from './instruction-index.ts';
import type { Entry, Placement } from './records.ts';
import type { Teaching } from './teaching.ts';
import { isRoutineRequest, type Rarity, type Terms, termsOf } from './terms.ts';

export type Groupable = Pick<Entry, 'id' | 'source' | 'text' | 'teachings' | 'topic' | 'placements' | 'grouped'>;

export type PatternsToMerge = [string, string];

interface IndexedInstruction {
  terms: Terms;
  sentence: string;
  /** Null for an exemplar. */
  entry: Groupable | null;
  pattern: string | null;
  force: Instruction['force'];
}

const ID_LENGTH = 8;

/** The id is derived from the pattern's content, so it is the same on every machine and with every embedder. */
export function patternId(...about: string[]): string {
  return digest('pattern', ...about).slice(0, ID_LENGTH);
}

export function commonPatternId(lesson: string): string {
  return patternId('common', lesson);
}

/** Keyed by pattern id. */
export const COMMON_PATTERNS: ReadonlyMap<string, CommonLesson> = new Map(
  COMMON_LESSONS.map((lesson) => [commonPatternId(lesson.id), lesson]),
);

function placementOf({ placements, teachings }: Groupable, teaching: Teaching): Placement | undefined {
  return placements.find(({ sentence }) => (sentence ?? teachings[0]?.sentence) === teaching.sentence);
}

class Grouper {
  readonly changed: Set<Groupable> = new Set();
  /** Pairs of patterns that both match the same instruction. */
  readonly toMerge: PatternsToMerge[] = [];
  private readonly rarity: Rarity;
  private readonly incidents: Set<string> = new Set();
  private readonly instructions: InstructionIndex<IndexedInstruction> = new InstructionIndex();
  /** Instructions that a user or a model assigned to a pattern. These take priority over the common lessons. */
  private readonly assigned: InstructionIndex<IndexedInstruction> = new InstructionIndex();

  constructor(rarity: Rarity) {
    this.rarity = rarity;
    for (const [pattern, { exemplars }] of COMMON_PATTERNS) {
      for (const sentence of exemplars)
        this.instructions.add({
          terms: termsOf(sentence, rarity),
          sentence,
          entry: null,
          pattern,
          force: 'plain',
        });
    }
  }

  toIndexed(entry: Groupable, { sentence, instruction }: Teaching): IndexedInstruction | null {
    const { order = '', force = 'plain' } = instruction ?? {};
    const terms = termsOf(order, this.rarity, force !== 'echo');
    return isRoutineRequest(terms, force !== 'echo') ? null : { terms, sentence, entry, pattern: null, force };
  }

  private recordMerges(pattern: string, matches: IndexedInstruction[]): void {
    if (COMMON_PATTERNS.has(pattern)) return;
    for (const other of new Set(matches.map((match) => match.pattern)))
      if (other !== null && other !== pattern && !COMMON_PATTERNS.has(other)) this.toMerge.push([other, pattern]);
  }

  private isRepeatOfOneIncident(entry: Groupable, teaching: Teaching): boolean {
    const incident = incidentKey(entry, teaching);
    const isRepeat = incident !== null && this.incidents.has(incident);
    if (incident !== null) this.incidents.add(incident);
    return isRepeat;
  }

  indexExisting(entry: Groupable, teaching: Teaching, findMerges: boolean): void {
    if (this.isRepeatOfOneIncident(entry, teaching)) return;
    const indexed = this.toIndexed(entry, teaching);
    if (!indexed) return;
    const placement = placementOf(entry, teaching);
    indexed.pattern = placement?.pattern ?? null;
    if (findMerges && placement?.by === 'obs') this.recordMerges(placement.pattern, this.instructions.matches(indexed));
    this.instructions.add(indexed);
    if (placement && placement.by !== 'obs') this.assigned.add(indexed);
  }

  place(entry: Groupable, pattern: string, sentence: Placement['sentence']): void {
    if (entry.placements.some((each) => each.pattern === pattern)) return;
    entry.placements = [...entry.placements, { pattern, sentence, by: 'obs' }];
    this.changed.add(entry);
  }

  add(entry: Groupable, teaching: Teaching): void {
    if (this.isRepeatOfOneIncident(entry, teaching)) return;
    const indexed = this.toIndexed(entry, teaching);
    const matches = indexed
      ? this.instructions
          .matches(indexed)
          .filter((match) => match.entry !== entry && (match.force !== 'echo' || match.pattern === null))
      : [];
    const unplaced = matches.filter((match) => match.pattern === null);
    const pattern =
      (indexed && this.assigned.matches(indexed)[0]?.pattern) ??
      (teaching.lesson && commonPatternId(teaching.lesson)) ??
      matches.find((match) => match.pattern !== null)?.pattern ??
      (unplaced[0] ? patternId(unplaced[0].entry?.id ?? '', unplaced[0].sentence) : null);
    if (indexed) this.instructions.add(Object.assign(indexed, { pattern }));
    if (pattern === null) return;
    this.place(entry, pattern, teaching.sentence);
    this.recordMerges(pattern, matches);
    for (const match of unplaced) {
      match.pattern = pattern;
      if (match.entry) this.place(match.entry, pattern, match.sentence);
    }
  }
}

/**
 * Assigns ungrouped entries to patterns and returns the entries that changed. Existing placements never move, which
 * keeps pattern ids and their decisions stable. `entries` must be sorted oldest first. After an import, each machine
 * may have its own pattern for the same lesson, so this also looks for such patterns to merge.
 */
export function groupEntries<Each extends Groupable>(
  entries: Each[],
  rarity: Rarity,
  wereImported: boolean = false,
): { changed: Each[]; toMerge: PatternsToMerge[] } {
  const ungrouped = entries.filter(({ grouped }) => !grouped);
  if (ungrouped.length === 0 && !wereImported) return { changed: [], toMerge: [] };
  const grouper = new Grouper(rarity);
  const pending = ungrouped.flatMap((entry) =>
    entry.teachings.filter((teaching) => !placementOf(entry, teaching)).map((teaching) => ({ entry, teaching })),
  );
  for (const entry of wereImported || pending.length > 0 ? entries : []) {
    for (const teaching of entry.teachings)
      if (entry.grouped || placementOf(entry, teaching)) grouper.indexExisting(entry, teaching, wereImported);
  }
  for (const entry of ungrouped) {
    entry.grouped = true;
    grouper.changed.add(entry);
    if (entry.topic) grouper.place(entry, entry.topic.pattern ?? patternId(entry.topic.key), null);
  }
  // Handle common lessons first, so that a similar instruction joins their pattern instead of starting a new one.
  for (const isCommon of [true, false])
    for (const { entry, teaching } of pending)
      if ((teaching.lesson !== null) === isCommon) grouper.add(entry, teaching);
  return { changed: entries.filter((entry) => grouper.changed.has(entry)), toMerge: grouper.toMerge };
}
