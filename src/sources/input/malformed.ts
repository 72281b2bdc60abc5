/** A line that is not a record, or the first line of a record that could not be read. */
export interface MalformedLine {
  line: number;
  record: null;
  text: string;
  isUtf8: boolean;
  /** False if the line looks like a program's plain output. */
  looksLikeRecord: boolean;
}

/** An object's start or end, or a key and value. A NUL matches too, because UTF-16 or a crash can hide the others. */
const JSON_FRAGMENT_REGEX = /^\{|"\w+":\s*(?:["{[\d-]|true|false|null)|(?:^|\S)\},?$|\0/;

export function createMalformedLine(line: number, text: string, isUtf8: boolean = true): MalformedLine {
  return { line, record: null, text, isUtf8, looksLikeRecord: JSON_FRAGMENT_REGEX.test(text.trim()) };
}
