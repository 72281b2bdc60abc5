import { isUtf8 } from 'node:buffer';
import { UserError } from '../../base/errors.ts';
import { asObjects, asString, isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { Assembler, type Entry, type Malformed } from './assembler.ts';
import { readChunks } from './bytes.ts';
import { LARGEST_RECORD, tooLarge } from './limits.ts';

export type { Entry };

const NEWLINE = 0x0a;
const OPENING_BRACE = 0x7b;
const LINES_TO_FIND_FIELD = 200;
/** A longer line has its nesting measured before it is parsed, since parsing takes memory for every level. */
const LONGEST_UNCHECKED_LINE = 1 << 22;

/** Splits on the newline byte alone: transcripts hold raw U+2028, which `readline` would split on. */
function* readLines(path: string): Generator<Buffer> {
  let unfinished: Buffer[] = [];
  let length = 0;
  let line = 1;
  for (const chunk of readChunks(path)) {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      const piece = chunk.subarray(start, end);
      yield length === 0 ? piece : Buffer.concat([...unfinished, piece]);
      if (length > 0) unfinished = [];
      length = 0;
      start = end + 1;
      line++;
    }
    length += chunk.length - start;
    if (length > LARGEST_RECORD) throw tooLarge(line);
    if (start < chunk.length) unfinished.push(Buffer.from(chunk.subarray(start)));
  }
  yield Buffer.concat(unfinished);
}

export interface RecordOptions {
  /** No record that starts after this line is read. */
  lastLine?: number;
  /** A quicker way to parse some lines, which gives null for the others. */
  shortcut?: (line: Buffer) => JsonObject | null;
}

/** The JSON objects of a file, however they are laid out. */
export function* readRecords(
  path: string,
  { lastLine = Number.POSITIVE_INFINITY, shortcut }: RecordOptions = {},
): Generator<Entry | Malformed> {
  const assembler = new Assembler();
  let line = 0;
  let lineOfBadBytes = 0;
  // A line that was cut inside a character is merely malformed. A whole record with such bytes is in another encoding.
  const checked = (entry: Entry | Malformed): Entry | Malformed => {
    if (entry.record === null || entry.line > lineOfBadBytes) return entry;
    throw new UserError(`line ${lineOfBadBytes} is not UTF-8 text; save the file as UTF-8`);
  };
  for (const bytes of readLines(path)) {
    if (++line > lastLine && assembler.isIdle) return;
    const isPlain = assembler.isIdle && bytes[0] === OPENING_BRACE && bytes.length < LONGEST_UNCHECKED_LINE;
    const quick = isPlain && shortcut?.(bytes);
    if (quick) {
      yield { line, record: quick };
      continue;
    }
    const text = bytes.toString();
    if (text.includes('\ufffd') && !isUtf8(bytes)) lineOfBadBytes = line;
    const record = isPlain ? parseJson(text) : undefined;
    if (isObject(record)) yield checked({ line, record });
    else for (const entry of assembler.take(text, line)) yield checked(entry);
  }
  yield* assembler.abandon();
}

/** The objects in one of a record's lists, each with its own line. */
export function itemsOf({ line, record, itemLines }: Entry, key: string): Entry[] {
  const lines = itemLines?.get(key);
  return asObjects(record[key]).map((item, at) => ({ line: lines?.[at] ?? line, record: item }));
}

/** The first thing that `pick` finds near the start of a log. */
export function findInStart<Value>(path: string, pick: (record: JsonObject) => Value | null): Value | null {
  for (const { record } of readRecords(path, { lastLine: LINES_TO_FIND_FIELD })) {
    const value = record && pick(record);
    if (value !== null) return value;
  }
  return null;
}

/** The first value of a field that a log repeats on most of its records. */
export function firstValueOf(field: string, path: string): string | null {
  return findInStart(path, (record) => asString(record[field]));
}
