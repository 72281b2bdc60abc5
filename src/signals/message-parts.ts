import { truncateMiddle } from '../base/excerpt.ts';
import { wordsOf } from '../embedding/ngrams.ts';

/**
 * A message split into typed and pasted text. "Error" in a pasted log means much less than "error" typed by the user.
 */
export interface MessageParts {
  /** What the user typed, with a placeholder word for each link, path and identifier. */
  text: string;
  sentences: string[][];
  /** Logs, code and data. */
  pasted: string;
}

const MAX_MESSAGE_LENGTH = 3000;
const MAX_TOKEN_LENGTH = 80;
const MAX_WORDS = 120;
const SHORT_LINE = 100;
const MAX_SYMBOL_SHARE = 0.16;

const FENCE = /^\s*(?:```|""")/;
const INDENTED = /^(?: {3}|\t)/;
const OUTPUT_LINE =
  /^\s*(?:at |File "|Traceback|\w*(?:Error|Exception|Warning)\b.*:|npm (?:ERR|WARN)|error(?:\[|:| TS)|warning:|fatal:|panic:|FAIL|ERROR|[>$] )/;
const NOT_A_SYMBOL = /[^{}[\]<>=|\\/_;:$#*+~^()\d│─❯✓✗]+/g;
/** The typed words before a paste that starts mid-line, as in "it fails with this: TypeError…". */
const LEADING_PROSE = /^\s*(?:\p{L}+[',’.!? ，。]+){2,}\p{L}*/u;
const TOKEN = /`[^`]*`|https?:\/\/\S+|[@\w./\\~-]{3,}/g;
const CODE_TOKEN = /^[`@]|[/\\]|\w[._][A-Za-z]|^[a-z]+[A-Z]/;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/;

export function isPasted(line: string): boolean {
  const symbols = line.replace(NOT_A_SYMBOL, '').length;
  return symbols > 1 + MAX_SYMBOL_SHARE * line.length || INDENTED.test(line) || OUTPUT_LINE.test(line);
}

function withPlaceholders(line: string): string {
  return line.replace(TOKEN, (token) => {
    if (/^https?:/.test(token)) return ' xlink ';
    const fullStop = token.endsWith('.') ? '. ' : ' ';
    return token.length > MAX_TOKEN_LENGTH || CODE_TOKEN.test(token) ? ` xcode${fullStop}` : token;
  });
}

export function splitMessage(message: string): MessageParts {
  const lines = truncateMiddle(message.trim(), MAX_MESSAGE_LENGTH).split(/\r?\n/);
  const typed: string[] = [];
  const pasted: string[] = [];
  let isFenced = false;
  for (const line of lines) {
    // A fence that opens and closes on the same line does not start a block.
    if (FENCE.test(line) && line.split(/```|"""/).length === 2) isFenced = !isFenced;
    else if (!isFenced && !isPasted(line.replace(/https?:\/\/\S+/g, 'link'))) typed.push(withPlaceholders(line));
    else {
      pasted.push(line);
      if (lines.length === 1 && line.length < SHORT_LINE) typed.push(withPlaceholders(line));
      else if (!isFenced && !INDENTED.test(line)) typed.push(LEADING_PROSE.exec(line)?.[0] ?? '');
    }
  }
  const text = typed.join('\n');
  const sentences: string[][] = [];
  let wordsLeft = MAX_WORDS;
  for (const sentence of text.split(SENTENCE_END)) {
    if (wordsLeft === 0) break;
    const words = wordsOf(sentence).slice(0, wordsLeft);
    if (words.length > 0) sentences.push(words);
    wordsLeft -= words.length;
  }
  return { text, sentences, pasted: pasted.join('\n') };
}
