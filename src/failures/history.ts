import { digest } from '../base/digest.ts';
import { groupBy } from '../base/group.ts';
import type { Twins } from '../lessons/grouping.ts';
import type { Decision, Fix } from '../lessons/records.ts';

type WithoutStamp<Each> = Each extends Decision ? Omit<Each, 'id' | 'at'> : never;

export function decision(content: WithoutStamp<Decision>, at: string = new Date().toISOString()): Decision {
  return { id: digest(at, JSON.stringify(content)), at, ...content };
}

/** What has been decided about the patterns. Decisions come oldest first. */
export class History {
  private readonly mergedInto: Map<string, string> = new Map();
  private readonly decisions: Decision[];
  private byPattern: Map<string, Decision[]> | null = null;

  constructor(decisions: Decision[]) {
    this.decisions = [];
    for (const each of decisions) this.add(each);
  }

  add(each: Decision): void {
    this.decisions.push(each);
    this.byPattern = null;
    if (each.verb === 'unmerge') this.mergedInto.delete(each.pattern);
    // Two machines can merge the same pair in opposite directions.
    if (each.verb === 'merge' && this.current(each.into) !== this.current(each.pattern))
      this.mergedInto.set(this.current(each.pattern), each.into);
  }

  /** The id that a pattern goes by after all merges. Its old one keeps working. */
  current(id: string): string {
    let current = id;
    for (let next = this.mergedInto.get(id); next !== undefined; next = this.mergedInto.get(next)) current = next;
    return current;
  }

  mergedIds(): string[] {
    return [...this.mergedInto.keys()];
  }

  /** Those about the pattern, and about any that was merged into it. */
  about(id: string): Decision[] {
    this.byPattern ??= groupBy(this.decisions, ({ pattern }) => this.current(pattern));
    return this.byPattern.get(id) ?? [];
  }

  /** The fixes that were not undone. */
  fixes(id: string): Fix[] {
    const undone = new Set(this.about(id).map((each) => each.verb === 'undo' && each.fix));
    return this.about(id).filter((each): each is Fix => each.verb === 'fix' && !undone.has(each.id));
  }

  /** A fix or a confirmation takes a dismissal back. That of a pattern that was merged in does not carry over. */
  verdict(id: string): 'confirmed' | 'dismissed' | null {
    const last = this.about(id).findLast(
      ({ verb, pattern }) => verb === 'confirm' || verb === 'fix' || (verb === 'dismiss' && pattern === id),
    );
    if (last?.verb === 'dismiss') return 'dismissed';
    return this.about(id).some(({ verb }) => verb === 'confirm') ? 'confirmed' : null;
  }

  naming(id: string): Extract<Decision, { verb: 'name' }> | undefined {
    const names = this.about(id).filter((each) => each.verb === 'name');
    return names.findLast(({ pattern }) => pattern === id);
  }

  /** Merges patterns that turn out to be one, where that overrules nothing that the user decided. Returns the merges. */
  mergeTwins(twins: Twins[]): Decision[] {
    const touched = (verbs: Decision['verb'][]): Set<string> =>
      new Set(this.decisions.filter(({ verb }) => verbs.includes(verb)).map(({ pattern }) => this.current(pattern)));
    const [keptApart, followed] = [touched(['dismiss', 'name', 'unmerge']), touched(['confirm', 'fix'])];
    return twins.flatMap((pair) => {
      const ids = pair.map((id) => this.current(id)).sort((a, b) => Number(followed.has(b)) - Number(followed.has(a)));
      const [into = '', pattern = ''] = ids;
      if (into === pattern || followed.has(pattern) || ids.some((id) => keptApart.has(id))) return [];
      const merge = decision({ verb: 'merge', pattern, into, by: 'obs' });
      this.add(merge);
      return merge;
    });
  }
}
