import { closeSync, openSync, readSync } from 'node:fs';
import { asString, isObject, type JsonObject, parseJson } from '../base/json.ts';

export interface LogRecord {
  line: number;
  /** Null for a line that is malformed or half-written. */
  value: JsonObject | null;
}

// Reads start small, because telling a file's format takes only its first lines.
const FIRST_CHUNK_BYTES = 1 << 13;
const LARGEST_CHUNK_BYTES = 1 << 19;
const LINES_TO_FIND_FIELD = 200;
const NEWLINE = 0x0a;
const decoder = new TextDecoder();
/** Fresh memory for every file costs more than reading it. */
const spareBuffers: Buffer[] = [];

/** Splits on the newline byte alone: transcripts hold raw U+2028, which `readline` would split on. */
function* readLines(path: string): Generator<string> {
  const file = openSync(path, 'r');
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(LARGEST_CHUNK_BYTES);
  try {
    let unfinished: Buffer[] = [];
    for (let size = FIRST_CHUNK_BYTES; ; size = Math.min(8 * size, buffer.length)) {
      const chunk = buffer.subarray(0, readSync(file, buffer, 0, size, null));
      if (chunk.length === 0) break;
      let start = 0;
      for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
        const piece = chunk.subarray(start, end);
        yield decoder.decode(unfinished.length === 0 ? piece : Buffer.concat([...unfinished, piece]));
        unfinished = [];
        start = end + 1;
      }
      unfinished.push(Buffer.from(chunk.subarray(start)));
    }
    yield decoder.decode(Buffer.concat(unfinished));
  } finally {
    spareBuffers.push(buffer);
    closeSync(file);
  }
}

/** Cuts a line after each top-level object, for writers that left out a newline. */
function splitObjects(text: string): string[] {
  const pieces: string[] = [];
  let start = 0;
  let depth = 0;
  let inString = false;
  for (let at = 0; at < text.length; at++) {
    const character = text[at];
    if (inString && character === '\\') at++;
    else if (character === '"') inString = !inString;
    else if (!inString && character === '{') depth++;
    else if (!inString && character === '}' && --depth === 0) {
      pieces.push(text.slice(start, at + 1));
      start = at + 1;
    }
  }
  return [...pieces, text.slice(start)].filter((piece) => piece.trim() !== '');
}

export function* readRecords(path: string): Generator<LogRecord> {
  let line = 0;
  for (const text of readLines(path)) {
    line++;
    const whole = parseJson(text);
    if (isObject(whole)) {
      yield { line, value: whole };
      continue;
    }
    const values = splitObjects(text).map(parseJson);
    for (const value of values.filter(isObject)) yield { line, value };
    if (!values.every(isObject)) yield { line, value: null };
  }
}

/** The first record that passes the test, looking no further than `lastLine`. */
export function findRecord(path: string, lastLine: number, test: (record: JsonObject) => boolean): JsonObject | null {
  for (const { line, value } of readRecords(path)) {
    if (line > lastLine) break;
    if (value && test(value)) return value;
  }
  return null;
}

/** The first value of a field that a log repeats on most of its records. */
export function firstValueOf(field: string, path: string): string | null {
  return asString(findRecord(path, LINES_TO_FIND_FIELD, (record) => asString(record[field]) !== null)?.[field]);
}

export function readStart(path: string, bytes: number): string {
  const file = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(bytes);
    return decoder.decode(buffer.subarray(0, readSync(file, buffer)));
  } finally {
    closeSync(file);
  }
}
