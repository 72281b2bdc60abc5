import { isObject, type JsonObject, parseJson } from '../../base/json.ts';
import { decodeText } from '../text-file.ts';

const [QUOTE, BACKSLASH, OPENING_BRACE, CLOSING_BRACE] = Buffer.from('"\\{}');
/** On a shorter line, the search costs more than it saves. */
const MIN_LINE_BYTES = 1500;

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
    if (byte === QUOTE) {
      for (at++; at < bytes.length && bytes[at] !== QUOTE; at++) if (bytes[at] === BACKSLASH) at++;
    } else if (byte === OPENING_BRACE) depth++;
    else if (byte === CLOSING_BRACE && --depth === 0) return at + 1;
  }
  return -1;
}

/** Returns a line parser that skips the key's value without decoding it. Null from it means "parse the whole line". */
export function parserSkippingKey({ name, unless }: UnusedKey): (line: Buffer) => JsonObject | null {
  const key = Buffer.from(`"${name}":{`);
  const needed = Buffer.from(unless);
  return (line) => {
    const found = line.length < MIN_LINE_BYTES ? -1 : line.indexOf(key);
    if (found < 0) return null;
    const start = found + key.length - 1;
    const end = endOfObject(line, start);
    if (end < 0 || line.subarray(start, end).includes(needed)) return null;
    const record = parseJson(`${decodeText(line.subarray(0, start))}0${decodeText(line.subarray(end))}`);
    // The key may have belonged to a nested object.
    return isObject(record) && record[name] === 0 ? record : null;
  };
}
