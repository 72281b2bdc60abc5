import type { DamagedLineLocation, Session } from '../../session/session.ts';
import {
  nestedRecordsOf,
  type ParsedRecord,
  type RecordParserOptions,
  type RecordSource,
  readRecords,
} from './records.ts';

const MAX_REPORTED_LINES = 20;

interface CountedReadOptions extends RecordParserOptions {
  /** If a record has a list under this key, the list's items are yielded after the record. */
  listKey?: string;
  /** The file, in the form used by `EventLocation.log`. */
  log?: string | null;
  /** The file is an agent's printed output, so stderr text may appear between the records. */
  isStream?: boolean;
}

export type RecordCounts = Pick<Session, 'records' | 'malformedLines' | 'damagedLines' | 'unknownRecords'>;

/** Reads records and counts the damaged and unknown ones, so that nothing is skipped silently. */
export class RecordCounter {
  private records: number = 0;
  private malformedLines: number = 0;
  private readonly damagedLines: DamagedLineLocation[] = [];
  private readonly unknownRecords: Map<string, number> = new Map();
  private readonly source: RecordSource;

  constructor(source: RecordSource = readRecords) {
    this.source = source;
  }

  *read(path: string, options: CountedReadOptions = {}): Generator<ParsedRecord> {
    const { listKey, log = null, isStream = false } = options;
    const broken: number[] = [];
    // These count as damaged only if a record follows them.
    const plain: number[] = [];
    let lastRecord = 0;
    for (const entry of this.source(path, options)) {
      if (entry.record === null) {
        this.malformedLines++;
        const isOutput = lastRecord === 0 || (isStream && entry.isUtf8);
        const lines = entry.looksLikeRecord ? broken : isOutput ? null : plain;
        if (lines && lines.length < MAX_REPORTED_LINES && lines.at(-1) !== entry.line) lines.push(entry.line);
        continue;
      }
      this.records++;
      lastRecord = entry.line;
      yield entry;
      if (listKey) yield* this.tallyRecords(nestedRecordsOf(entry, listKey));
    }
    const damaged = [...broken, ...plain.filter((line) => line < lastRecord)].sort((a, b) => a - b);
    for (const line of damaged) this.addDamagedLine({ line, log });
  }

  tallyRecords<Item>(items: Item[]): Item[] {
    this.records += items.length;
    return items;
  }

  countUnknown(type: string, count: number = 1): void {
    this.unknownRecords.set(type, (this.unknownRecords.get(type) ?? 0) + count);
  }

  /** For an unreadable record that does not come from a line of a file, such as a database row. */
  countDamaged(line: number): void {
    this.malformedLines++;
    this.addDamagedLine({ line, log: null });
  }

  /** `log` is the file that the other session was read from. */
  mergeCounts(
    { records, malformedLines, damagedLines, unknownRecords }: RecordCounts,
    log: string | null = null,
  ): void {
    this.records += records;
    this.malformedLines += malformedLines;
    for (const each of damagedLines) this.addDamagedLine({ line: each.line, log: each.log ?? log });
    for (const [type, count] of Object.entries(unknownRecords)) this.countUnknown(type, count);
  }

  counts(): RecordCounts {
    const { records, malformedLines, damagedLines } = this;
    return { records, malformedLines, damagedLines, unknownRecords: Object.fromEntries(this.unknownRecords) };
  }

  private addDamagedLine(damaged: DamagedLineLocation): void {
    if (this.damagedLines.length < MAX_REPORTED_LINES) this.damagedLines.push(damaged);
  }
}
