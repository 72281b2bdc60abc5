import { bothEnds } from '../base/excerpt.ts';
import { wordsOf } from '../embedding/ngrams.ts';

/** A message taken apart. The "error" in a pasted log says much less than the one that a person types. */
export interface OwnWords {
  /** What the person wrote, with a stand-in word for each link, path and identifier. */
  text: string;
  sentences: string[][];
  /** Logs, code and data. */
  pasted: string;
}

const LONGEST_MESSAGE = 3000;
const LONGEST_TOKEN = 80;
const MOST_WORDS = 120;
const SHORT_LINE = 100;
const MOST_SYMBOLS_IN_PROSE = 0.16;

const FENCE = /^\s*(?:```|""")/;
const INDENTED = /^(?: {3}|\t)/;
const OUTPUT_LINE =
  /^\s*(?:at |File "|Traceback|\w*(?:Error|Exception|Warning)\b.*:|npm (?:ERR|WARN)|error(?:\[|:| TS)|warning:|fatal:|panic:|FAIL|ERROR|[>$] )/;
const NOT_A_SYMBOL = /[^{}[\]<>=|\\/_;:$#*+~^()\d│─❯✓✗]+/g;
/** As in "it fails with this: TypeError…", where the paste starts in mid-line. */
const LEADING_PROSE = /^\s*(?:\p{L}+[',’.!? ，。]+){2,}\p{L}*/u;
const TOKEN = /`[^`]*`|https?:\/\/\S+|[@\w./\\~-]{3,}/g;
const CODE_TOKEN = /^[`@]|[/\\]|\w[._][A-Za-z]|^[a-z]+[A-Z]/;
const SENTENCE_END = /(?<=[.!?])\s+|(?<=[。！？])|\n/;

export function isPasted(line: string): boolean {
  const symbols = line.replace(NOT_A_SYMBOL, '').length;
  return symbols > 1 + MOST_SYMBOLS_IN_PROSE * line.length || INDENTED.test(line) || OUTPUT_LINE.test(line);
}

function withStandIns(line: string): string {
  return line.replace(TOKEN, (token) => {
    if (/^https?:/.test(token)) return ' xlink ';
    const fullStop = token.endsWith('.') ? '. ' : ' ';
    return token.length > LONGEST_TOKEN || CODE_TOKEN.test(token) ? ` xcode${fullStop}` : token;
  });
}

export function ownWordsOf(message: string): OwnWords {
  const lines = bothEnds(message.trim(), LONGEST_MESSAGE).split(/\r?\n/);
  const own: string[] = [];
  const pasted: string[] = [];
  let isFenced = false;
  for (const line of lines) {
    // Code that is fenced within one line opens no block.
    if (FENCE.test(line) && line.split(/```|"""/).length === 2) isFenced = !isFenced;
    else if (!isFenced && !isPasted(line.replace(/https?:\/\/\S+/g, 'link'))) own.push(withStandIns(line));
    else {
      pasted.push(line);
      if (lines.length === 1 && line.length < SHORT_LINE) own.push(withStandIns(line));
      else if (!isFenced && !INDENTED.test(line)) own.push(LEADING_PROSE.exec(line)?.[0] ?? '');
    }
  }
  const text = own.join('\n');
  const sentences: string[][] = [];
  let room = MOST_WORDS;
  for (const sentence of text.split(SENTENCE_END)) {
    if (room === 0) break;
    const words = wordsOf(sentence).slice(0, room);
    if (words.length > 0) sentences.push(words);
    room -= words.length;
  }
  return { text, sentences, pasted: pasted.join('\n') };
}
