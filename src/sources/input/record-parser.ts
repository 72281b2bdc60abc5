import { isUtf8 } from 'node:buffer';
import { UserError } from '../../base/errors.ts';
import { isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { Assembler, type Entry, type Malformed } from './assembler.ts';
import { LARGEST_RECORD, tooLarge } from './limits.ts';

export const NEWLINE = 0x0a;
const OPENING_BRACE = 0x7b;
/** A longer line has its nesting measured before it is parsed, since parsing takes memory for every level. */
const LONGEST_UNCHECKED_LINE = 1 << 22;

export interface RecordOptions {
  /** No record that starts after this line is read. */
  lastLine?: number;
  /** A quicker way to parse some lines, which gives null for the others. */
  shortcut?: (line: Buffer) => JsonObject | null;
}

/** Turns a file's bytes into records, a chunk at a time. */
export class RecordParser {
  private readonly options: RecordOptions;
  private readonly assembler: Assembler = new Assembler();
  private unfinished: Buffer[] = [];
  private unfinishedLength: number = 0;
  private line: number = 0;
  private lineOfBadBytes: number = 0;

  constructor(options: RecordOptions) {
    this.options = options;
  }

  get isDone(): boolean {
    return this.line >= (this.options.lastLine ?? Number.POSITIVE_INFINITY) && this.assembler.isIdle;
  }

  /** Splits on the newline byte alone: transcripts hold raw U+2028, which `readline` would split on. */
  *take(chunk: Buffer): Generator<Entry | Malformed> {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const piece = chunk.subarray(start, end);
      yield* this.recordsIn(this.unfinishedLength === 0 ? piece : Buffer.concat([...this.unfinished.splice(0), piece]));
      if (this.isDone) return;
      this.unfinishedLength = 0;
      start = end + 1;
    }
    this.unfinishedLength += chunk.length - start;
    if (this.unfinishedLength > LARGEST_RECORD) throw tooLarge(this.line + 1);
    if (start < chunk.length) this.unfinished.push(Buffer.from(chunk.subarray(start)));
  }

  /** What is left once the file has ended. */
  end(): (Entry | Malformed)[] {
    return [...this.recordsIn(Buffer.concat(this.unfinished)), ...this.assembler.abandon()];
  }

  /** What `end` would give, for a file that may yet grow. Null in the middle of a record of several lines. */
  endSoFar(): (Entry | Malformed)[] | null {
    if (!this.assembler.isIdle) return null;
    const copy = new RecordParser(this.options);
    copy.line = this.line;
    copy.unfinished = this.unfinished;
    return copy.end();
  }

  private recordsIn(bytes: Buffer): (Entry | Malformed)[] {
    const line = ++this.line;
    const isPlain = this.assembler.isIdle && bytes[0] === OPENING_BRACE && bytes.length < LONGEST_UNCHECKED_LINE;
    const quick = isPlain && this.options.shortcut?.(bytes);
    if (quick) return [{ line, record: quick }];
    const text = bytes.toString();
    if (text.includes('\ufffd') && !isUtf8(bytes)) this.lineOfBadBytes = line;
    const record = isPlain ? parseJson(text) : undefined;
    const entries = isObject(record) ? [{ line, record }] : [...this.assembler.take(text, line)];
    // A line that was cut inside a character is merely malformed. A whole record with such bytes is in another encoding.
    if (entries.some((entry) => entry.record !== null && entry.line <= this.lineOfBadBytes))
      throw new UserError(`line ${this.lineOfBadBytes} is not UTF-8 text; save the file as UTF-8`);
    return entries;
  }
}
