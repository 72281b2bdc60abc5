import { getOrCompute } from '../base/once.ts';

const NON_ASCII_REGEX = /[^\0-\x7f]/gu;
/** Without the `u` flag, this passes over ASCII text in half the time. */
const NON_ASCII_RUN_REGEX = /[^\0-\x7f]+/g;
/** These scripts have no spaces, or join endings to words. So each character counts as a word, as does an emoji. */
const OWN_WORD_REGEX =
  /[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}\p{sc=Tibetan}\p{Emoji_Presentation}]/u;
/** Accents, the optional vowels of Hebrew and Arabic, and invisible characters inside words. */
const IGNORED_REGEX = /[\p{sc=Inherited}\u0591-\u05bd\u00ad]/gu;

/** The characters that make up a word in folded text. SQLite's `ascii` tokenizer splits in the same way. */
export const WORD_CHARACTERS = 'a-z0-9\\u0080-\\uffff';
const WORD_REGEX = new RegExp(`[${WORD_CHARACTERS}]+`, 'g');

const foldedCharacters: Map<string, string> = new Map();

function foldCharacter(character: string): string {
  return getOrCompute(foldedCharacters, character, () => {
    if (!/[\p{L}\p{N}\p{M}\p{Emoji_Presentation}\u00ad\u200c\u200d]/u.test(character)) return ' ';
    if (OWN_WORD_REGEX.test(character) && !/\p{sc=Inherited}|[\u02bc]/u.test(character))
      return ` ${character.normalize('NFKC')} `;
    // Going through upper case makes ß equal to ss, and a final sigma equal to any other.
    const plain = character.normalize('NFKD').toUpperCase().toLowerCase().replace(IGNORED_REGEX, '');
    return plain.replace(/[^\p{L}\p{N}\p{M}]/gu, ' ');
  });
}

/** Makes text that differs only in case, accents or width equal. `text` must be in Unicode's composed form. */
export function foldText(text: string): string {
  return text.replace(NON_ASCII_RUN_REGEX, (run) => Array.from(run, foldCharacter).join('')).toLowerCase();
}

export function splitSearchWords(text: string): string[] {
  return foldText(text.normalize()).match(WORD_REGEX) ?? [];
}

/** The position in `text` of a position in its folded form. */
export function unfoldPosition(text: string, position: number): number {
  let growth = 0;
  for (const { 0: character, index } of text.matchAll(NON_ASCII_REGEX)) {
    const { length } = foldCharacter(character);
    if (position <= index + growth) break;
    // The spaces around a character belong to it.
    if (position < index + growth + length) return position <= index + growth + 1 ? index : index + character.length;
    growth += length - character.length;
  }
  return position - growth;
}
