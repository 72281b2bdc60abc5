import { isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { decodeUtf8 } from '../text-file.ts';

const [QUOTE_BYTE, BACKSLASH_BYTE, OPENING_BRACE_BYTE, CLOSING_BRACE_BYTE] = Buffer.from('"\\{}');
/** On a shorter line, the search costs more than it saves. */
const MIN_LINE_BYTES_TO_SKIP_KEY = 1500;

/** A key whose value is large and rarely needed. */
export interface UnusedKey {
  name: string;
  /** The value is still parsed if it contains this text. */
  unless: string;
}

/** The index just after the object that opens at `start`; -1 if the line ends first. */
function endOfObject(bytes: Buffer, start: number): number {
  let depth = 0;
  for (let at = start; at < bytes.length; at++) {
    const byte = bytes[at];
    if (byte === QUOTE_BYTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE_BYTE; at++) if (bytes[at] === BACKSLASH_BYTE) at++;
    } else if (byte === OPENING_BRACE_BYTE) depth++;
    else if (byte === CLOSING_BRACE_BYTE && --depth === 0) return at + 1;
  }
  return -1;
}

/** Returns a line parser that skips the key's value without decoding it. Null from it means "parse the whole line". */
export function createKeySkippingParser({ name, unless }: UnusedKey): (line: Buffer) => JsonObject | null {
  const key = Buffer.from(`"${name}":{`);
  const needed = Buffer.from(unless);
  return (line) => {
    const found = line.length < MIN_LINE_BYTES_TO_SKIP_KEY ? -1 : line.indexOf(key);
    if (found < 0) return null;
    const start = found + key.length - 1;
    const end = endOfObject(line, start);
    if (end < 0 || line.subarray(start, end).includes(needed)) return null;
    const record = parseJson(`${decodeUtf8(line.subarray(0, start))}0${decodeUtf8(line.subarray(end))}`);
    // The key may have belonged to a nested object.
    return isObject(record) && record[name] === 0 ? record : null;
  };
}
