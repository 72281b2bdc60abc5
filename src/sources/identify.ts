import { asObject, parseJson } from '../base/json.ts';
import type { Format } from './format.ts';
import { readFileStartText } from './input/bytes.ts';
import type { MalformedLine } from './input/malformed.ts';
import { readRecords } from './input/records.ts';
import { describeUnknownLayout, listTables, SQLITE_HEADER, withAgentDatabase } from './input/sqlite.ts';
import { FORMATS } from './registry.ts';

export type FileIdentity =
  | { kind: 'transcript'; format: Format }
  | { kind: 'metrics' }
  /** `damaged` is true for a file that was probably meant to be a log, and false for an unrelated file. */
  | { kind: 'other'; cause: string; damaged: boolean; isEmptyLog?: boolean };

const MAX_RECORDS_TO_SEARCH = 500;
const MAX_RECORDS_AFTER_FALLBACK = 40;
const MAX_OUTPUT_LINES_TO_SEARCH = 1_000_000;
/** Lower, because every binary file with no extension is searched this far. */
const MAX_DAMAGED_LINES_TO_SEARCH = 5000;
const NOT_UTF8_MESSAGE = 'not UTF-8: a binary file, or text in an encoding such as UTF-16; save a transcript as UTF-8';
const JSON_LINES_EXTENSION_REGEX = /\.(?:jsonl|ndjson)(?:\.gz|\.zst)?$/;
/** A CI job's log can start with other output. Source code or docs that quote a transcript must not match. */
const POSSIBLE_LOG_PATH_REGEX = /(?:^|[\\/])[^.]+$|\.(?:jsonl?|ndjson|log|out|txt)(?:\.gz|\.zst)?$/;
const TRANSCRIPT_MARKER_REGEXES = [
  /"(?:role|type)":\s*"(?:user|assistant)"/,
  ...FORMATS.flatMap(({ markerRegex }) => markerRegex ?? []),
];

function unrecognisedFile(cause: string, damaged: boolean): FileIdentity {
  return { kind: 'other', cause, damaged };
}

/** Whether an unreadable line came from a transcript, rather than from an application log that quotes one. */
function isTranscriptLine({ text }: MalformedLine): boolean {
  const ascii = text.replace(/[^ -~]+/g, '');
  if (!TRANSCRIPT_MARKER_REGEXES.some((marker) => marker.test(ascii))) return false;
  if (/^ *(?:\[ *)?[{"]/.test(ascii)) return true;
  // A CI service may have put a timestamp before every line.
  const record = asObject(parseJson(ascii.slice(ascii.indexOf('{'))));
  return FORMATS.some((format) => !format.isFallback && format.recognises(record));
}

interface FormatSearchResult {
  /** Null if no record belongs to a transcript or a metrics file. */
  identity: FileIdentity | null;
  records: number;
  isUtf8: boolean;
  /** The first transcript line that could not be read. */
  damagedLine: MalformedLine | null;
}

function searchRecordsForFormat(path: string): FormatSearchResult {
  const search: FormatSearchResult = { identity: null, records: 0, isUtf8: true, damagedLine: null };
  let [sinceFallback, outputLines, damagedLines] = [0, 0, 0];
  for (const entry of readRecords(path)) {
    const { record } = entry;
    if (record === null) {
      search.isUtf8 &&= entry.isUtf8;
      if (entry.looksLikeRecord && !search.damagedLine && isTranscriptLine(entry)) search.damagedLine = entry;
      if (entry.looksLikeRecord || !entry.isUtf8) damagedLines++;
      else outputLines++;
      if (damagedLines === MAX_DAMAGED_LINES_TO_SEARCH || outputLines === MAX_OUTPUT_LINES_TO_SEARCH) break;
      continue;
    }
    if (typeof record.schema_version === 'number' && 'task_metrics' in record)
      return { ...search, identity: { kind: 'metrics' } };
    const format = FORMATS.find((candidate) => candidate.recognises(record));
    if (format) search.identity = { kind: 'transcript', format };
    if (format && !format.isFallback) break;
    if (
      ++search.records === MAX_RECORDS_TO_SEARCH ||
      (search.identity && ++sinceFallback === MAX_RECORDS_AFTER_FALLBACK)
    )
      break;
  }
  return search;
}

/** An agent's database can have any name, and its tables may so far be only in its write-ahead log. */
function identifyDatabase(path: string): FileIdentity {
  const tables = withAgentDatabase('SQLite', path, listTables);
  const format = FORMATS.find((candidate) => candidate.recognisesTables?.(tables));
  if (format) return { kind: 'transcript', format };
  return unrecognisedFile(describeUnknownLayout('SQLite', path, "no agent's tables"), false);
}

/** Identifies a file by its content. The name only decides how far to search and whether to report a problem. */
export function identifyFile(path: string, isNamed: boolean): FileIdentity {
  const start = readFileStartText(path).trimStart();
  if (/^\{\s*"schema_version":\s*\d+,\s*"session_id"/.test(start)) return { kind: 'metrics' };
  const format = FORMATS.find((candidate) => candidate.recognisesFile?.(start, path));
  if (format) return { kind: 'transcript', format };
  if (isNamed && start.startsWith(SQLITE_HEADER)) return identifyDatabase(path);

  const looksLikeJson = /^(?:\[\s*)?\{/.test(start);
  if (!looksLikeJson && !isNamed && !POSSIBLE_LOG_PATH_REGEX.test(path)) return unrecognisedFile('not a log', false);
  const { identity, records, isUtf8, damagedLine } = searchRecordsForFormat(path);
  if (identity) return identity;
  if (damagedLine)
    return unrecognisedFile(
      damagedLine.isUtf8 ? `not JSON in UTF-8: line ${damagedLine.line} is damaged or cut short` : NOT_UTF8_MESSAGE,
      true,
    );
  if (records > 0) return unrecognisedFile('JSON of another kind, not a transcript in a format that obs reads', false);
  const isLines = JSON_LINES_EXTENSION_REGEX.test(path);
  const isDocument = looksLikeJson && /"(?:messages|steps|items)":/.test(start);
  if (!isUtf8) return unrecognisedFile(NOT_UTF8_MESSAGE, isLines || isDocument || path.endsWith('.json'));
  if (start === '') return { kind: 'other', cause: 'the file is empty', damaged: false, isEmptyLog: isLines };
  if (!looksLikeJson)
    return unrecognisedFile('not JSON in UTF-8: no line is a JSON object, so it is not a transcript', isLines);
  return unrecognisedFile('not JSON in UTF-8: it is damaged or cut short', isLines || isDocument);
}
