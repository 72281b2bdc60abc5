import { findAllMatches, matchAt, matchEnd } from '../base/matches.ts';
import { isSecret } from './is-secret.ts';
import { secretKindOfName } from './names.ts';
import type { Span } from './spans.ts';
import { readValueAt } from './values.ts';

const DELIMITER_ROW_REGEX = /\|(?: ?:?-{2,200}:? ?\|){2,20}/g;
const TABLE_CELL_REGEX = /([^|\n]{0,300})\|/y;
const ROW_START_REGEX = /\s{1,10}\|/y;
const MAX_HEADER_LENGTH = 400;

/** Finds secrets in Markdown tables by their column headings. Rows may be joined by spaces. */
export function findSecretsInMarkdownTables(text: string): Span[] {
  if (!text.includes('|')) return [];
  const spans: Span[] = [];
  const delimiters = findAllMatches(DELIMITER_ROW_REGEX, text);
  delimiters.forEach((delimiter, index) => {
    const columns = delimiter[0].split('|').length - 2;
    const headings = text
      .slice(Math.max(0, delimiter.index - MAX_HEADER_LENGTH), delimiter.index)
      .split('|')
      .slice(-columns - 1, -1);
    const kinds = headings.map((heading) => secretKindOfName(heading.trim()));
    if (headings.length < columns || !kinds.some(Boolean)) return;
    const end = delimiters[index + 1]?.index ?? text.length;
    let at = matchEnd(delimiter);
    for (let row = matchAt(ROW_START_REGEX, text, at); row && at < end; row = matchAt(ROW_START_REGEX, text, at)) {
      at = matchEnd(row);
      for (const kind of kinds) {
        const cell = matchAt(TABLE_CELL_REGEX, text, at);
        if (!cell) return;
        const content = cell[1] ?? '';
        const value = readValueAt(content, content.length - content.trimStart().length);
        const isOneWord = !content.trim().includes(' ');
        if (kind && isOneWord && isSecret(value, kind, 'prose'))
          spans.push([at + value.start, at + content.trimEnd().length - value.quote.length]);
        at = matchEnd(cell);
      }
    }
  });
  return spans;
}

const INSERT_COLUMNS_REGEX = /\(([\w\s,"`]{1,400})\) ?VALUES ?(?=\()/gi;
const TUPLE_START_REGEX = /[,\s]{0,10}\(/y;
const SQL_VALUE_REGEX = /\s{0,10}(?:'([^']{0,300})'|[\w.$:?-]{1,60}(?:\([^()]{0,100}\))?)\s{0,10}[,)]/dy;

/** Finds secrets in the rows of an SQL `INSERT` by their column names. */
export function findSecretsInSqlInserts(text: string): Span[] {
  const spans: Span[] = [];
  for (const columns of /values/i.test(text) ? findAllMatches(INSERT_COLUMNS_REGEX, text) : []) {
    const kinds = (columns[1] ?? '').split(',').map((name) => secretKindOfName(name.replace(/[\s"`]/g, '')));
    let at = matchEnd(columns);
    for (let row = matchAt(TUPLE_START_REGEX, text, at); row; row = matchAt(TUPLE_START_REGEX, text, at)) {
      at = matchEnd(row);
      for (const kind of kinds) {
        const value = matchAt(SQL_VALUE_REGEX, text, at);
        if (!value) break;
        const span = value.indices?.[1];
        if (kind && span && isSecret({ text: value[1] ?? '', quote: "'" }, kind, 'literal')) spans.push(span);
        at = matchEnd(value);
      }
    }
  }
  return spans;
}
