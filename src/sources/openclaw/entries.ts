import { basename, join } from 'node:path';
import { errorMessageOf, UserError } from '../../base/errors.ts';
import { asObject, asText, type JsonObject } from '../../base/json.ts';
import { DamagedCompressionError, decompressBytes, detectCompression } from '../input/bytes.ts';
import { checkDecompressedSize } from '../input/limits.ts';
import { createMalformedLine, type MalformedLine } from '../input/malformed.ts';
import { RecordParser } from '../input/record-parser.ts';
import type { ParsedRecord } from '../input/records.ts';
import { type Database, listColumns, listTables, parseJsonColumn } from '../input/sqlite.ts';
import { readFileBytes } from '../text-file.ts';
import { sessionsFolderOf } from './folders.ts';

/** Where one session's entries are. It can have been archived, and then continued. */
export interface StoredEntries {
  /** JSON lines, which may be compressed. */
  archives: Buffer[];
  /** Null in `blob` means that the archive is a file. */
  coldArchives: { name: string; blob: Buffer | null }[];
  /** One entry each, which may be compressed. */
  rows: (Buffer | null)[];
}

/** Null stands for an entry that is damaged. */
type Entry = JsonObject | null;

/** The SQL for an entry's bytes. Newer versions compress some entries into another column. */
export function entryColumnOf(database: Database): string {
  return listColumns(database, 'transcript_events').includes('event_zstd')
    ? 'coalesce(event_json, event_zstd)'
    : 'event_json';
}

export function loadStoredEntries(database: Database, id: string): StoredEntries {
  const tables = listTables(database);
  const select = <Row>(table: string, columns: string, order: string): Row[] =>
    tables.includes(table)
      ? database
          .prepare<[string], Row>(`SELECT ${columns} FROM ${table} WHERE session_id = ? ORDER BY ${order}`)
          .all(id)
      : [];
  const blobs = (table: string, column: string, order: string): Buffer[] =>
    select<{ blob: Buffer }>(table, `CAST(${column} AS BLOB) AS blob`, order).map(({ blob }) => blob);
  return {
    archives: blobs('session_transcript_archives', "coalesce(archive_blob, '')", 'created_at'),
    coldArchives: select('session_transcript_cold_archives', 'archive_name AS name, archive_blob AS blob', 'name'),
    rows: blobs('transcript_events', entryColumnOf(database), 'seq'),
  };
}

function* parseArchive(bytes: Buffer): Generator<Entry> {
  const parser = new RecordParser({});
  try {
    for (const chunk of decompressBytes(bytes)) for (const { record } of parser.feed(chunk)) yield record;
    for (const { record } of parser.end()) yield record;
  } catch (error) {
    if (!(error instanceof DamagedCompressionError)) throw error;
    yield null;
  }
}

function readColdFile(path: string, name: string): Buffer {
  const file = join(sessionsFolderOf(path), 'cold', basename(name));
  try {
    return readFileBytes(file);
  } catch (error) {
    throw new UserError(`cannot read the archived session in ${file}: ${errorMessageOf(error)}`, { cause: error });
  }
}

/** A cold archive is a dump of the session's rows in several tables. */
function* parseColdArchive(bytes: Buffer): Generator<Entry> {
  for (const record of parseArchive(bytes)) {
    if (record === null || !('kind' in record)) yield record;
    else if (record.kind === 'event') yield parseJsonColumn(Buffer.from(asText(asObject(record.row).event_json)), 1);
  }
}

/** The size limits apply to the session's rows together, as they do to the lines of a compressed file. */
function* parseRows(rows: StoredEntries['rows']): Generator<Entry> {
  let [bytesIn, bytesOut] = [0, 0];
  for (const [at, row] of rows.entries()) {
    let json = row;
    try {
      if (row && detectCompression(row)) json = Buffer.concat([...decompressBytes(row)]);
    } catch (error) {
      if (!(error instanceof DamagedCompressionError)) throw error;
      json = null;
    }
    bytesIn += row?.length ?? 0;
    bytesOut += json?.length ?? 0;
    checkDecompressedSize(bytesOut, bytesIn);
    yield parseJsonColumn(json, at + 1);
  }
}

/** Rewrites OpenClaw's own ways to move in the tree of entries as pi would write them. */
function toPiEntry(entry: JsonObject, continuesEarlierEntries: boolean): JsonObject {
  if (entry.type === 'leaf') return { ...entry, type: 'label', parentId: entry.targetId };
  // A reset clears the model's context and undoes nothing. An entry with no `parentId` follows the one before it.
  const isNewRoot = entry.parentId === null && (entry.type === 'reset' || continuesEarlierEntries);
  return isNewRoot ? { ...entry, parentId: undefined } : entry;
}

/** Yields a session's entries in pi's format, each once. A database has no lines, so the entry's number is used. */
export function* readEntries(path: string, stored: StoredEntries[]): Generator<ParsedRecord | MalformedLine> {
  const pieces = stored.flatMap(({ archives, coldArchives, rows }) => [
    ...archives.map(parseArchive),
    ...coldArchives.map(({ name, blob }) => parseColdArchive(blob ?? readColdFile(path, name))),
    parseRows(rows),
  ]);
  const inEarlierPieces = new Set<string>();
  let line = 0;
  for (const piece of pieces) {
    const keys: string[] = [];
    let isCopy = false;
    for (const entry of piece) {
      if (entry === null) {
        yield { ...createMalformedLine(++line, ''), looksLikeRecord: true };
        continue;
      }
      const key = entry.type === 'session' ? 'header' : `${asText(entry.id)} ${asText(entry.timestamp)}`;
      isCopy ||= key !== 'header' && inEarlierPieces.has(key);
      if (inEarlierPieces.has(key)) continue;
      keys.push(key);
      yield { line: ++line, record: toPiEntry(entry, inEarlierPieces.size > 0 && !isCopy) };
    }
    for (const key of keys) inEarlierPieces.add(key);
  }
}
