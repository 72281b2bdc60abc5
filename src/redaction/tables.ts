import { isSecret } from './is-secret.ts';
import { secretKindOf } from './names.ts';
import { endOf, matchAt, matchesOf, type Span } from './spans.ts';
import { valueAt } from './values.ts';

const DELIMITER_ROW = /\|(?: ?:?-{2,200}:? ?\|){2,20}/g;
const CELL = /([^|\n]{0,300})\|/y;
const NEXT_ROW = /\s{1,10}\|/y;
const MAX_HEADER_LENGTH = 400;

/** Finds secrets in Markdown tables by their column headings. Rows may be joined by spaces. */
export function findInTables(text: string): Span[] {
  if (!text.includes('|')) return [];
  const spans: Span[] = [];
  const delimiters = matchesOf(DELIMITER_ROW, text);
  delimiters.forEach((delimiter, index) => {
    const columns = delimiter[0].split('|').length - 2;
    const headings = text
      .slice(Math.max(0, delimiter.index - MAX_HEADER_LENGTH), delimiter.index)
      .split('|')
      .slice(-columns - 1, -1);
    const kinds = headings.map((heading) => secretKindOf(heading.trim()));
    if (headings.length < columns || !kinds.some(Boolean)) return;
    const end = delimiters[index + 1]?.index ?? text.length;
    let at = endOf(delimiter);
    for (let row = matchAt(NEXT_ROW, text, at); row && at < end; row = matchAt(NEXT_ROW, text, at)) {
      at = endOf(row);
      for (const kind of kinds) {
        const cell = matchAt(CELL, text, at);
        if (!cell) return;
        const content = cell[1] ?? '';
        const value = valueAt(content, content.length - content.trimStart().length);
        const isOneWord = !content.trim().includes(' ');
        if (kind && isOneWord && isSecret(value, kind, 'prose'))
          spans.push([at + value.start, at + content.trimEnd().length - value.quote.length]);
        at = endOf(cell);
      }
    }
  });
  return spans;
}

const INSERT_COLUMNS = /\(([\w\s,"`]{1,400})\) ?VALUES ?(?=\()/gi;
const NEXT_TUPLE = /[,\s]{0,10}\(/y;
const SQL_VALUE = /\s{0,10}(?:'([^']{0,300})'|[\w.$:?-]{1,60}(?:\([^()]{0,100}\))?)\s{0,10}[,)]/dy;

/** Finds secrets in the rows of an SQL `INSERT` by their column names. */
export function findInInserts(text: string): Span[] {
  const spans: Span[] = [];
  for (const columns of /values/i.test(text) ? matchesOf(INSERT_COLUMNS, text) : []) {
    const kinds = (columns[1] ?? '').split(',').map((name) => secretKindOf(name.replace(/[\s"`]/g, '')));
    let at = endOf(columns);
    for (let row = matchAt(NEXT_TUPLE, text, at); row; row = matchAt(NEXT_TUPLE, text, at)) {
      at = endOf(row);
      for (const kind of kinds) {
        const value = matchAt(SQL_VALUE, text, at);
        if (!value) break;
        const span = value.indices?.[1];
        if (kind && span && isSecret({ text: value[1] ?? '', quote: "'" }, kind, 'literal')) spans.push(span);
        at = endOf(value);
      }
    }
  }
  return spans;
}
