/**
 * Tells which texts are new, however often a list of them is read. Items are matched by text, because line numbers change
 * when a log is rewritten, and a queued message gets a new id on delivery.
 */
export class SeenTexts {
  private readonly seen: Map<string, number> = new Map();
  private readonly inThisReading: Map<string, number> = new Map();

  startReading(): void {
    this.inThisReading.clear();
  }

  /** True if no earlier reading had the text this many times. */
  add(text: string): boolean {
    const count = (this.inThisReading.get(text) ?? 0) + 1;
    this.inThisReading.set(text, count);
    if (count <= (this.seen.get(text) ?? 0)) return false;
    this.seen.set(text, count);
    return true;
  }
}
