const FOLDED_LETTER_REGEX = /[A-Z\u00c0-\u052f\u1e00-\u1eff]/g;
/** Unlike \b, this also works for Cyrillic and for languages written without spaces. */
const WORD_EDGE = '(?!(?<=[a-zßа-я])[a-zßа-я])';

/** Lower case without accents. The length stays the same, so a match's position also holds in the original. */
export function foldText(text: string): string {
  return text
    .replace(FOLDED_LETTER_REGEX, (letter) => letter.normalize('NFD').toLowerCase().charAt(0))
    .replace(/[’´]/g, "'")
    .replaceAll('ı', 'i')
    .replaceAll('ł', 'l');
}

/** Joins comma-separated regexes into one that matches whole words in folded text. Apostrophes are optional. */
export function phraseRegexSource(list: string): string {
  return `${WORD_EDGE}(?:${foldText(list).replace(/,\s*/g, '|').replaceAll("'", "'?")})${WORD_EDGE}`;
}

/**
 * V8 first compiles a regex to bytecode, which for a list of this size takes three times as long as machine code. It
 * skips that step if the first text is long.
 */
export function compileLargeRegex(source: string): RegExp {
  const regex = new RegExp(source);
  regex.test(' '.repeat(1000));
  return regex;
}
