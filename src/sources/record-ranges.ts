/** Records by their position in the log, from the first up to but not including the second. */
export type RecordRange = [from: number, to: number];

/** Tracks which record added each item to a list. Line numbers cannot tell, because a line may hold several records. */
export class RecordPositions<Item> {
  private readonly list: readonly Item[];
  private readonly lengthBefore: number[] = [];

  constructor(list: readonly Item[]) {
    this.list = list;
  }

  /** Call this before each record is read. Returns the record's position. */
  next(): number {
    return this.lengthBefore.push(this.list.length) - 1;
  }

  /** The ranges may overlap. */
  itemsIn(ranges: RecordRange[]): Set<Item> {
    const items = new Set<Item>();
    const indexOf = (position: number): number => this.lengthBefore[position] ?? this.list.length;
    let at = 0;
    for (const [from, to] of ranges.toSorted(([a], [b]) => a - b))
      for (at = Math.max(at, indexOf(from)); at < Math.min(indexOf(to), this.list.length); at++)
        items.add(this.list[at] as Item);
    return items;
  }
}
