import { truncateMiddle } from '../base/excerpt.ts';
import { splitNormalisedWords } from '../embedding/ngrams.ts';
import { separateFencedBlocks } from './fenced-blocks.ts';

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
const SHORT_LINE_CHARS = 100;
const MAX_SYMBOL_SHARE = 0.16;

const INDENTED_LINE_REGEX = /^(?: {3}|\t)/;
const PROGRAM_OUTPUT_LINE_REGEX =
  /^\s*(?:at |File "|Traceback|\w*(?:Error|Exception|Warning)\b.*:|npm (?:ERR|WARN)|error(?:\[|:| TS)|warning:|fatal:|panic:|FAIL|ERROR|[>$] )/;
const NON_SYMBOL_CHARS_REGEX = /[^{}[\]<>=|\\/_;:$#*+~^()\d│─❯✓✗]+/g;
/** The typed words before a paste that starts mid-line, as in "it fails with this: TypeError…". */
const LEADING_PROSE_REGEX = /^\s*(?:\p{L}+[',’.!? ，。]+){2,}\p{L}*/u;
const WORD_CODE_OR_URL_REGEX = /`[^`]*`|https?:\/\/\S+|[@\w./\\~-]{3,}/g;
const CODE_TOKEN_REGEX = /^[`@]|[/\\]|\w[._][A-Za-z]|^[a-z]+[A-Z]/;
const SENTENCE_END_REGEX = /(?<=[.!?])\s+|(?<=[。！？])|\n/;

export function looksLikePastedLine(line: string): boolean {
  const symbols = line.replace(NON_SYMBOL_CHARS_REGEX, '').length;
  return (
    symbols > 1 + MAX_SYMBOL_SHARE * line.length ||
    INDENTED_LINE_REGEX.test(line) ||
    PROGRAM_OUTPUT_LINE_REGEX.test(line)
  );
}

function maskLinksAndCode(line: string): string {
  return line.replace(WORD_CODE_OR_URL_REGEX, (token) => {
    if (/^https?:/.test(token)) return ' xlink ';
    const fullStop = token.endsWith('.') ? '. ' : ' ';
    return token.length > MAX_TOKEN_LENGTH || CODE_TOKEN_REGEX.test(token) ? ` xcode${fullStop}` : token;
  });
}

export function splitTypedAndPasted(message: string): MessageParts {
  // Fences are found before the text is shortened, which could otherwise cut out a fence or the words between two.
  const { unfenced, fenced } = separateFencedBlocks(message.trim());
  const lines = truncateMiddle(unfenced, MAX_MESSAGE_LENGTH).split('\n');
  const typed: string[] = [];
  const pasted = fenced === '' ? [] : [truncateMiddle(fenced, MAX_MESSAGE_LENGTH)];
  for (const line of lines) {
    if (!looksLikePastedLine(line.replace(/https?:\/\/\S+/g, 'link'))) typed.push(maskLinksAndCode(line));
    else {
      pasted.push(line);
      if (lines.length === 1 && line.length < SHORT_LINE_CHARS) typed.push(maskLinksAndCode(line));
      else if (!INDENTED_LINE_REGEX.test(line)) typed.push(LEADING_PROSE_REGEX.exec(line)?.[0] ?? '');
    }
  }
  const text = typed.join('\n');
  const sentences: string[][] = [];
  let wordsLeft = MAX_WORDS;
  for (const sentence of text.split(SENTENCE_END_REGEX)) {
    if (wordsLeft === 0) break;
    const words = splitNormalisedWords(sentence).slice(0, wordsLeft);
    if (words.length > 0) sentences.push(words);
    wordsLeft -= words.length;
  }
  return { text, sentences, pasted: pasted.join('\n') };
}
