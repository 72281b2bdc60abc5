import { asObjects, asString, type JsonObject } from '../../base/json.ts';
import type { ParsedRecord } from './assembler.ts';
import { readChunks } from './bytes.ts';
import type { MalformedLine } from './malformed.ts';
import { type RecordOptions, RecordParser } from './record-parser.ts';

export type { ParsedRecord, RecordOptions };

const RECORDS_TO_FIND_FIELD = 200;

export type RecordSource = (path: string, options: RecordOptions) => Iterable<ParsedRecord | MalformedLine>;

/** The JSON objects of a file, however they are laid out. */
export function* readRecords(path: string, options: RecordOptions = {}): Generator<ParsedRecord | MalformedLine> {
  const parser = new RecordParser(options);
  for (const chunk of readChunks(path)) yield* parser.feed(chunk);
  yield* parser.end();
}

/** The objects in one of a record's lists, each with its own line. */
export function itemsOf({ line, record, itemLines }: ParsedRecord, key: string): ParsedRecord[] {
  const lines = itemLines?.get(key);
  return asObjects(record[key]).map((item, at) => ({ line: lines?.[at] ?? line, record: item }));
}

/** The first non-null value that `pick` returns for the records at the start of a log. */
export function findInStart<Value>(path: string, pick: (record: JsonObject) => Value | null): Value | null {
  let records = 0;
  for (const { record } of readRecords(path)) {
    if (record === null) continue;
    const value = pick(record);
    if (value !== null || ++records === RECORDS_TO_FIND_FIELD) return value;
  }
  return null;
}

/** The first value of a field that a log repeats on most of its records. */
export function firstValueOf(field: string, path: string): string | null {
  return findInStart(path, (record) => asString(record[field]));
}
