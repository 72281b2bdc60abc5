import { digest } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import type { PatternIdPair } from './grouping.ts';
import type { FixDecision, PatternDecision } from './records.ts';

type WithoutIdAndTime<Each> = Each extends PatternDecision ? Omit<Each, 'id' | 'at'> : never;

export function newDecision(
  content: WithoutIdAndTime<PatternDecision>,
  at: string = new Date().toISOString(),
): PatternDecision {
  return { id: digest(at, JSON.stringify(content)), at, ...content };
}

/** The decisions made about failure patterns. Decisions must be added oldest first. */
export class DecisionHistory {
  private readonly mergedInto: Map<string, string> = new Map();
  private readonly decisions: PatternDecision[];
  private byPattern: Map<string, PatternDecision[]> | null = null;

  constructor(decisions: PatternDecision[]) {
    this.decisions = [];
    for (const each of decisions) this.add(each);
  }

  add(each: PatternDecision): void {
    this.decisions.push(each);
    this.byPattern = null;
    if (each.verb === 'unmerge') this.mergedInto.delete(each.pattern);
    // Two machines can merge the same pair in opposite directions.
    if (each.verb === 'merge' && this.resolveId(each.into) !== this.resolveId(each.pattern))
      this.mergedInto.set(this.resolveId(each.pattern), each.into);
  }

  /** Follows merges to a pattern's current id, so that old ids keep working. */
  resolveId(id: string): string {
    let current = id;
    for (let next = this.mergedInto.get(id); next !== undefined; next = this.mergedInto.get(next)) current = next;
    return current;
  }

  mergedIds(): string[] {
    return [...this.mergedInto.keys()];
  }

  /** Includes decisions about the patterns that were merged into this one. */
  decisionsFor(id: string): PatternDecision[] {
    this.byPattern ??= groupBy(this.decisions, ({ pattern }) => this.resolveId(pattern));
    return this.byPattern.get(id) ?? [];
  }

  /** The fixes that were not undone. */
  activeFixes(id: string): FixDecision[] {
    const undone = new Set(this.decisionsFor(id).map((each) => each.verb === 'undo' && each.fix));
    return this.decisionsFor(id).filter((each): each is FixDecision => each.verb === 'fix' && !undone.has(each.id));
  }

  /** The user's verdict. A later fix or confirmation cancels a dismissal, and a merged-in pattern's is ignored. */
  verdict(id: string): 'confirmed' | 'dismissed' | null {
    const last = this.decisionsFor(id).findLast(
      ({ verb, pattern }) => verb === 'confirm' || verb === 'fix' || (verb === 'dismiss' && pattern === id),
    );
    if (last?.verb === 'dismiss') return 'dismissed';
    return this.decisionsFor(id).some(({ verb }) => verb === 'confirm') ? 'confirmed' : null;
  }

  latestNaming(id: string): Extract<PatternDecision, { verb: 'name' }> | undefined {
    const names = this.decisionsFor(id).filter((each) => each.verb === 'name');
    return names.findLast(({ pattern }) => pattern === id);
  }

  /** Merges duplicate patterns, unless that would override a user's decision. Returns the new merge decisions. */
  mergeDuplicates(pairs: PatternIdPair[]): PatternDecision[] {
    const patternsWith = (verbs: PatternDecision['verb'][]): Set<string> =>
      new Set(this.decisions.filter(({ verb }) => verbs.includes(verb)).map(({ pattern }) => this.resolveId(pattern)));
    const [keptApart, confirmedOrFixed] = [
      patternsWith(['dismiss', 'name', 'unmerge']),
      patternsWith(['confirm', 'fix']),
    ];
    return pairs.flatMap((pair) => {
      const ids = pair
        .map((id) => this.resolveId(id))
        .sort((a, b) => Number(confirmedOrFixed.has(b)) - Number(confirmedOrFixed.has(a)));
      const [into = '', pattern = ''] = ids;
      if (into === pattern || confirmedOrFixed.has(pattern) || ids.some((id) => keptApart.has(id))) return [];
      const merge = newDecision({ verb: 'merge', pattern, into, by: 'obs' });
      this.add(merge);
      return merge;
    });
  }
}
