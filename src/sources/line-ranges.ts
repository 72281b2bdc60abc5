/** From the first line, up to but not including the second. */
export type LineRange = [from: number, to: number];

/** A set of a log's lines. The ranges may overlap. */
export class LineRanges {
  private readonly lines: Set<number> = new Set();

  constructor(ranges: LineRange[]) {
    let next = 0;
    for (const [from, to] of ranges.toSorted(([a], [b]) => a - b))
      for (next = Math.max(next, from); next < to; next++) this.lines.add(next);
  }

  has(line: number): boolean {
    return this.lines.has(line);
  }
}
