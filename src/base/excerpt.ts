/** A rough average, used only for estimates. */
export const CHARACTERS_PER_TOKEN = 4;

/** The first `limit` UTF-16 units, never ending inside a surrogate pair. */
export function firstChars(text: string, limit: number): string {
  return text.length <= limit ? text : text.slice(0, limit).replace(/[\ud800-\udbff]$/, '');
}

export function lastChars(text: string, limit: number): string {
  return text.length <= limit ? text : text.slice(-limit).replace(/^[\udc00-\udfff]/, '');
}

/** Keeps the start and the end, because commands print the cause of a failure first and the summary last. */
export function truncateMiddle(text: string, limit: number): string {
  if (text.length <= limit) return text;
  // In V8 a slice keeps its whole parent string alive. Copying it lets a huge tool result be freed.
  return Buffer.from(`${firstChars(text, limit / 2)}\n…\n${lastChars(text, limit / 2)}`).toString();
}

/** Strips the line numbers that a read tool adds to a file's text. */
export function withoutLineNumbers(text: string): string {
  return text.replace(/^ *\d+[\t→]/gm, '');
}

export function isMiddleTruncated(text: string): boolean {
  return text.includes('\n…\n');
}

export function truncate(text: string, limit: number): string {
  return text.length <= limit ? text : `${firstChars(text, limit - 1)}…`;
}

export function countLines(text: string): number {
  if (text === '') return 0;
  let lines = text.endsWith('\n') ? 0 : 1;
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) lines++;
  return lines;
}

export function capitalise(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Adds thousands separators. It avoids `Intl`, which takes longer to load than a whole short run. */
export function withCommas(count: number): string {
  return String(count).replace(/(?<=^-?\d+)(?=(?:\d{3})+(?:\.|$))/g, ',');
}

export function formatCountOutOf(count: number, all: number): string {
  return `${withCommas(count)} of ${withCommas(all)}`;
}

export function plural(count: number, noun: string): string {
  return `${withCommas(count)} ${count === 1 ? noun : `${noun.replace(/(?<=[^aeiou])y$/, 'ie')}s`}`;
}

const MAX_LISTED_NAMES = 12;

export function formatNames(names: string[]): string {
  return (
    names.slice(0, MAX_LISTED_NAMES).join(', ') +
    (names.length > MAX_LISTED_NAMES ? ` and ${names.length - MAX_LISTED_NAMES} more` : '')
  );
}
