import { isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { decodeUtf8 } from '../text-file.ts';
import { type ParsedRecord, RecordAssembler } from './assembler.ts';
import { checkSkippedLines, MAX_RECORD_BYTES, recordTooLargeError } from './limits.ts';
import { createMalformedLine, type MalformedLine } from './malformed.ts';

export const NEWLINE_BYTE = 0x0a;
const [OPENING_BRACE_BYTE, SPACE_BYTE, TAB_BYTE, CARRIAGE_RETURN_BYTE] = Buffer.from('{ \t\r');
/** A longer line has its nesting depth checked before parsing, because parsing uses memory for every level. */
const MAX_UNCHECKED_LINE_BYTES = 1 << 22;

export interface RecordParserOptions {
  /** A faster parser for some lines, which returns null for the rest. Like `decodeUtf8`, it throws on invalid UTF-8. */
  shortcut?: (line: Buffer) => JsonObject | null;
}

/** Turns a file's bytes into records, a chunk at a time. */
export class RecordParser {
  private readonly options: RecordParserOptions;
  private readonly assembler: RecordAssembler = new RecordAssembler();
  private unfinished: Buffer[] = [];
  private unfinishedLength: number = 0;
  private line: number = 0;
  private skippedLines: number = 0;
  private damagedLines: number = 0;

  constructor(options: RecordParserOptions) {
    this.options = options;
  }

  /** Splits only on the newline byte, because transcripts contain raw U+2028, which `readline` would split on. */
  *feed(chunk: Buffer): Generator<ParsedRecord | MalformedLine> {
    let start = this.unfinishedLength === 0 ? this.skipBlankLines(chunk, 0) : 0;
    for (let end = chunk.indexOf(NEWLINE_BYTE, start); end >= 0; end = chunk.indexOf(NEWLINE_BYTE, start)) {
      const piece = chunk.subarray(start, end);
      const bytes = this.unfinishedLength === 0 ? piece : Buffer.concat([...this.unfinished.splice(0), piece]);
      for (const entry of this.parseLine(bytes)) {
        if (entry.record === null) this.countMalformedLine(entry);
        yield entry;
      }
      this.unfinishedLength = 0;
      start = this.skipBlankLines(chunk, end + 1);
    }
    this.unfinishedLength += chunk.length - start;
    if (this.unfinishedLength > MAX_RECORD_BYTES) throw recordTooLargeError(this.line + 1);
    if (start < chunk.length) this.unfinished.push(Buffer.from(chunk.subarray(start)));
  }

  /** Flushes the remaining input at the end of the file. */
  end(): (ParsedRecord | MalformedLine)[] {
    return [...this.parseLine(Buffer.concat(this.unfinished)), ...this.assembler.abandonOpenRecord()];
  }

  /** Returns what `end` would, without changing the parser's state. Null in the middle of a multi-line record. */
  peekEnd(): (ParsedRecord | MalformedLine)[] | null {
    if (!this.assembler.isIdle) return null;
    const copy = new RecordParser(this.options);
    copy.line = this.line;
    copy.unfinished = this.unfinished;
    return copy.end();
  }

  /** Skips blank lines without decoding them, because a small compressed file can have millions of them. */
  private skipBlankLines(chunk: Buffer, from: number): number {
    let start = from;
    for (let at = from; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === NEWLINE_BYTE) {
        this.line++;
        start = at + 1;
      } else if (byte !== SPACE_BYTE && byte !== TAB_BYTE && byte !== CARRIAGE_RETURN_BYTE) break;
    }
    return start;
  }

  private countMalformedLine({ isUtf8, looksLikeRecord }: MalformedLine): void {
    if (looksLikeRecord || !isUtf8) this.damagedLines++;
    checkSkippedLines(++this.skippedLines, this.damagedLines);
  }

  private parseLine(bytes: Buffer): Iterable<ParsedRecord | MalformedLine> {
    const line = ++this.line;
    const isPlain = this.assembler.isIdle && bytes[0] === OPENING_BRACE_BYTE && bytes.length < MAX_UNCHECKED_LINE_BYTES;
    let text: string;
    try {
      const quick = isPlain && this.options.shortcut?.(bytes);
      if (quick) return [{ line, record: quick }];
      text = decodeUtf8(bytes);
    } catch {
      return this.assembler.skipUndecodableLine(createMalformedLine(line, bytes.toString(), false));
    }
    const record = isPlain ? parseJson(text) : undefined;
    if (isObject(record)) return [{ line, record }];
    // ASCII saved as UTF-16 decodes without an error, but valid JSON never contains a NUL.
    return text.includes('\0')
      ? this.assembler.skipUndecodableLine(createMalformedLine(line, text, false))
      : this.assembler.feed(text, line);
  }
}
