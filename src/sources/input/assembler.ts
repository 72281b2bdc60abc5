import { isObject, type JsonObject } from '../../base/json.ts';
import { endOfString, parsePythonJson } from './json-text.ts';
import { MAX_JSON_DEPTH, MAX_RECORD_BYTES, recordTooLargeError, tooDeepError } from './limits.ts';
import { createMalformedLine, type MalformedLine } from './malformed.ts';

export interface ParsedRecord {
  line: number;
  record: JsonObject;
  /** For a multi-line record: the line on which each object in its top-level lists starts. */
  itemLines?: Map<string, number[]>;
}

interface PartialRecord {
  line: number;
  indent: number;
  /** One for each non-blank line so far. */
  pieces: string[];
  /** Later lines that may be complete records themselves. */
  possibleRecords: [text: string, line: number][];
  length: number;
  depth: number;
  lastKey: string;
  /** Whether an object could come next. */
  awaitsValue: boolean;
  itemLines: Map<string, number[]>;
}

const QUOTE_OR_BRACKET_REGEX = /["{}[\]]/g;
/** The separators between objects when the file is one JSON array. */
const RECORD_SEPARATOR_REGEX = /[\s[\],]*/y;

function parseRecord(text: string, line: number): ParsedRecord | MalformedLine {
  const record = parsePythonJson(text);
  return isObject(record) ? { line, record } : createMalformedLine(line, text);
}

/** Finds JSON objects that are not one per line: pretty-printed, in an array, or with no newline between them. */
export class RecordAssembler {
  private open: PartialRecord | null = null;
  /** After a broken record, lines indented further than this are skipped as part of it. */
  private brokenIndent: number | null = null;

  get isIdle(): boolean {
    return this.open === null && this.brokenIndent === null;
  }

  *feed(text: string, line: number): Generator<ParsedRecord | MalformedLine> {
    const indent = text.search(/\S/);
    if (indent < 0) return;
    const startsObject = text[indent] === '{';
    if (this.open && startsObject && !this.open.awaitsValue) yield* this.abandonOpenRecord();
    if (this.brokenIndent !== null && !(startsObject && indent <= this.brokenIndent)) return;
    this.brokenIndent = null;

    for (let at = 0; at < text.length; ) {
      if (this.open === null) {
        RECORD_SEPARATOR_REGEX.lastIndex = at;
        RECORD_SEPARATOR_REGEX.test(text);
        at = RECORD_SEPARATOR_REGEX.lastIndex;
        if (at === text.length) return;
        if (text[at] !== '{') return yield createMalformedLine(line, text.slice(at));
      }
      this.open ??= {
        line,
        indent,
        pieces: [],
        possibleRecords: [],
        length: 0,
        depth: 0,
        lastKey: '',
        awaitsValue: false,
        itemLines: new Map(),
      };
      const { open } = this;
      const end = scanRecordLine(open, text, at, line);
      const piece = text.slice(at, end < 0 ? undefined : end);
      if (open.pieces.push(piece) > 1 && piece.startsWith('{')) open.possibleRecords.push([piece, line]);
      // JSON strings cannot contain a line break, so the record was truncated.
      if (end < 0) return yield* this.abandonOpenRecord();
      open.length += end - at;
      if (open.length > MAX_RECORD_BYTES) throw recordTooLargeError(open.line);
      at = end;
      if (open.depth > 0) open.awaitsValue = /[[,:]/.test(text.trimEnd().slice(-1));
      else {
        this.open = null;
        yield { ...parseRecord(open.pieces.join('\n'), open.line), itemLines: open.itemLines } as
          | ParsedRecord
          | MalformedLine;
      }
    }
  }

  /** Discards the unfinished record. Complete records that followed a half-written line are recovered. */
  *abandonOpenRecord(): Generator<ParsedRecord | MalformedLine> {
    const { open } = this;
    if (open === null) return;
    this.open = null;
    if (open.pieces[0]?.trim() === '{') this.brokenIndent = open.indent;
    yield createMalformedLine(open.line, open.pieces.join('\n'));
    for (const [text, line] of open.possibleRecords) yield parseRecord(text, line);
  }

  /** Handles a line that is not valid text. A pretty-printed record around it is dropped, and reported at that line. */
  skipUndecodableLine(bad: MalformedLine): (ParsedRecord | MalformedLine)[] {
    const flushed = [...this.abandonOpenRecord()];
    const [first, ...others] = flushed;
    if (first?.record !== null || this.brokenIndent === null) return [...flushed, bad];
    return [...others, { ...bad, text: `${first.text}\n${bad.text}`, looksLikeRecord: true }];
  }
}

/** Scans one line of a record. Returns where the record or the line ends, or -1 if the line ends inside a string. */
function scanRecordLine(open: PartialRecord, text: string, from: number, line: number): number {
  QUOTE_OR_BRACKET_REGEX.lastIndex = from;
  while (QUOTE_OR_BRACKET_REGEX.test(text)) {
    const at = QUOTE_OR_BRACKET_REGEX.lastIndex - 1;
    if (text[at] === '"') {
      const end = endOfString(text, at);
      if (end < 0) return -1;
      if (open.depth === 1) open.lastKey = text.slice(at + 1, end - 1);
      QUOTE_OR_BRACKET_REGEX.lastIndex = end;
    } else if (text[at] === '}' || text[at] === ']') {
      if (--open.depth === 0) return at + 1;
    } else {
      if (open.depth === 1) open.itemLines.set(open.lastKey, []);
      if (open.depth === 2 && text[at] === '{') open.itemLines.get(open.lastKey)?.push(line);
      if (++open.depth > MAX_JSON_DEPTH) throw tooDeepError();
    }
  }
  return text.length;
}
