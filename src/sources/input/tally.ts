import type { Session } from '../../session/session.ts';
import { type Entry, itemsOf, type RecordOptions, type RecordSource, readRecords } from './records.ts';

/** Counts what a reader met, so that nothing is skipped without a trace. */
export class Tally {
  private records: number = 0;
  private malformedLines: number = 0;
  private readonly unknownRecords: Map<string, number> = new Map();
  private readonly source: RecordSource;

  constructor(source: RecordSource = readRecords) {
    this.source = source;
  }

  /** A file's records. One that holds a list under `listKey` is followed by that list's items. */
  *read(path: string, options: RecordOptions & { listKey?: string } = {}): Generator<Entry> {
    for (const entry of this.source(path, options)) {
      if (entry.record === null) {
        this.malformedLines++;
        continue;
      }
      this.records++;
      yield entry;
      if (options.listKey) yield* this.counted(itemsOf(entry, options.listKey));
    }
  }

  counted<Item>(items: Item[]): Item[] {
    this.records += items.length;
    return items;
  }

  unknown(type: string, count: number = 1): void {
    this.unknownRecords.set(type, (this.unknownRecords.get(type) ?? 0) + count);
  }

  add({ records, malformedLines, unknownRecords }: Counts): void {
    this.records += records;
    this.malformedLines += malformedLines;
    for (const [type, count] of Object.entries(unknownRecords)) this.unknown(type, count);
  }

  counts(): Counts {
    const { records, malformedLines } = this;
    return { records, malformedLines, unknownRecords: Object.fromEntries(this.unknownRecords) };
  }
}

type Counts = Pick<Session, 'records' | 'malformedLines' | 'unknownRecords'>;
