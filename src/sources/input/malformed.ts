/** A line that gave no record, or the first line of a record that could not be read. */
export interface MalformedLine {
  line: number;
  record: null;
  text: string;
  isUtf8: boolean;
  /** False for what reads as a program's plain output. */
  looksLikeRecord: boolean;
}

/** An object's start, a key with its value, or an object's end. A NUL stands where UTF-16 or a crash hides them. */
const RECORD_FRAGMENT = /^\{|"\w+":\s*(?:["{[\d-]|true|false|null)|(?:^|\S)\},?$|\0/;

export function malformedAt(line: number, text: string, isUtf8: boolean = true): MalformedLine {
  return { line, record: null, text, isUtf8, looksLikeRecord: RECORD_FRAGMENT.test(text.trim()) };
}
