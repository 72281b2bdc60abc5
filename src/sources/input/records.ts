import { asNonEmptyString, asObjects, type JsonObject } from '../../base/json.ts';
import type { ParsedRecord } from './assembler.ts';
import { readChunks } from './bytes.ts';
import type { MalformedLine } from './malformed.ts';
import { RecordParser, type RecordParserOptions } from './record-parser.ts';

export type { ParsedRecord, RecordParserOptions };

const MAX_RECORDS_TO_SEARCH = 200;

export type RecordSource = (path: string, options: RecordParserOptions) => Iterable<ParsedRecord | MalformedLine>;

/** The JSON objects of a file, however they are laid out. */
export function* readRecords(path: string, options: RecordParserOptions = {}): Generator<ParsedRecord | MalformedLine> {
  const parser = new RecordParser(options);
  for (const chunk of readChunks(path)) yield* parser.feed(chunk);
  yield* parser.end();
}

/** The objects in one of a record's lists, each with its own line. */
export function nestedRecordsOf({ line, record, itemLines }: ParsedRecord, key: string): ParsedRecord[] {
  const lines = itemLines?.get(key);
  return asObjects(record[key]).map((item, at) => ({ line: lines?.[at] ?? line, record: item }));
}

/** The first non-null value that `pick` returns for the records at the start of a log. */
export function findInFirstRecords<Value>(path: string, pick: (record: JsonObject) => Value | null): Value | null {
  let records = 0;
  for (const { record } of readRecords(path)) {
    if (record === null) continue;
    const value = pick(record);
    if (value !== null || ++records === MAX_RECORDS_TO_SEARCH) return value;
  }
  return null;
}

/** The first value of a field that a log repeats on most of its records. */
export function readFirstFieldValue(field: string, path: string): string | null {
  return findInFirstRecords(path, (record) => asNonEmptyString(record[field]));
}
