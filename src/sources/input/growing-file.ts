import { closeSync, fstatSync, type Stats } from 'node:fs';
import type { ParsedRecord } from './assembler.ts';
import { detectCompression, openRegularFile, readRange } from './bytes.ts';
import type { MalformedLine } from './malformed.ts';
import { RecordParser, type RecordParserOptions } from './record-parser.ts';
import { readRecords } from './records.ts';

const CHUNK_BYTES = 1 << 19;
/** Must be longer than a record's closing fields, which are the same on every line. */
const FINGERPRINT_BYTES = 2048;

/** What has been read from the file since it was last rewritten. */
interface ReadState {
  parser: RecordParser;
  entries: (ParsedRecord | MalformedLine)[];
  stats: Stats;
  offset: number;
  fingerprint: Buffer;
}

/** The start and the end of the file's first `length` bytes. */
function fingerprintOf(file: number, length: number): Buffer {
  const size = Math.min(length, FINGERPRINT_BYTES);
  return Buffer.concat([readRange(file, 0, size), readRange(file, length - size, size)]);
}

function hasOnlyGrown(file: number, now: Stats, { stats, offset, fingerprint }: ReadState): boolean {
  if (now.ino !== stats.ino || now.size < offset) return false;
  return now.size === stats.size ? now.mtimeMs === stats.mtimeMs : fingerprintOf(file, offset).equals(fingerprint);
}

/** Returns the same as `readRecords` on every call, but reads only what was appended since the previous call. */
export class GrowingFileReader {
  private readonly path: string;
  private state: ReadState | null = null;

  constructor(path: string) {
    this.path = path;
  }

  records(options: RecordParserOptions): Iterable<ParsedRecord | MalformedLine> {
    const file = openRegularFile(this.path);
    try {
      const stats = fstatSync(file);
      const earlier = this.state && hasOnlyGrown(file, stats, this.state) ? this.state : null;
      // Clear the state first, so that a read that fails halfway is not resumed.
      this.state = null;
      if (!earlier && detectCompression(fingerprintOf(file, stats.size))) return readRecords(this.path, options);
      const { parser, entries } = earlier ?? { parser: new RecordParser(options), entries: [] as ReadState['entries'] };
      let offset = earlier?.offset ?? 0;
      while (offset < stats.size) {
        const chunk = readRange(file, offset, Math.min(CHUNK_BYTES, stats.size - offset));
        if (chunk.length === 0) break;
        for (const entry of parser.feed(chunk)) entries.push(entry);
        offset += chunk.length;
      }
      const fingerprint = earlier?.offset === offset ? earlier.fingerprint : fingerprintOf(file, offset);
      this.state = { parser, entries, stats, offset, fingerprint };
      const last = parser.peekEnd();
      return last ? entries.concat(last) : readRecords(this.path, options);
    } finally {
      closeSync(file);
    }
  }
}
