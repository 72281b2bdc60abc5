import { closeSync, fstatSync, type Stats } from 'node:fs';
import type { Entry } from './assembler.ts';
import { openRegularFile, packingOf, readRange } from './bytes.ts';
import type { Malformed } from './malformed.ts';
import { type RecordOptions, RecordParser } from './record-parser.ts';
import { readRecords } from './records.ts';

const CHUNK_BYTES = 1 << 19;
/** Longer than a record's closing fields, which are the same on every line. */
const LANDMARK_BYTES = 2048;

/** All that was read of one file, up to its last rewrite. */
interface Reading {
  parser: RecordParser;
  entries: (Entry | Malformed)[];
  stats: Stats;
  offset: number;
  landmarks: Buffer;
}

/** The bytes at both ends of a file's first `length`. */
function landmarksOf(file: number, length: number): Buffer {
  const size = Math.min(length, LANDMARK_BYTES);
  return Buffer.concat([readRange(file, 0, size), readRange(file, length - size, size)]);
}

function hasOnlyGrown(file: number, now: Stats, { stats, offset, landmarks }: Reading): boolean {
  if (now.ino !== stats.ino || now.size < offset) return false;
  return now.size === stats.size ? now.mtimeMs === stats.mtimeMs : landmarksOf(file, offset).equals(landmarks);
}

/** Gives what `readRecords` would, again and again, but reads only what was appended since the last time. */
export class GrowingFile {
  private readonly path: string;
  private reading: Reading | null = null;

  constructor(path: string) {
    this.path = path;
  }

  records(options: RecordOptions): Iterable<Entry | Malformed> {
    const file = openRegularFile(this.path);
    try {
      const stats = fstatSync(file);
      const earlier = this.reading && hasOnlyGrown(file, stats, this.reading) ? this.reading : null;
      // A read that fails halfway leaves nothing to go on from.
      this.reading = null;
      if (!earlier && packingOf(landmarksOf(file, stats.size))) return readRecords(this.path, options);
      const { parser, entries } = earlier ?? { parser: new RecordParser(options), entries: [] as Reading['entries'] };
      let offset = earlier?.offset ?? 0;
      while (offset < stats.size) {
        const chunk = readRange(file, offset, Math.min(CHUNK_BYTES, stats.size - offset));
        if (chunk.length === 0) break;
        for (const entry of parser.take(chunk)) entries.push(entry);
        offset += chunk.length;
      }
      const landmarks = earlier?.offset === offset ? earlier.landmarks : landmarksOf(file, offset);
      this.reading = { parser, entries, stats, offset, landmarks };
      const last = parser.endSoFar();
      return last ? entries.concat(last) : readRecords(this.path, options);
    } finally {
      closeSync(file);
    }
  }
}
